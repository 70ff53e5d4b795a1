"""Cuts a range out of a reply, for servers that send more than they were asked for."""

from collections.abc import Iterable, Iterator

from pocketleaf.storage.store import CHUNK_BYTES


def cut(pieces: Iterable[bytes], position: int, start: int, end: int) -> Iterator[bytes]:
    """`pieces` begin at `position`. They are joined into large chunks, as each chunk costs a thread hop."""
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
