"""Reads a long text file in parts, so that search gets all of it while only one part is in memory."""

import zlib
from collections.abc import Iterator
from functools import reduce
from typing import NamedTuple

from pocketleaf.content.file import File
from pocketleaf.content.text import byte_order_mark

MAX_SEARCHED_BYTES = 128 * 1024 * 1024
PART_BYTES = 128 * 1024
# A part's key is this, its first byte, a colon and its first line.
KEY_PREFIX = "byte="


class Boundary(NamedTuple):
    offset: int = 0
    line: int = 1
    # Of all bytes before it.
    checksum: int = 0

    def after(self, data: bytes, newline: bytes = b"") -> "Boundary":
        lines = data.count(newline) if newline else 0
        return Boundary(self.offset + len(data), self.line + lines, zlib.crc32(data, self.checksum))


class FilePart(NamedTuple):
    start: Boundary
    end: Boundary
    text: str

    @property
    def key(self) -> str:
        return f"{KEY_PREFIX}{self.start.offset}:{self.start.line}"


START = Boundary()


def is_cut(file: File) -> bool:
    return file.size > MAX_SEARCHED_BYTES


def is_unchanged_up_to(file: File, end: Boundary) -> bool:
    found = reduce(Boundary.after, file.stream(0, end.offset), START)
    return (found.offset, found.checksum) == (end.offset, end.checksum)


def parts_after(file: File, skipped: int, start: Boundary = START) -> Iterator[FilePart]:
    """Yield the parts that reach past the first `skipped` bytes. `start` is that of an earlier part."""
    mark, encoding = byte_order_mark(file.head)
    newline = "\n".encode(encoding := encoding or "ascii")
    for data in _pieces(file, start.offset, encoding):
        end = start.after(data, newline)
        if end.offset > skipped:
            marked = mark + data if start.offset else data
            yield FilePart(start, end, file.decode(marked) or file.decode_damaged(marked))
        start = end


def _pieces(file: File, start: int, encoding: str) -> Iterator[bytes]:
    """Cut by content alone, so that a file that grows keeps its earlier parts and they are indexed once."""
    waiting = b""
    for block in file.stream(start, MAX_SEARCHED_BYTES):
        waiting += block
        while len(waiting) > PART_BYTES:
            end = _end_of_part(waiting, encoding)
            yield waiting[:end]
            waiting = waiting[end:]
    yield waiting


def _end_of_part(data: bytes, encoding: str) -> int:
    """Return the end of the last line that fits, else of the last word, else of the last character."""
    newline, space, opening, closing = (
        each.encode(encoding) for each in ("\n", " ", "-----BEGIN ", "-----END ")
    )
    # A key has to stay in one part, as its second half alone would not be masked.
    key = data.rfind(opening, PART_BYTES // 2, PART_BYTES)
    if key > data.rfind(closing, 0, PART_BYTES) and key % len(newline) == 0:
        return key
    for separator in (newline, space, b","):
        end = data.rfind(separator, PART_BYTES // 2, PART_BYTES) + len(separator)
        if end > len(separator) and end % len(newline) == 0:
            return end
    starts = range(PART_BYTES, PART_BYTES - 4, -len(newline))
    return next((at for at in starts if data[at] >> 6 != 2), PART_BYTES)
