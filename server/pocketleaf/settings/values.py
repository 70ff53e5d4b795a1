"""Each reader here checks one setting's value, and raises `ValueError` with what it expected."""

import difflib
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from ipaddress import IPv4Network, IPv6Network, ip_network
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from pathspec import GitIgnoreSpec

from pocketleaf.errors import BadInput

Reader = Callable[[Any], Any]
Network = IPv4Network | IPv6Network

MAX_CONCURRENCY = 64
_TRUTH = dict.fromkeys(("1", "true", "yes", "on"), True) | dict.fromkeys(("0", "false", "no", "off"), False)


def checked(name: str, read: Reader, value: Any) -> Any:
    """Return the value as read, or raise an error that names the setting as the person wrote it."""
    try:
        return read(value)
    except ValueError as error:
        raise BadInput(f"{name}: {error}.") from None


def refuse_unknown(prefix: str, given: Iterable[str], known: Iterable[str]) -> None:
    names = sorted(known)
    for name in given:
        if name not in names:
            close = difflib.get_close_matches(name, names, n=1)
            fix = f"Did you mean {close[0]}?" if close else f"Known settings: {', '.join(names)}."
            raise BadInput(f"{prefix}{name}: there is no such setting. {fix}")


def text(value: Any) -> str:
    if not isinstance(value, str) or not value:
        raise ValueError("give some text (in quotes, in a TOML file)")
    return value


def patterns(value: Any) -> tuple[str, ...]:
    if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
        raise ValueError('give a list of texts, such as ["build/", "*.log"]')
    GitIgnoreSpec.from_lines(value)
    return tuple(value)


def languages(value: Any) -> str:
    """Read Tesseract's codes of languages, as a list or with any separator, and join them as it does."""
    codes = re.findall(r"[^\s,+]+", " ".join(map(text, value)) if isinstance(value, list) else text(value))
    if not codes or not all(re.fullmatch(r"\w{3,}(/\w+)?", code, re.ASCII) for code in codes):
        raise ValueError("give Tesseract's codes, which have three letters or more, such as eng+deu")
    return "+".join(dict.fromkeys(codes))


def folders(value: Any) -> tuple[str, ...]:
    """Read true for a whole source, false for none of it, or a list of its folders."""
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        paths = tuple(item.removeprefix("./").strip("/") for item in value)
        if all({"", ".", ".."}.isdisjoint(path.split("/")) and "\0" not in path for path in paths):
            return paths
    elif str(value).lower() in _TRUTH:
        return ("",) if switch(value) else ()
    raise ValueError('give true, false, or a list of folders within the source, such as ["Homelab"]')


def path(value: Any) -> Path:
    try:
        return Path(text(value)).expanduser()
    except RuntimeError:
        raise ValueError(f"the home folder in {value!r} is unknown; give the full path") from None


def switch(value: Any) -> bool:
    truth = _TRUTH.get(str(value).lower())
    if truth is None:
        raise ValueError(f"{value!r} is neither true nor false")
    return truth


def port(value: Any) -> int:
    if not (str(value).isdecimal() and int(value) <= 65535):
        raise ValueError(f"{value!r} is not a port; give a number from 0 to 65535")
    return int(value)


def concurrency(value: Any) -> int:
    if type(value) is not int or not 1 <= value <= MAX_CONCURRENCY:
        raise ValueError(f"give a whole number from 1 to {MAX_CONCURRENCY}")
    return value


def megabytes(value: Any) -> int:
    if not (str(value).isdecimal() and len(str(value)) < 10):
        raise ValueError(f"{value!r} is not a size; give a whole number of megabytes, such as 256")
    return int(value)


def count(value: Any) -> int:
    if not (str(value).isdecimal() and len(str(value)) < 10 and int(value)):
        raise ValueError(f"{value!r} is not a whole number from 1 to 999999999")
    return int(value)


def seconds(value: Any) -> float:
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 < value < 1e9:
        raise ValueError(f"{value!r} is not a time; give a number of seconds above 0, such as 300")
    return float(value)


def fraction(value: Any) -> float:
    with suppress(ValueError):
        if 0 <= float(str(value)) <= 1:
            return float(value)
    raise ValueError(f"{value!r} is not a number from 0 to 1, such as 0.01")


def base_path(value: Any) -> str:
    inner = text(value).strip("/")
    if not re.fullmatch(r"(?:[\w~-][\w.~-]*/?)*", inner, re.ASCII):
        raise ValueError(f"{value!r} is not a plain path; give one like /leaf")
    return f"/{inner}" if inner else ""


def web_address(value: Any) -> str:
    parts = urlsplit(text(value))
    plain = not (parts.query or parts.fragment or parts.username) and " " not in value and parts.port != 0
    if parts.scheme not in ("http", "https") or not parts.hostname or not plain:
        raise ValueError("give a plain address, such as https://leaf.example.com")
    return parts.geturl()


def api_address(value: Any) -> str:
    """Read the address below which a server has `/chat/completions`. A bare host has that below `/v1`."""
    try:
        address = web_address(value).rstrip("/").removesuffix("/chat/completions")
    except ValueError:
        raise ValueError("give a plain address, such as http://localhost:11434/v1") from None
    return address if urlsplit(value).path.strip("/") else f"{address}/v1"


def api_key(value: Any) -> str:
    if not re.fullmatch(r"[!-~]+", key := text(value).strip()):
        raise ValueError("a key has only ASCII letters, digits and punctuation")
    return key


def networks(value: Any) -> tuple[Network, ...]:
    found = []
    for item in value if isinstance(value, list) else text(value).replace(",", " ").split():
        try:
            found.append(ip_network(text(item), strict=False))
        except ValueError:
            raise ValueError(
                f"{item!r} is not an address; give one like 127.0.0.1 or 172.18.0.0/16"
            ) from None
        if not found[-1].prefixlen:
            raise ValueError(f"{item} would believe everyone; give the proxy's own address")
    return tuple(found)


def header_name(value: Any) -> str:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]*", text(value)):
        raise ValueError(f"{value!r} is not a header's name; give one like Remote-User")
    return str(value)
