"""Looks for words in a folder's bytes, knowing nothing of what the product does with them."""

import io
import re
import sqlite3
import zlib
from contextlib import closing, suppress

import zstandard


def files_holding(folder, *words):
    """The files that hold any of the words, in any letter case, compressed or not, in use or not."""
    wanted = [each.lower().encode() for each in words]
    # Kingfisher's compiled rules are large, and are there before any source is read.
    paths = (each for each in folder.rglob("*") if "secret_rules" not in each.parts)
    return sorted(
        str(path.relative_to(folder))
        for path in paths
        if any(word in data.replace(b"\0", b"").lower() for data in _spellings(path) for word in wanted)
    )


def _spellings(path):
    try:
        data = path.read_bytes()
    except OSError:
        return
    yield from _unpacked(data)
    # A long value lies in pieces on several pages.
    if data.startswith(b"SQLite format 3"):
        with closing(sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True)) as database:
            for (table,) in database.execute(
                "SELECT name FROM sqlite_master WHERE type = 'table'"
            ).fetchall():
                for row in database.execute(f'SELECT * FROM "{table}"'):
                    for cell in row:
                        yield from _unpacked(cell if isinstance(cell, bytes) else str(cell).encode())


def _unpacked(data):
    yield data
    for start in re.finditer(rb"\x78[\x01\x5e\x9c\xda]", data):
        with suppress(zlib.error):
            yield zlib.decompressobj().decompress(memoryview(data)[start.start() :])
    if data.startswith(b"\x28\xb5\x2f\xfd"):
        reader = zstandard.ZstdDecompressor().stream_reader(io.BytesIO(data), read_across_frames=True)
        yield from _unpacked(reader.read())
