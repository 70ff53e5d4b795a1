"""Reads small pieces of a file with few requests, and within a limit."""

from functools import lru_cache

from pocketleaf.content.file import HEAD_BYTES, File
from pocketleaf.errors import Unreadable

MAX_PIECE_BYTES = 64 << 20


class Ranges:
    """Ranges fetches a file in blocks. Past its limits it raises `Unreadable`, so no file keeps it busy."""

    def __init__(self, file: File, *, blocks: int = 16, block_bytes: int = HEAD_BYTES, reads: int = 20_000):
        self.file = file
        self.size = file.size
        self._block_bytes = block_bytes
        self._blocks_left, self._reads_left = blocks, reads
        self._block = lru_cache(maxsize=8)(self._fetch)

    def read(self, start: int, length: int) -> bytes:
        """Return the bytes at an offset, of which there are fewer at the file's end."""
        end, step = min(start + length, self.size), self._block_bytes
        self._reads_left -= 1
        if self._reads_left < 0 or end - start > MAX_PIECE_BYTES:
            raise _too_much()
        if not 0 <= start < end:
            return b""
        if end <= HEAD_BYTES:
            return self.file.head[start:end]
        blocks = range(start - start % step, end, step)
        return b"".join(self._block(at)[max(start - at, 0) : end - at] for at in blocks)

    def number(self, start: int, length: int) -> int:
        """Return a big-endian number."""
        return int.from_bytes(self.read(start, length))

    def _fetch(self, at: int) -> bytes:
        self._blocks_left -= 1
        if self._blocks_left < 0:
            raise _too_much()
        end = at + self._block_bytes
        return self.file.head if end == HEAD_BYTES else self.file.read(at, end)


def _too_much() -> Unreadable:
    return Unreadable("Its metadata is damaged, or larger than is read.")
