"""What a proxy in front says of the real client. It counts only from a configured address."""

import logging
from collections.abc import Sequence
from ipaddress import IPv4Address, IPv6Address, ip_address

from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Receive, Scope, Send

from pocketleaf.settings.network import Network

log = logging.getLogger(__name__)

# The key, in a request's scope, of the name that a trusted proxy vouches for.
USER = "pocketleaf.proxy_user"


class Forwarded:
    def __init__(self, app: ASGIApp, trusted: Sequence[Network], user_header: str | None) -> None:
        self._app = app
        self._trusted = trusted
        self._user_header = user_header
        self._hinted = False

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and scope.get("client") and (peer := _address(scope["client"][0])):
            headers = MutableHeaders(scope=scope)
            scope["client"] = (str(peer), scope["client"][1])
            if self._trusts(peer):
                self._believe(scope, headers)
            elif not self._hinted and "x-forwarded-for" in headers:
                self._hinted = True
                log.warning(
                    "Forwarded headers from %s are ignored. If it is your proxy, set trusted_proxies.", peer
                )
        await self._app(scope, receive, send)

    def _believe(self, scope: Scope, headers: MutableHeaders) -> None:
        # Each proxy adds the address that it saw. All before the first stranger may be made up.
        for hop in map(_address, reversed(_listed(headers, "x-forwarded-for"))):
            if hop:
                scope["client"] = (str(hop), 0)
            if not hop or not self._trusts(hop):
                break
        schemes, hosts = _listed(headers, "x-forwarded-proto"), _listed(headers, "x-forwarded-host")
        if schemes and schemes[0].lower() in ("http", "https"):
            scope["scheme"] = schemes[0].lower()
        if hosts:
            headers["host"] = hosts[0]
        # Two of them mean that the proxy added its own to one that the client sent.
        if self._user_header and len(users := headers.getlist(self._user_header)) == 1:
            scope[USER] = users[0].encode("latin-1").decode(errors="replace").strip()

    def _trusts(self, address: IPv4Address | IPv6Address) -> bool:
        return any(address in network for network in self._trusted)


def _listed(headers: MutableHeaders, name: str) -> list[str]:
    return [item.strip() for line in headers.getlist(name) for item in line.split(",") if item.strip()]


def _address(text: str) -> IPv4Address | IPv6Address | None:
    try:
        address = ip_address(text)
    except ValueError:
        return None
    # A listener on `::` sees an IPv4 peer as ::ffff:a.b.c.d.
    return (address.ipv4_mapped or address) if isinstance(address, IPv6Address) else address
