"""Reads a long text file in parts, so that search gets all of it while only one part is in memory."""

from collections.abc import Iterator
from typing import NamedTuple

from pocketleaf.content.file import File
from pocketleaf.content.text import byte_order_mark

MAX_SEARCHED_BYTES = 128 * 1024 * 1024
PART_BYTES = 128 * 1024
# A part's key is this, its first byte, a colon and its first line.
KEY_PREFIX = "byte="


class FilePart(NamedTuple):
    key: str
    line: int
    text: str


def is_cut(file: File) -> bool:
    return file.size > MAX_SEARCHED_BYTES


def parts_after(file: File, skipped: int) -> Iterator[FilePart]:
    """Yield the parts that reach past the first `skipped` bytes."""
    mark, encoding = byte_order_mark(file.head)
    newline, space = (each.encode(encoding or "ascii") for each in "\n ")
    start, line = 0, 1
    for data in _pieces(file, newline, space):
        if start + len(data) > skipped:
            marked = mark + data if start else data
            text = file.decode(marked) or file.decode_damaged(marked)
            yield FilePart(f"{KEY_PREFIX}{start}:{line}", line, text)
        start, line = start + len(data), line + data.count(newline)


def _pieces(file: File, newline: bytes, space: bytes) -> Iterator[bytes]:
    """Cut by content alone, so that a file that grows keeps its earlier parts and they are indexed once."""
    waiting = b""
    for block in file.stream(0, MAX_SEARCHED_BYTES):
        waiting += block
        while len(waiting) > PART_BYTES:
            end = _end_of_part(waiting, newline, space)
            yield waiting[:end]
            waiting = waiting[end:]
    yield waiting


def _end_of_part(data: bytes, newline: bytes, space: bytes) -> int:
    """Return the end of the last line that fits, else of the last word, else of the last character."""
    for separator in (newline, space, b","):
        end = data.rfind(separator, PART_BYTES // 2, PART_BYTES) + len(separator)
        if end > len(separator) and end % len(newline) == 0:
            return end
    starts = range(PART_BYTES, PART_BYTES - 4, -len(newline))
    return next((at for at in starts if data[at] >> 6 != 2), PART_BYTES)
