"""Defines a change to a file's bytes that leaves its size as it is."""

import re
from typing import NamedTuple

from pocketleaf.content.metadata.containers import Piece

# Of the name of a tag or a key.
PLACE_WORDS = re.compile(rb"gps|location|latitude|longt?itude", re.IGNORECASE)


class Patch(NamedTuple):
    start: int
    length: int
    # It is filled up with zeros.
    data: bytes = b""


def spaces(start: int, length: int) -> Patch:
    return Patch(start, length, b" " * length)


def emptied(box: Piece) -> list[Patch]:
    """Return the patches that turn a box of MP4 into free space."""
    return [Patch(box.header + 4, 4, b"free"), Patch(box.start, box.length)]
