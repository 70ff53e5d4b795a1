"""The way to an OpenID Connect provider, and back."""

import secrets
from urllib.parse import quote, unquote

from starlette.responses import RedirectResponse, Response

from pocketleaf.web import guards
from pocketleaf.web.household.sign_in import enter
from pocketleaf.web.visit import PublicVisit

_COOKIE = "pocketleaf_openid"
_COOKIE_SECONDS = 900
# A browser drops a cookie of more than 4 KB.
_MAX_WAY_BACK = 3000


def start(visit: PublicVisit) -> Response:
    seed, then = secrets.token_urlsafe(32), quote(visit.query.get("next", ""), safe="")
    response = RedirectResponse(visit.site.sign_in.provider(_callback(visit)).address_to_ask(seed), 303)
    kept = f"{seed}.{then if len(then) <= _MAX_WAY_BACK else ''}"
    guards.set_cookie(visit.request, response, _COOKIE, kept, seconds=_COOKIE_SECONDS)
    return response


def finish(visit: PublicVisit) -> Response:
    seed, _, then = visit.request.cookies.get(_COOKIE, "").partition(".")
    client = guards.client_of(visit.request)
    session = visit.site.sign_in.with_provider(_callback(visit), seed, visit.query, client)
    response = enter(visit, session, unquote(then))
    guards.set_cookie(visit.request, response, _COOKIE, "")
    return response


def _callback(visit: PublicVisit) -> str:
    origin = visit.site.settings.public_origin or guards.browser_origin(visit.request)
    return origin + visit.urls.to("/sign-in/openid/callback")
