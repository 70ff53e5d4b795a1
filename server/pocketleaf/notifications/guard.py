"""Keeps an address that someone other than the owner named from leading into the server or its network.

The check is made where a connection is opened, not on the URL. It therefore also holds after a redirect, and
for a name that resolves differently the second time. It can't be undone, so it is for a child process.
"""

import mimetypes
import os
import ssl
import sys
import zoneinfo
from collections.abc import Callable, Iterator
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network
from typing import Any

import ifaddr

PRIVATE_ADDRESS = "This address leads into the server's own network. Only the owner can use such an address."
ON_THE_SERVER = "This address would use the server's own files or programs. Only the owner can use it."

_NAT64 = ip_network("64:ff9b::/96")
_SENDING = ("socket.connect", "socket.sendto", "socket.sendmsg")
_STARTING = ("subprocess.Popen", "os.system", "os.exec", "os.posix_spawn", "os.spawn", "os.fork", "syslog.")
TRUST_VARIABLES = ("SSL_CERT_FILE", "SSL_CERT_DIR", "REQUESTS_CA_BUNDLE")


def is_public(host: str) -> bool:
    """Tell whether a host is an IP address on the internet. A name is not, as it could resolve to any."""
    try:
        address = ip_address(host)
    except ValueError:
        return False
    if isinstance(address, IPv6Address):
        translated = IPv4Address(address.packed[-4:]) if address in _NAT64 else None
        if inner := address.ipv4_mapped or address.sixtofour or translated:
            return is_public(str(inner))
        if address.is_site_local or address.teredo:
            return False
    if not address.is_global or address.is_multicast or address.is_reserved:
        return False
    # With IPv6, and at many hosting companies, the server and its neighbours have global addresses.
    return not any(address in network for network in _own_networks())


def confine(may_reach: Callable[[str], bool]) -> list[str]:
    """Limit this process to these hosts and to Python's own files. Return the list that collects refusals."""
    mimetypes.init()
    readable, refusals = tuple(_library_paths()), list[str]()

    def check(event: str, arguments: tuple[Any, ...]) -> None:
        if event in _SENDING and (address := arguments[1]) is not None:
            refusal = "" if isinstance(address, tuple) and may_reach(str(address[0])) else PRIVATE_ADDRESS
        elif event == "open" and not isinstance(arguments[0], int):
            path = os.path.realpath(os.fsdecode(arguments[0]))
            refusal = "" if f"{path}/".startswith(readable) else ON_THE_SERVER
        else:
            refusal = ON_THE_SERVER if event.startswith(_STARTING) else ""
        if refusal:
            refusals.append(refusal)
            raise PermissionError(refusal)

    sys.addaudithook(check)
    return refusals


def _own_networks() -> Iterator[IPv4Network | IPv6Network]:
    for adapter in ifaddr.get_adapters():
        for own in adapter.ips:
            if isinstance(own.ip, str):
                yield ip_network(f"{own.ip}/{own.network_prefix}", strict=False)
            else:
                # An address from DHCPv6 is given by itself, though its neighbours share the first 64 bits.
                yield ip_network(f"{own.ip[0]}/{min(own.network_prefix, 64)}", strict=False)


def _library_paths() -> Iterator[str]:
    trust = ssl.get_default_verify_paths()
    paths = (*sys.path, *zoneinfo.TZPATH, os.devnull, trust.cafile, *map(os.environ.get, TRUST_VARIABLES))
    return (f"{os.path.realpath(path)}/" for path in paths if path)
