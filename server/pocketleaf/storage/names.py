"""File names that are not valid Unicode.

A disk allows any bytes in a name, but SQLite, JSON and HTML do not. Each stray byte therefore stands as
a private-use character everywhere above the store, and turns back into that byte on the way down.
"""

import re

_STAND_IN = 0x10FF00
_NEEDS_STAND_IN = re.compile("[\udc80-\udcff\U0010ff80-\U0010ffff]")
_STAND_INS = re.compile("[\U0010ff80-\U0010ffff]")


def from_disk(name: str) -> str:
    # A real character from the stand-ins' range is spelled as its bytes too, so no two names meet.
    return _NEEDS_STAND_IN.sub(
        lambda match: "".join(chr(_STAND_IN + byte) for byte in match[0].encode(errors="surrogateescape")),
        name,
    )


def to_disk(name: str) -> str:
    escaped = _STAND_INS.sub(lambda match: chr(0xDC00 + ord(match[0]) - _STAND_IN), name)
    return escaped.encode(errors="surrogateescape").decode(errors="surrogateescape")


def from_bytes(name: bytes) -> str:
    return from_disk(name.decode(errors="surrogateescape"))


def to_bytes(name: str) -> bytes:
    return to_disk(name).encode(errors="surrogateescape")


def is_usable(name: str) -> bool:
    """A bucket's keys and a server's replies can hold names that no path could lead to."""
    return name not in ("", ".", "..") and "/" not in name and "\0" not in name
