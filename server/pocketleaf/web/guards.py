"""Reads who is asking from a request, and checks that a browser was not tricked into asking."""

from urllib.parse import urlsplit

from starlette.requests import Request
from starlette.responses import Response

from pocketleaf.errors import Refused
from pocketleaf.library.household.sign_in import Client, SignIn
from pocketleaf.settings.server import Settings, is_loopback
from pocketleaf.state.accounts import Account
from pocketleaf.web.transport import proxy

SESSION_COOKIE = "pocketleaf_session"
# The longest that browsers allow. The server ends a session sooner if it is not used.
COOKIE_SECONDS = 400 * 24 * 3600
_SAFE_METHODS = ("GET", "HEAD", "OPTIONS")


def check_origin(request: Request, settings: Settings) -> None:
    host = request.headers.get("host", "")
    # Without sign-in, a web page could point its own name at 127.0.0.1 and read everything.
    if settings.no_auth and not is_loopback(_host_name(host)):
        raise Refused(
            "Without sign-in, Pocketleaf answers only at localhost. Start it without --no-auth to use "
            "another name."
        )
    if request.method in _SAFE_METHODS:
        return
    site, origin = request.headers.get("sec-fetch-site"), request.headers.get("origin")
    own = site in ("same-origin", "none") if site else origin is None or origin.partition("://")[2] == host
    if not own:
        raise Refused(
            "This request came from another site, so it was not carried out."
            + ("" if site else " If a proxy is in front, have it pass on the Host header.")
        )


def proxy_user(request: Request) -> str:
    return str(request.scope.get(proxy.USER, ""))


def proxy_account(request: Request, sign_in: SignIn) -> Account | None:
    return sign_in.known_as(name) if (name := proxy_user(request)) else None


def client_of(request: Request) -> Client:
    return Client(request.client.host if request.client else "", request.headers.get("user-agent", ""))


def bearer_token(request: Request) -> str:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


def browser_origin(request: Request) -> str:
    """Where the person's browser believes it is, which a proxy may hide from the server."""
    return request.headers.get("origin") or f"{request.scope['scheme']}://{request.headers.get('host', '')}"


def public_address(request: Request, settings: Settings) -> str:
    """For an agent's configuration: with the base path, and without a final slash."""
    return (settings.public_origin or browser_origin(request)) + settings.base_path


def set_cookie(
    request: Request,
    response: Response,
    name: str,
    value: str,
    *,
    seconds: int = COOKIE_SECONDS,
    path: str = "",
) -> None:
    """An empty value removes it."""
    response.set_cookie(
        name,
        value,
        max_age=seconds if value else 0,
        path=path or request.scope.get("root_path") or "/",
        secure=browser_origin(request).startswith("https:"),
        httponly=True,
        samesite="lax",
    )


def _host_name(host: str) -> str:
    try:
        return urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""
