"""This middleware surrounds every request: proxy headers, safety headers and compression."""

import logging
import re
from collections.abc import Sequence
from ipaddress import IPv4Address, IPv6Address, ip_address

from starlette.datastructures import MutableHeaders
from starlette.middleware.gzip import GZipMiddleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from pocketleaf.settings.values import Network

log = logging.getLogger(__name__)

# A handler that needs another value sets its own.
_SAFETY_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "private, no-cache",
}
# This matches a file's own bytes, in the app or under a share link.
_RAW = re.compile(r"(/s/[^/]+)?/(raw|zip)/")
# The key, in a request's scope, of the name that a trusted proxy vouches for.
PROXY_USER = "pocketleaf.proxy_user"


def with_safety_headers(app: ASGIApp) -> ASGIApp:
    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _SAFETY_HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        await app(scope, receive, send_with_headers)

    return serve


def with_compression(app: ASGIApp) -> ASGIApp:
    """Compress every response but a file's own bytes, whose length and ranges have to stay exact."""
    compressing = GZipMiddleware(app, compresslevel=5)

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        raw = scope["type"] == "http" and _RAW.match(scope["path"], len(scope.get("root_path", "")))
        await (app if raw else compressing)(scope, receive, send)

    return serve


class Forwarded:
    """Forwarded takes the real client from the headers of a proxy, if that has a trusted address."""

    def __init__(self, app: ASGIApp, trusted: Sequence[Network], user_header: str | None) -> None:
        self._app = app
        self._trusted = trusted
        self._user_header = user_header
        self._warned = False

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and scope.get("client") and (peer := _parse_address(scope["client"][0])):
            headers = MutableHeaders(scope=scope)
            scope["client"] = (str(peer), scope["client"][1])
            if self._trusts(peer):
                self._apply_headers(scope, headers)
            elif not self._warned and "x-forwarded-for" in headers:
                self._warned = True
                log.warning(
                    "Forwarded headers from %s are ignored. If it is your proxy, set trusted_proxies.", peer
                )
        await self._app(scope, receive, send)

    def _apply_headers(self, scope: Scope, headers: MutableHeaders) -> None:
        # Each proxy adds the address that it saw. All before the first stranger may be made up.
        for hop in map(_parse_address, reversed(_header_values(headers, "x-forwarded-for"))):
            if hop:
                scope["client"] = (str(hop), 0)
            if not hop or not self._trusts(hop):
                break
        schemes = _header_values(headers, "x-forwarded-proto")
        if schemes and schemes[0].lower() in ("http", "https"):
            scope["scheme"] = schemes[0].lower()
        if hosts := _header_values(headers, "x-forwarded-host"):
            headers["host"] = hosts[0]
        # Two of them mean that the proxy added its own to one that the client sent.
        if self._user_header and len(users := headers.getlist(self._user_header)) == 1:
            scope[PROXY_USER] = users[0].encode("latin-1").decode(errors="replace").strip()

    def _trusts(self, address: IPv4Address | IPv6Address) -> bool:
        return any(address in network for network in self._trusted)


def _header_values(headers: MutableHeaders, name: str) -> list[str]:
    return [item.strip() for line in headers.getlist(name) for item in line.split(",") if item.strip()]


def _parse_address(text: str) -> IPv4Address | IPv6Address | None:
    try:
        address = ip_address(text)
    except ValueError:
        return None
    # A listener on `::` sees an IPv4 peer as ::ffff:a.b.c.d.
    return (address.ipv4_mapped or address) if isinstance(address, IPv6Address) else address
