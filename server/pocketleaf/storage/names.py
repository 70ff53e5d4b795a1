"""These functions escape file names that are not valid Unicode.

A disk allows any bytes in a name, but SQLite, JSON and HTML do not. Each stray byte therefore stands as a
private-use character everywhere above the store, and turns back into that byte on the way down.
"""

import re

_ESCAPE_BASE = 0x10FF00
_NEEDS_ESCAPE = re.compile("[\udc80-\udcff\U0010ff80-\U0010ffff]")
_ESCAPED = re.compile("[\U0010ff80-\U0010ffff]")


def from_disk(name: str) -> str:
    # A real character from the escapes' range is spelled as its bytes too, so no two names meet.
    return _NEEDS_ESCAPE.sub(
        lambda match: "".join(chr(_ESCAPE_BASE + byte) for byte in match[0].encode(errors="surrogateescape")),
        name,
    )


def to_disk(name: str) -> str:
    escaped = _ESCAPED.sub(lambda match: chr(0xDC00 + ord(match[0]) - _ESCAPE_BASE), name)
    return escaped.encode(errors="surrogateescape").decode(errors="surrogateescape")


def from_bytes(name: bytes) -> str:
    return from_disk(name.decode(errors="surrogateescape"))


def to_bytes(name: str) -> bytes:
    return to_disk(name).encode(errors="surrogateescape")


def is_usable(name: str) -> bool:
    """Tell whether a path can lead to this name. Buckets and servers can list names to which none does."""
    return name not in ("", ".", "..") and "/" not in name and "\0" not in name
