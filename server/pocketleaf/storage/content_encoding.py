"""This module unpacks an object that a bucket holds with `Content-Encoding: gzip`, as a browser would."""

import gzip
import io
import zlib
from collections.abc import Generator
from dataclasses import replace
from typing import BinaryIO, cast

from pocketleaf.content.file import File, refuse_above
from pocketleaf.storage.chunks import CHUNK_BYTES, read_range

MAGIC = b"\x1f\x8b"
# The packed bytes are held in memory.
_MAX_PACKED_BYTES = 32 << 20
_MAX_UNPACKED_BYTES = 1 << 30
# Tools that guess from the name give these the header too, but they are meant to stay packed.
_PACKED_ENDINGS = (".gz", ".tgz", ".svgz")


def is_packed(name: str, size: int, content_encoding: str) -> bool:
    """Tell whether an object with this header is to be unpacked."""
    codings = {coding.strip() for coding in content_encoding.lower().split(",")} - {"aws-chunked"}
    is_gzip = codings in ({"gzip"}, {"x-gzip"})
    return is_gzip and size <= _MAX_PACKED_BYTES and not name.lower().endswith(_PACKED_ENDINGS)


def unpacked(file: File) -> File:
    """Return the file with its real size and bytes. Only a packed one is read for that."""
    if not file.node.packed:
        return file
    stored, size = file.read(0, file.size), 0

    def content(start: int, end: int) -> Generator[bytes, None, None]:
        with gzip.open(io.BytesIO(stored)) as opened:
            yield from read_range(cast(BinaryIO, opened), start, end)

    try:
        for chunk in content(0, _MAX_UNPACKED_BYTES + CHUNK_BYTES):
            size += len(chunk)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        return file  # The header is wrong.
    refuse_above(_MAX_UNPACKED_BYTES, size, f"Unpacked, {file.location.name}")
    return replace(file, node=replace(file.node, size=size, packed=False), content=content)
