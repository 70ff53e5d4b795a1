"""A person's own account: their devices and their password."""

from starlette.responses import Response

from pocketleaf.errors import BadInput, TooManyAttempts
from pocketleaf.state.credentials import digest
from pocketleaf.web import guards
from pocketleaf.web.errors import status_of
from pocketleaf.web.household.sign_in import enter
from pocketleaf.web.visit import Visit


def show_account(visit: Visit, status_code: int = 200, problem: str | None = None) -> Response:
    own = visit.access.own_account()
    return visit.render(
        "account/own.html",
        status_code=status_code,
        problem=problem,
        devices=own.devices(),
        this_device=digest(visit.request.cookies.get(guards.SESSION_COOKIE, "")),
        by_proxy=guards.proxy_account(visit.request, visit.site.sign_in),
        has_password=own.has_password(),
        password_is_a_setting=own.password_is_a_setting,
    )


def sign_out_device(visit: Visit) -> Response:
    visit.access.own_account().sign_out_device(visit.form.get("device", ""))
    return visit.redirect(visit.urls.to("/account"))


def change_password(visit: Visit) -> Response:
    current, new = visit.form.get("current", ""), visit.form.get("password", "")
    client = guards.client_of(visit.request)
    try:
        session = visit.access.own_account().change_password(current, new, client)
    except (BadInput, TooManyAttempts) as error:
        return show_account(visit, status_of(error), str(error))
    return enter(visit, session, visit.urls.to("/account", changed=1))
