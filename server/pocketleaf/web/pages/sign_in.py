"""Signing in with the password, choosing it at the first start, and signing out."""

from starlette.responses import Response

from pocketleaf.errors import BadInput, SignInNeeded, TooManyAttempts
from pocketleaf.web import guards
from pocketleaf.web.errors import status_of
from pocketleaf.web.visit import Visit


def show_form(visit: Visit) -> Response:
    if visit.account:
        return visit.redirect(visit.urls.within_app(visit.query.get("next", "")))
    return visit.render("account/sign_in.html", problem=None)


def with_password(visit: Visit) -> Response:
    client = visit.request.client.host if visit.request.client else ""
    try:
        session = visit.library.sign_in.with_password(visit.form.get("password", ""), client, device(visit))
    except (SignInNeeded, TooManyAttempts) as error:
        return visit.render("account/sign_in.html", status_code=status_of(error), problem=str(error))
    return enter(visit, session)


def show_setup(visit: Visit) -> Response:
    visit.library.sign_in.check_setup(visit.request.path_params["secret"])
    return visit.render("account/setup.html", problem=None)


def finish_setup(visit: Visit) -> Response:
    secret, password = visit.request.path_params["secret"], visit.form.get("password", "")
    try:
        session = visit.library.sign_in.finish_setup(secret, password, device(visit))
    except BadInput as error:
        return visit.render("account/setup.html", status_code=400, problem=str(error))
    return enter(visit, session)


def sign_out(visit: Visit) -> Response:
    visit.library.sign_in.sign_out(visit.request.cookies.get(guards.SESSION_COOKIE, ""))
    response = visit.redirect(visit.urls.to("/sign-in"))
    guards.set_cookie(visit.request, response, guards.SESSION_COOKIE, "")
    response.headers["Clear-Site-Data"] = '"cache"'
    return response


def device(visit: Visit) -> str:
    return visit.request.headers.get("user-agent", "")


def enter(visit: Visit, session: str) -> Response:
    response = visit.redirect(visit.urls.within_app(visit.query.get("next", "")))
    guards.set_cookie(visit.request, response, guards.SESSION_COOKIE, session)
    return response
