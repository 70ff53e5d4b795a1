"""The way to an OpenID Connect provider, and back."""

import secrets
from typing import TYPE_CHECKING
from urllib.parse import quote, unquote

from starlette.responses import RedirectResponse, Response

from pocketleaf.errors import NotFound
from pocketleaf.web import guards
from pocketleaf.web.household.sign_in import enter
from pocketleaf.web.visit import Visit

if TYPE_CHECKING:
    from pocketleaf.library.household.openid import Provider

_COOKIE = "pocketleaf_openid"
_COOKIE_SECONDS = 900
# A browser drops a cookie of more than 4 KB.
_MAX_WAY_BACK = 3000


def start(visit: Visit) -> Response:
    seed, then = secrets.token_urlsafe(32), quote(visit.query.get("next", ""), safe="")
    response = RedirectResponse(_provider(visit).address_to_ask(seed), 303)
    kept = f"{seed}.{then if len(then) <= _MAX_WAY_BACK else ''}"
    guards.set_cookie(visit.request, response, _COOKIE, kept, seconds=_COOKIE_SECONDS)
    return response


def finish(visit: Visit) -> Response:
    seed, _, then = visit.request.cookies.get(_COOKIE, "").partition(".")
    identity = _provider(visit).identity(seed, visit.query)
    client = guards.client_of(visit.request)
    session = visit.library.sign_in.with_provider(identity.subject, identity.name, client)
    response = enter(visit, session, unquote(then))
    guards.set_cookie(visit.request, response, _COOKIE, "")
    return response


def _provider(visit: Visit) -> "Provider":
    settings = visit.site.settings
    if not settings.oidc_issuer:
        raise NotFound("OpenID Connect is not set up here.")
    from pocketleaf.library.household.openid import Provider

    origin = settings.public_origin or guards.browser_origin(visit.request)
    return Provider(settings, origin + visit.urls.to("/sign-in/openid/callback"))
