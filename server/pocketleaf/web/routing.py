"""Turns handlers into routes. This is the one place that finds out who is asking."""

import inspect
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from typing import Generic, TypeVar

from starlette.concurrency import run_in_threadpool
from starlette.convertors import PathConvertor, register_url_convertor
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from pocketleaf.errors import Refused, SignInNeeded
from pocketleaf.library.access import Access
from pocketleaf.library.core import Library
from pocketleaf.state.accounts import OWNER
from pocketleaf.state.tokens import use_token
from pocketleaf.web import guards
from pocketleaf.web.site import Site
from pocketleaf.web.visit import PublicVisit, Visit

V = TypeVar("V", bound=PublicVisit)
Handler = Callable[[V], Response] | Callable[[V], Awaitable[Response]]
MAX_FORM_BYTES = 64 * 1024
# Screens can pair a device, add a source or make a token, any of which would widen its rights.
_FOR_LIMITED_TOKENS = ("/api/", "/raw/", "/mcp")


class _AnyName(PathConvertor):
    # Starlette's own stops at a line break, which a file's name may hold.
    regex = r"[\s\S]*"


register_url_convertor("any", _AnyName())


@dataclass(frozen=True)
class Endpoint(Generic[V]):
    """A row of the route table. A plain handler gets a thread and its form; an async one reads the body."""

    path: str
    method: str
    handler: Handler[V]
    # Makes the handler's visit, or raises if the asker may not use the route.
    admit: Callable[[PublicVisit], V]
    max_body: int | None

    def bind(self, library: Library, site: Site) -> Route:
        def admit(request: Request) -> V:
            guards.check_origin(request, site.settings)
            return self.admit(PublicVisit(request, site, partial(_find_access, request, library)))

        def handle(visit: V) -> Response:
            response = self.handler(visit)
            assert isinstance(response, Response)
            return response

        async def respond(request: Request) -> Response:
            if inspect.iscoroutinefunction(self.handler):
                response: Response = await self.handler(await run_in_threadpool(admit, request))
                return response
            if self.method == "GET":
                return await run_in_threadpool(lambda: handle(admit(request)))
            visit = await run_in_threadpool(admit, request)
            async with request.form(max_files=0, max_part_size=self.max_body or MAX_FORM_BYTES) as form:
                visit.form = {name: str(value) for name, value in form.items()}
            return await run_in_threadpool(handle, visit)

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
        if (in_person or owner) and guards.bearer_token(visit.request):
            raise Refused("A token can't do this. Sign in with a browser.")
        if owner:
            access.require_owner()
        return Visit(visit.request, visit.site, access, may_be_saved=saved and access.settings.offline_mb > 0)

    return Endpoint(path, method, handler, admit, max_body)


def _find_access(request: Request, library: Library) -> Access | None:
    secret = guards.bearer_token(request)
    if secret and (token := use_token(library.state.database, secret)):
        return Access.of(library, token.account, token)
    if library.settings.no_auth:
        return Access.of(library, OWNER)
    if secret:
        return None  # A revoked token must not fall back on a cookie.
    session = request.cookies.get(guards.SESSION_COOKIE)
    account = guards.proxy_account(request, library.sign_in) or (
        session and library.sign_in.session_holder(session)
    )
    return Access.of(library, account) if account else None
