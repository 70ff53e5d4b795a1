"""These functions write and read Zstandard's seekable format, so that a range costs only its own frames.

It is a row of frames and a table of their sizes. `zstd -d` unpacks it like any other file.
"""

import os
import struct
from bisect import bisect_right
from collections.abc import Generator, Iterable, Iterator
from itertools import accumulate
from typing import BinaryIO

from pocketleaf.errors import Unreadable
from pocketleaf.storage.chunks import CHUNK_BYTES, rechunk

_LEVEL = 6
_SKIPPABLE_MAGIC, _SEEKABLE_MAGIC = 0x184D2A5E, 0x8F92EAB1
_PAIR, _FOOTER = struct.Struct("<II"), struct.Struct("<IBI")
_DAMAGED = "Its copy in the archive is damaged. Restore it from a backup, or delete it."


def compress(chunks: Iterable[bytes]) -> Iterator[bytes]:
    import zstandard

    compressor, table = zstandard.ZstdCompressor(_LEVEL, write_checksum=True), []
    for chunk in rechunk(chunks, CHUNK_BYTES):
        frame = compressor.compress(chunk)
        table.append(_PAIR.pack(len(frame), len(chunk)))
        yield frame
    ending = b"".join(table) + _FOOTER.pack(len(table), 0, _SEEKABLE_MAGIC)
    yield _PAIR.pack(_SKIPPABLE_MAGIC, len(ending)) + ending


def unpacked_size(file: BinaryIO) -> int:
    return sum(size for _, size in _frame_sizes(file))


def read_range(file: BinaryIO, start: int, end: int) -> Generator[bytes, None, None]:
    import zstandard

    sizes = _frame_sizes(file)
    packed, plain = ([0, *accumulate(each[column] for each in sizes)] for column in (0, 1))
    decompressor = zstandard.ZstdDecompressor()
    for index in range(bisect_right(plain, start) - 1, len(sizes)):
        if plain[index] >= end:
            return
        file.seek(packed[index])
        try:
            data = decompressor.decompress(file.read(sizes[index][0]))
        except zstandard.ZstdError:
            raise Unreadable(_DAMAGED) from None
        yield data[max(start - plain[index], 0) : end - plain[index]]


def _frame_sizes(file: BinaryIO) -> list[tuple[int, int]]:
    """Return each frame's compressed and unpacked size."""
    if (footer_at := file.seek(0, os.SEEK_END) - _FOOTER.size) >= 0:
        file.seek(footer_at)
        count, _, magic = _FOOTER.unpack(file.read())
        if magic == _SEEKABLE_MAGIC and count * _PAIR.size <= footer_at:
            file.seek(footer_at - count * _PAIR.size)
            return list(_PAIR.iter_unpack(file.read(count * _PAIR.size)))
    raise Unreadable(_DAMAGED)
