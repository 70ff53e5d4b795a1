"""Signing in with a password, choosing one through a one-time link, and signing out."""

from starlette.responses import Response

from pocketleaf.errors import BadInput, SignInNeeded, TooManyAttempts
from pocketleaf.web import guards
from pocketleaf.web.errors import status_of
from pocketleaf.web.visit import PublicVisit, Visit


def show_form(visit: PublicVisit) -> Response:
    if visit.find_access():
        return visit.redirect(visit.urls.within_app(visit.query.get("next", "")))
    return _form(visit)


def with_password(visit: PublicVisit) -> Response:
    name, password = visit.form.get("username", ""), visit.form.get("password", "")
    try:
        session = visit.site.sign_in.with_password(name, password, guards.client_of(visit.request))
    except (SignInNeeded, TooManyAttempts) as error:
        return _form(visit, status_of(error), str(error))
    return enter(visit, session)


def show_setup(visit: PublicVisit) -> Response:
    return _setup(visit)


def finish_setup(visit: PublicVisit) -> Response:
    secret, password = visit.request.path_params["secret"], visit.form.get("password", "")
    try:
        session = visit.site.sign_in.finish_setup(secret, password, guards.client_of(visit.request))
    except BadInput as error:
        return _setup(visit, 400, str(error))
    return enter(visit, session)


def sign_out(visit: Visit) -> Response:
    visit.site.sign_in.sign_out(visit.request.cookies.get(guards.SESSION_COOKIE, ""))
    # The sign-in page would let someone whom the proxy vouches for straight back in.
    by_proxy = guards.proxy_account(visit.request, visit.site.sign_in)
    response = (
        visit.render("account/signed_out.html") if by_proxy else visit.redirect(visit.urls.to("/sign-in"))
    )
    guards.set_cookie(visit.request, response, guards.SESSION_COOKIE, "")
    response.headers["Clear-Site-Data"] = '"cache"'
    return response


def enter(visit: PublicVisit, session: str, then: str | None = None) -> Response:
    response = visit.redirect(visit.urls.within_app(visit.query.get("next", "") if then is None else then))
    guards.set_cookie(visit.request, response, guards.SESSION_COOKIE, session)
    return response


def _form(visit: PublicVisit, status_code: int = 200, problem: str | None = None) -> Response:
    stranger = guards.proxy_user(visit.request)
    return visit.render(
        "account/sign_in.html",
        status_code=status_code,
        problem=problem,
        stranger=stranger,
        passwords=visit.site.sign_in.takes_passwords,
        asks_name=visit.site.sign_in.asks_name,
    )


def _setup(visit: PublicVisit, status_code: int = 200, problem: str | None = None) -> Response:
    account = visit.site.sign_in.check_setup(visit.request.path_params["secret"])
    return visit.render("account/setup.html", status_code=status_code, problem=problem, account=account)
