"""Reads a SQLite database from a copy, as opening the original would write beside it or block its owner."""

import sqlite3
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from pocketleaf.content.file import File, refuse_above
from pocketleaf.errors import NotFound, Unreadable

MAX_DATABASE_BYTES = 2 * 1024**3
MAX_SECONDS = 300

_SUFFIXES = (".db", ".sqlite", ".sqlite3")
# New rows sit in `-wal`; with `-journal`, SQLite undoes a write that was half done.
_ENDINGS = ("", "-wal", "-journal")
_ATTEMPTS = 4


def is_database(file: File) -> bool:
    return file.location.suffix in _SUFFIXES and file.head.startswith(b"SQLite format 3\0")


def schema_mentions(file: File, *names: bytes) -> bool:
    """Return whether the schema's start has these names. A young database has all of it in its `-wal`."""
    log = file.sibling(f"{file.location.name}-wal")
    start = file.head + (log.head if log else b"")
    return all(name in start for name in names)


@contextmanager
def open_copy(file: File) -> Iterator[sqlite3.Connection]:
    with tempfile.TemporaryDirectory(prefix="pocketleaf-") as folder:
        try:
            with closing(sqlite3.connect(_copy(file, Path(folder)))) as database:
                deadline = time.process_time() + MAX_SECONDS
                database.set_progress_handler(lambda: time.process_time() > deadline, 100_000)
                database.text_factory = lambda data: data.decode(errors="replace")
                database.row_factory = sqlite3.Row
                database.execute("PRAGMA trusted_schema = OFF")
                yield database
        except sqlite3.Error as error:
            raise Unreadable(f"{file.location.name} can't be read as a database: {error}.") from error


def tables(database: sqlite3.Connection) -> set[str]:
    return {name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}


def _copy(file: File, folder: Path) -> Path:
    """Copy the database, again if its owner wrote meanwhile. A `-wal` may grow, as it has checksums."""
    for attempt in range(_ATTEMPTS):
        parts = {ending: part for ending in _ENDINGS if (part := file.sibling(file.location.name + ending))}
        refuse_above(MAX_DATABASE_BYTES, sum(part.size for part in parts.values()), file.location.name)
        for stale in folder.iterdir():
            stale.unlink()
        for ending, part in parts.items():
            with (folder / f"copy{ending}").open("wb") as copy, suppress(NotFound):
                copy.writelines(part.stream())
        after = file.sibling(file.location.name)
        if after and "" in parts and after.node.version == parts[""].node.version:
            break
        time.sleep(0.05 * attempt)
    return folder / "copy"
