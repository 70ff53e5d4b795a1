"""This module finds where other devices can reach this server. It reads the interfaces and sends nothing."""

import ipaddress
from dataclasses import dataclass
from urllib.parse import urlsplit

import ifaddr

from pocketleaf.settings.server import is_loopback

# Bridges to containers and virtual machines, which no phone is on.
_BRIDGES = ("docker", "br-", "veth", "virbr", "podman", "cni", "vmnet", "lxc", "lxd")


@dataclass(frozen=True)
class DeviceLink:
    """A DeviceLink is meant to be opened on another device."""

    url: str

    @property
    def only_here(self) -> bool:
        return is_loopback(urlsplit(self.url).hostname or "")

    @property
    def qr_code(self) -> str:
        import segno

        return segno.make(self.url).svg_data_uri(light="#fff", border=3, omitsize=True)


def reachable_origins(host: str, port: int, *, container: bool = False) -> list[str]:
    """Return the origins, with the likeliest for a phone first. Inside a container it can only guess."""
    if container:
        return [f"http://127.0.0.1:{port}"]
    hosts = [*_lan_addresses(), "127.0.0.1"] if host in ("0.0.0.0", "::") else [host]
    return [f"http://[{one}]:{port}" if ":" in one else f"http://{one}:{port}" for one in hosts]


def _lan_addresses() -> list[str]:
    found = [
        ipaddress.IPv4Address(address.ip)
        for adapter in ifaddr.get_adapters()
        if not adapter.name.startswith(_BRIDGES)
        for address in adapter.ips
        if address.is_IPv4
    ]
    usable = (address for address in found if not address.is_loopback and not address.is_link_local)
    return [str(address) for address in sorted(usable, key=lambda address: not address.is_private)]
