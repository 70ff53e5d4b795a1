"""Where other devices can reach this server. Read from the interfaces; no packet is sent."""

import ipaddress

import ifaddr

# Bridges to containers and virtual machines, which no phone is on.
_INNER = ("docker", "br-", "veth", "virbr", "podman", "cni", "vmnet", "lxc", "lxd")


def reachable_origins(host: str, port: int, *, container: bool = False) -> list[str]:
    """The likeliest for a phone comes first. Inside a container, only a guess is possible."""
    if container:
        return [f"http://127.0.0.1:{port}"]
    hosts = [*_lan_addresses(), "127.0.0.1"] if host in ("0.0.0.0", "::") else [host]
    return [f"http://[{one}]:{port}" if ":" in one else f"http://{one}:{port}" for one in hosts]


def _lan_addresses() -> list[str]:
    found = [
        ipaddress.IPv4Address(address.ip)
        for adapter in ifaddr.get_adapters()
        if not adapter.name.startswith(_INNER)
        for address in adapter.ips
        if address.is_IPv4
    ]
    usable = (address for address in found if not address.is_loopback and not address.is_link_local)
    return [str(address) for address in sorted(usable, key=lambda address: not address.is_private)]
