"""For the formats that have to hold a whole file in memory."""

import re

from pocketleaf.content.file import MAX_TEXT_BYTES, File
from pocketleaf.content.text import decode
from pocketleaf.errors import Unreadable

MAX_WHOLE_BYTES = 64 * 1024 * 1024


def refuse_above(limit: int, size: int, name: str) -> None:
    if size > limit:
        raise Unreadable(f"{name} is larger than {limit >> 20} MB, the limit for a file of its kind.")


def whole_text(file: File) -> str:
    refuse_above(MAX_WHOLE_BYTES, file.size, file.location.name)
    known = file.text if file.size <= MAX_TEXT_BYTES else None
    return known or text_of(file.read(0, file.size))


def text_of(data: bytes) -> str:
    """A crash can leave a run of NUL bytes in a file, which must not make all of it count as binary."""
    return decode(re.sub(rb"\0{8,}", b"\n?\n", data)) or ""
