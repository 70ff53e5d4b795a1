"""A person's own account: their devices and their password."""

from starlette.responses import Response

from pocketleaf.errors import BadInput, Refused, TooManyAttempts
from pocketleaf.library.household import devices
from pocketleaf.state.credentials import digest
from pocketleaf.web import guards
from pocketleaf.web.errors import status_of
from pocketleaf.web.household.sign_in import enter
from pocketleaf.web.visit import Visit


def show_account(visit: Visit, status_code: int = 200, problem: str | None = None) -> Response:
    return visit.render(
        "account/own.html",
        status_code=status_code,
        problem=problem,
        devices=devices.signed_in(visit.access),
        this_device=digest(visit.request.cookies.get(guards.SESSION_COOKIE, "")),
        by_proxy=guards.proxy_account(visit.request, visit.library),
        has_password=visit.library.state.accounts.has_password(visit.access.account),
        password_is_a_setting=_password_is_a_setting(visit),
    )


def sign_out_device(visit: Visit) -> Response:
    devices.sign_out(visit.access, visit.form.get("device", ""))
    return visit.redirect(visit.urls.to("/account"))


def change_password(visit: Visit) -> Response:
    if _password_is_a_setting(visit):
        raise Refused("Your password comes from the server's settings. Change it there.")
    current, new = visit.form.get("current", ""), visit.form.get("password", "")
    client = guards.client_of(visit.request)
    try:
        session = visit.library.sign_in.change_password(visit.access.account, current, new, client)
    except (BadInput, TooManyAttempts) as error:
        return show_account(visit, status_of(error), str(error))
    return enter(visit, session, visit.urls.to("/account", changed=1))


def _password_is_a_setting(visit: Visit) -> bool:
    return visit.access.account.is_owner and bool(visit.site.settings.password)
