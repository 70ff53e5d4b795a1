"""These helpers cut and regroup the chunks in which a file's bytes travel."""

from collections.abc import Iterable, Iterator
from typing import BinaryIO

CHUNK_BYTES = 1024 * 1024


def read_range(file: BinaryIO, start: int, end: int) -> Iterator[bytes]:
    file.seek(start)
    while start < end and (chunk := file.read(min(CHUNK_BYTES, end - start))):
        start += len(chunk)
        yield chunk


def cut_range(pieces: Iterable[bytes], position: int, start: int, end: int) -> Iterator[bytes]:
    """Yield a range of a reply that begins at `position`, in large chunks, as each costs a thread hop."""
    held: list[bytes] = []
    size = 0
    for piece in pieces:
        # A reply that ends with the range is read to its end, so that its connection can be used again.
        beyond = position + len(piece) > end
        if position + len(piece) > start:
            held.append(piece[max(start - position, 0) : end - position])
            size += len(held[-1])
        position += len(piece)
        if beyond:
            break
        if size >= CHUNK_BYTES:
            yield b"".join(held)
            held, size = [], 0
    if size:
        yield b"".join(held)


class CountedChunks:
    def __init__(self, chunks: Iterable[bytes]) -> None:
        self.size = 0
        self._chunks = chunks

    def __iter__(self) -> Iterator[bytes]:
        for chunk in self._chunks:
            self.size += len(chunk)
            yield chunk


def rechunk(chunks: Iterable[bytes], size: int) -> Iterator[bytes]:
    """Yield the same bytes in pieces of exactly `size`, apart from the last."""
    held = bytearray()
    for chunk in chunks:
        held += chunk
        while len(held) >= size:
            yield bytes(memoryview(held)[:size])
            del held[:size]
    if held:
        yield bytes(held)
