"""This module turns handlers into routes. It is the one place that finds out who is asking."""

import inspect
from collections.abc import Awaitable, Callable
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from typing import Generic, TypeVar
from urllib.parse import urlsplit

from starlette.concurrency import run_in_threadpool
from starlette.convertors import PathConvertor, register_url_convertor
from starlette.requests import Request
from starlette.routing import Route
from starlette.types import ASGIApp

from pocketleaf.errors import Refused, SignInNeeded
from pocketleaf.library.access import Access
from pocketleaf.library.core import Library
from pocketleaf.settings.server import is_loopback
from pocketleaf.state.accounts import OWNER
from pocketleaf.state.tokens import use_token
from pocketleaf.web.site import Site
from pocketleaf.web.visit import PublicVisit, Visit

V = TypeVar("V", bound=PublicVisit)
Handler = Callable[[V], ASGIApp | Awaitable[ASGIApp]]
MAX_FORM_BYTES = 64 * 1024
JSON_PATHS = ("/api/", "/mcp")
# Screens can pair a device, add a source or make a token, any of which would widen its rights.
_PROXY_HEADERS = ("forwarded", "via", "x-forwarded-for", "x-forwarded-host", "x-forwarded-proto", "x-real-ip")
_FOR_LIMITED_TOKENS = (*JSON_PATHS, "/raw/")


class _AnyName(PathConvertor):
    # Starlette's own stops at a line break, which a file's name may hold.
    regex = r"[\s\S]*"


register_url_convertor("any", _AnyName())


@dataclass(frozen=True)
class Endpoint(Generic[V]):
    """An Endpoint is a row of the route table.

    A plain handler runs in a thread, once its form or JSON body has been read. An async one reads the body.
    """

    path: str
    method: str
    handler: Handler[V]
    # Makes the handler's visit, or raises if the asker may not use the route.
    admit: Callable[[PublicVisit], V]
    max_body: int | None
    takes_turns: bool = False

    def bind(self, library: Library, site: Site) -> Route:
        def admit(request: Request) -> V:
            visit = PublicVisit(request, site, partial(_find_access, library))
            _check_origin(visit)
            return self.admit(visit)

        def handle_json(request: Request, body: bytes) -> object:
            visit = admit(request)
            visit.body = body
            return self.handler(visit)

        async def respond(request: Request) -> object:
            if inspect.iscoroutinefunction(self.handler):
                return await self.handler(await run_in_threadpool(admit, request))
            if self.method == "GET":
                async with site.turns.take() if self.takes_turns else nullcontext():
                    return await run_in_threadpool(lambda: self.handler(admit(request)))
            if self.path.startswith(JSON_PATHS) and has_small_body(request):
                # It is harmless to read before the asker is known, which saves a second thread.
                return await run_in_threadpool(handle_json, request, await request.body())
            visit = await run_in_threadpool(admit, request)
            if self.path.startswith(JSON_PATHS):
                visit.body = await request.body()
            else:
                async with request.form(max_files=0, max_part_size=self.max_body or MAX_FORM_BYTES) as form:
                    visit.form = {name: str(value) for name, value in form.items()}
            return await run_in_threadpool(self.handler, visit)

        return Route(self.path, respond, methods=[self.method], max_body_size=self.max_body)


def public_route(path: str, handler: Handler[PublicVisit], method: str = "GET") -> Endpoint[PublicVisit]:
    return Endpoint(path, method, handler, lambda visit: visit, MAX_FORM_BYTES)


def route(
    path: str,
    handler: Handler[Visit],
    method: str = "GET",
    *,
    in_person: bool = False,
    owner: bool = False,
    saved: bool = False,
    max_body: int | None = MAX_FORM_BYTES,
) -> Endpoint[Visit]:
    """Declare a route that needs a sign-in.

    `in_person` turns tokens away. `owner` does too, and everyone but the owner. A `saved` page may be kept on
    the device, for reading offline.
    """

    def admit(visit: PublicVisit) -> Visit:
        if not (access := visit.find_access()):
            raise SignInNeeded(
                "Sign in, or send Authorization: Bearer TOKEN. `pocketleaf token create NAME` makes a token."
            )
        if not path.startswith(_FOR_LIMITED_TOKENS):
            access.grant.require_unlimited()
        if (in_person or owner) and visit.bearer_token:
            raise Refused("A token can't do this. Sign in with a browser.")
        if owner:
            access.require_owner()
        return Visit(visit.request, visit.site, access, may_be_saved=saved and access.settings.offline_mb > 0)

    return Endpoint(path, method, handler, admit, max_body, takes_turns=not path.startswith("/raw/"))


def has_small_body(request: Request) -> bool:
    length = request.headers.get("content-length", "")
    return length.isdecimal() and len(length) < 10 and int(length) <= MAX_FORM_BYTES


def _find_access(library: Library, visit: PublicVisit) -> Access | None:
    if visit.bearer_token and (token := use_token(library.state.database, visit.bearer_token)):
        return Access.of(library, token.account, token)
    if library.settings.no_auth:
        return Access.of(library, OWNER)
    if visit.bearer_token:
        return None  # A revoked token must not fall back on a cookie.
    account = visit.proxy_account() or (visit.session and library.sign_in.session_holder(visit.session))
    return Access.of(library, account) if account else None


def _check_origin(visit: PublicVisit) -> None:
    """Refuse a request that another site may have tricked a browser into sending."""
    headers = visit.request.headers
    host, site, origin = headers.get("host", ""), headers.get("sec-fetch-site"), headers.get("origin")
    # Without sign-in, a web page could point its own name at 127.0.0.1 and read everything.
    if visit.site.settings.no_auth and not is_loopback(_host_name(host)):
        raise Refused(
            "Without sign-in, Pocketleaf answers only at localhost. Start it without --no-auth to use "
            "another name."
        )
    # A proxy may put its own name for this server in `Host`, and would then let everyone in.
    if visit.site.settings.no_auth and any(name in headers for name in _PROXY_HEADERS):
        raise Refused("Without sign-in, Pocketleaf answers no proxy. Start it without --no-auth.")
    own = site in ("same-origin", "none") if site else origin is None or origin.partition("://")[2] == host
    if not own and visit.request.method not in ("GET", "HEAD", "OPTIONS"):
        hint = "" if site else " If a proxy is in front, have it pass on the Host header."
        raise Refused(f"This request came from another site, so it was not carried out.{hint}")


def _host_name(host: str) -> str:
    try:
        return urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""
