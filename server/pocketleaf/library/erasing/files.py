"""These functions find and blank words in the files that the data directory keeps of linked computers."""

import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import BinaryIO

from pocketleaf.content.blanking import Blanker, blank_bytes, blank_chunks, line_blocks
from pocketleaf.content.erased import Finder
from pocketleaf.library.erasing import tables
from pocketleaf.storage import seekable_zstd
from pocketleaf.storage.chunks import CHUNK_BYTES

_SQLITE, _ZSTD = b"SQLite format 3\0", b"\x28\xb5\x2f\xfd"


def chunks_hold(chunks: Iterable[bytes], finder: Finder) -> bool:
    return any(blank_bytes(block, finder, head) != block for head, block in line_blocks(chunks))


def file_holds(path: Path, finder: Finder) -> bool:
    with suppress(FileNotFoundError), path.open("rb") as file:
        if file.peek(len(_SQLITE)).startswith(_SQLITE):
            uri = f"{path.as_uri()}?{'mode=ro' if os.path.exists(f'{path}-wal') else 'immutable=1'}"
            with suppress(sqlite3.DatabaseError), closing(sqlite3.connect(uri, uri=True)) as database:
                if tables.count_rows(database, partial(_blank_cell, finder)):
                    return True
        return chunks_hold(unpacked(file), finder)
    return False


def blank_file(path: Path, finder: Finder, start: int = 0) -> None:
    """Blank the words in a file, whose time stays. A text keeps its length, and is read from `start` on."""
    if not finder:
        return
    with suppress(FileNotFoundError), _keeping_time(path), path.open("r+b") as file:
        head = os.pread(file.fileno(), 64, 0)
        if not head.startswith((_ZSTD, _SQLITE)):
            _overwrite(file, finder, head, start)
        elif not file_holds(path, finder):
            return
        elif head.startswith(_ZSTD):
            with NamedTemporaryFile(dir=path.parent, prefix=".pocketleaf-", delete=False) as draft:
                draft.writelines(seekable_zstd.compress(blank_chunks(unpacked(file), finder)))
            os.replace(draft.name, path)
        else:
            try:
                _blank_database(path, finder)
            except sqlite3.DatabaseError:
                _overwrite(file, finder, head, 0)  # It is damaged, or has not arrived whole.


def unpacked(file: BinaryIO) -> Iterator[bytes]:
    """Yield a file's bytes, or what can be unpacked of them if they are Zstandard."""
    import zstandard

    is_packed = file.read(len(_ZSTD)) == _ZSTD
    file.seek(0)
    reader = zstandard.ZstdDecompressor().stream_reader(file, read_across_frames=True, closefd=False)
    with suppress(zstandard.ZstdError):
        yield from iter(partial((reader if is_packed else file).read, CHUNK_BYTES), b"")


def _overwrite(file: BinaryIO, finder: Finder, head: bytes, start: int) -> None:
    descriptor = file.fileno()
    # The words may have begun in bytes that came earlier. Only a line of JSON is sure to hold them whole.
    position = start if head.startswith(b'{"') else 0
    while position and b"\n" not in (
        before := os.pread(descriptor, step := min(position, 2**16), position - step)
    ):
        position -= step
    position -= len(before.rpartition(b"\n")[2]) if position else 0
    file.seek(position)
    for _, block in line_blocks(iter(partial(file.read, CHUNK_BYTES), b"")):
        if (blanked := blank_bytes(block, finder, head)) != block:
            os.pwrite(descriptor, blanked, position)
            os.fsync(descriptor)
        position += len(block)


def _blank_database(path: Path, finder: Finder) -> None:
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA journal_mode = DELETE")
        with database:
            # Another program's triggers may need its extensions, and this copy is only ever read.
            for (name,) in database.execute(
                "SELECT name FROM sqlite_master WHERE type = 'trigger'"
            ).fetchall():
                database.execute(f"DROP TRIGGER {tables.quoted(name)}")
            tables.blank_rows(database, partial(_blank_cell, finder))
            tables.rebuild_full_text_indexes(database)
        database.execute("VACUUM")


def _blank_cell(finder: Finder, _table: str, column: str, value: tables.Cell) -> tables.Cell:
    if isinstance(value, bytes):
        return blank_bytes(value, finder)
    return Blanker.of(finder).any(value, column) if finder.spans(value) else value


@contextmanager
def _keeping_time(path: Path) -> Iterator[None]:
    before = path.stat()
    yield
    if path.stat().st_mtime_ns != before.st_mtime_ns:
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
