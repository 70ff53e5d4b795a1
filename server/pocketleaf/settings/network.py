"""These readers check the settings that say how the server is reached."""

import re
from ipaddress import IPv4Network, IPv6Network, ip_network
from typing import Any
from urllib.parse import urlsplit

from pocketleaf.settings import values

Network = IPv4Network | IPv6Network


def base_path(value: Any) -> str:
    path = values.text(value).strip("/")
    if not re.fullmatch(r"(?:[\w~-][\w.~-]*/?)*", path, re.ASCII):
        raise ValueError(f"{value!r} is not a plain path; give one like /leaf")
    return f"/{path}" if path else ""


def web_address(value: Any) -> str:
    parts = urlsplit(values.text(value))
    plain = not (parts.query or parts.fragment or parts.username) and " " not in value and parts.port != 0
    if parts.scheme not in ("http", "https") or not parts.hostname or not plain:
        raise ValueError("give a plain address, such as https://leaf.example.com")
    return parts.geturl()


def networks(value: Any) -> tuple[Network, ...]:
    found = []
    for item in value if isinstance(value, list) else values.text(value).replace(",", " ").split():
        try:
            found.append(ip_network(values.text(item), strict=False))
        except ValueError:
            raise ValueError(
                f"{item!r} is not an address; give one like 127.0.0.1 or 172.18.0.0/16"
            ) from None
        if not found[-1].prefixlen:
            raise ValueError(f"{item} would believe everyone; give the proxy's own address")
    return tuple(found)


def header_name(value: Any) -> str:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]*", values.text(value)):
        raise ValueError(f"{value!r} is not a header's name; give one like Remote-User")
    return str(value)
