"""These pages sign in, by password, one-time link, OpenID Connect or QR code, and sign out."""

import secrets
from urllib.parse import quote, unquote

from starlette.responses import RedirectResponse, Response

from pocketleaf.errors import BadInput, SignInNeeded, TooManyAttempts
from pocketleaf.library.household.sign_in import PAIRING_SECONDS
from pocketleaf.web.errors import render_form
from pocketleaf.web.visit import SESSION_COOKIE, PublicVisit, Visit

_OPENID_COOKIE = "pocketleaf_openid"
_OPENID_SECONDS = 900
# A browser drops a cookie of more than 4 KB.
_MAX_NEXT_LENGTH = 3000


def show_form(visit: PublicVisit, error: Exception | None = None) -> Response:
    if not error and visit.find_access():
        return visit.redirect(visit.urls.within_app(visit.query.get("next", "")))
    response = render_form(
        visit,
        "account/sign_in.html",
        error,
        proxy_user=visit.proxy_user,
        passwords=visit.site.sign_in.takes_passwords,
        asks_name=visit.site.sign_in.asks_name,
    )
    # The session was ended from elsewhere, or ran out.
    if visit.session and not error:
        _clear_device(visit, response)
    return response


def check_password(visit: PublicVisit) -> Response:
    name, password = visit.form.get("username", ""), visit.form.get("password", "")
    try:
        session = visit.site.sign_in.with_password(name, password, visit.client)
    except (SignInNeeded, TooManyAttempts) as error:
        return show_form(visit, error)
    return start_session(visit, session)


def show_setup(visit: PublicVisit, error: Exception | None = None) -> Response:
    account = visit.site.sign_in.check_setup(visit.params["secret"])
    return render_form(visit, "account/setup.html", error, account=account)


def finish_setup(visit: PublicVisit) -> Response:
    secret, password = visit.params["secret"], visit.form.get("password", "")
    try:
        session = visit.site.sign_in.finish_setup(secret, password, visit.client)
    except BadInput as error:
        return show_setup(visit, error)
    return start_session(visit, session)


def sign_out(visit: Visit) -> Response:
    visit.site.sign_in.sign_out(visit.session)
    return _signed_out(visit)


def sign_out_everywhere(visit: Visit) -> Response:
    visit.access.own_account().sign_out_everywhere(tokens_too="tokens" in visit.form)
    return _signed_out(visit)


def _signed_out(visit: Visit) -> Response:
    # The sign-in page would let someone whom the proxy vouches for straight back in.
    if visit.proxy_account():
        response = visit.render("account/signed_out.html")
    else:
        response = visit.redirect(visit.urls.to("/sign-in"))
    _clear_device(visit, response)
    return response


def _clear_device(visit: PublicVisit, response: Response) -> None:
    visit.set_cookie(response, SESSION_COOKIE, "")
    response.headers["Clear-Site-Data"] = '"cache"'


def start_session(visit: PublicVisit, session: str, then: str | None = None) -> Response:
    """Set the session's cookie, and redirect to `then`, or else to the query's `next`."""
    response = visit.redirect(visit.urls.within_app(visit.query.get("next", "") if then is None else then))
    visit.set_cookie(response, SESSION_COOKIE, session)
    return response


def start_openid(visit: PublicVisit) -> Response:
    seed, then = secrets.token_urlsafe(32), quote(visit.query.get("next", ""), safe="")
    response = RedirectResponse(visit.site.sign_in.provider(_callback_url(visit)).address_to_ask(seed), 303)
    kept = f"{seed}.{then if len(then) <= _MAX_NEXT_LENGTH else ''}"
    visit.set_cookie(response, _OPENID_COOKIE, kept, seconds=_OPENID_SECONDS)
    return response


def finish_openid(visit: PublicVisit) -> Response:
    seed, _, then = visit.request.cookies.get(_OPENID_COOKIE, "").partition(".")
    session = visit.site.sign_in.with_provider(_callback_url(visit), seed, visit.query, visit.client)
    response = start_session(visit, session, unquote(then))
    visit.set_cookie(response, _OPENID_COOKIE, "")
    return response


def show_pairing(visit: Visit) -> Response:
    return visit.render("account/pair.html", link=None)


def start_pairing(visit: Visit) -> Response:
    link = visit.device_link(f"/pair/{visit.access.own_account().start_pairing()}")
    return visit.render("account/pair.html", link=link, seconds=PAIRING_SECONDS)


def confirm_pairing(visit: PublicVisit) -> Response:
    """Ask before pairing. A camera or a chat app may fetch the link, which must not use it up."""
    return visit.render(
        "account/confirm_pairing.html", account=visit.site.sign_in.check_pairing(visit.params["secret"])
    )


def finish_pairing(visit: PublicVisit) -> Response:
    return start_session(visit, visit.site.sign_in.finish_pairing(visit.params["secret"], visit.client))


def _callback_url(visit: PublicVisit) -> str:
    return visit.public_origin + visit.urls.to("/sign-in/openid/callback")
