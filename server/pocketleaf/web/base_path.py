"""This middleware serves the app under a prefix, whether the proxy in front strips it or keeps it."""

from collections.abc import Sequence

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import RedirectResponse
from starlette.routing import Route
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_COOKIE = "pocketleaf_prefix"
_YEAR = 365 * 86400


class BasePath:
    """A prefix such as `/files` also starts the app's own paths, so some can be read both ways.

    What a browser's other requests have shown of the proxy then decides. A cookie keeps that, so that it
    outlasts a restart and nobody can change it for others.
    """

    def __init__(self, app: ASGIApp, prefix: str, routes: Sequence[Route]) -> None:
        self._app = app
        self._prefix = prefix
        self._routes = routes
        self._is_ambiguous = any(route.path.split("/")[1:2] == prefix.split("/")[1:2] for route in routes)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if not self._prefix or scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        stripped = self._was_stripped(scope["path"])
        if self._is_ambiguous:
            request = HTTPConnection(scope)
            remembered = request.cookies.get(_COOKIE) == "stripped"
            if stripped is None:
                stripped = remembered or request.headers.get("x-forwarded-prefix") == self._prefix
            elif stripped != remembered:
                send = self._remembering(send, stripped)
        if stripped:
            scope["path"] = self._prefix + scope["path"]
        elif scope["path"] == self._prefix:
            await RedirectResponse(f"{self._prefix}/")(scope, receive, send)
            return
        scope["root_path"] = self._prefix
        await self._app(scope, receive, send)

    def _was_stripped(self, path: str) -> bool | None:
        """Tell whether the proxy took the prefix off, or return None if the path fits a route either way."""
        if not f"{path}/".startswith(f"{self._prefix}/"):
            return True
        if not self._is_ambiguous or not self._is_route(path):
            return False
        return None if self._is_route(path.removeprefix(self._prefix) or "/") else True

    def _is_route(self, path: str) -> bool:
        return any(route.path_regex.match(path) for route in self._routes)

    def _remembering(self, send: Send, stripped: bool) -> Send:
        cookie = f"{_COOKIE}={'stripped' if stripped else 'kept'}; Path={self._prefix}; Max-Age={_YEAR}"

        async def send_with_cookie(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).append("Set-Cookie", f"{cookie}; HttpOnly; SameSite=Lax")
            await send(message)

        return send_with_cookie
