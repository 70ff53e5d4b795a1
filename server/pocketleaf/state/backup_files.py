"""A backup holds the archive, linked computers' files and the digests of erased words, in pieces."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import groupby
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory

from pocketleaf.errors import Unreadable
from pocketleaf.settings import Settings
from pocketleaf.state import erasures
from pocketleaf.storage.archive_space import COPIES, KEPT, SUFFIX
from pocketleaf.storage.chunks import CHUNK_BYTES

_TABLE = "backup_files"


def add(copy: sqlite3.Connection, data_dir: Path) -> None:
    import zstandard

    compress = zstandard.ZstdCompressor(write_checksum=True).compress
    copy.execute(
        f"CREATE TABLE {_TABLE} (path BLOB NOT NULL, modified INTEGER NOT NULL, piece BLOB NOT NULL)"
    )
    for path in _files(Settings(data_dir)):
        with suppress(FileNotFoundError), path.open("rb") as file:
            known = os.fsencode(path.relative_to(data_dir)), os.fstat(file.fileno()).st_mtime_ns
            # An empty file has one row too.
            copy.execute(f"INSERT INTO {_TABLE} VALUES (?, ?, ?)", (*known, compress(file.read(CHUNK_BYTES))))
            pieces = ((*known, compress(piece)) for piece in iter(partial(file.read, CHUNK_BYTES), b""))
            copy.executemany(f"INSERT INTO {_TABLE} VALUES (?, ?, ?)", pieces)


@contextmanager
def unpacked(copy: sqlite3.Connection, data_dir: Path, stamp: str) -> Iterator[list[str]]:
    """Take the files out of the copy, and put them in place after the block. The list says what was done.

    The archive only gains. Linked computers' files have to agree with the state, so they are replaced.
    """
    report: list[str] = []
    with TemporaryDirectory(dir=data_dir, prefix=".restore-") as scratch:
        drafts = Path(scratch)
        # A backup from an earlier release has none.
        if copy.execute("SELECT 1 FROM sqlite_master WHERE name = ?", (_TABLE,)).fetchall():
            _unpack(copy, drafts)
            copy.execute(f"DROP TABLE {_TABLE}")
        yield report
        computers = Settings(data_dir).computers_dir
        if computers.exists():
            aside = computers.rename(data_dir / f"{stamp}-{computers.name}")
            report.append(f"Linked computers' files that were there are kept in {aside.name}.")
        with suppress(FileNotFoundError):
            (drafts / computers.name).rename(computers)
        for draft in list(_files(Settings(drafts))):
            if not (target := data_dir / draft.relative_to(drafts)).exists():
                target.parent.mkdir(parents=True, exist_ok=True)
                draft.rename(target)


def _files(settings: Settings) -> Iterator[Path]:
    # In the direction in which files move, so that none slips past while the server runs.
    for each in settings.computers_dir.rglob("*"):
        is_unfinished = each.relative_to(settings.computers_dir).parts[1:2] == ("incoming",)
        if each.is_file() and not (each.is_symlink() or is_unfinished):
            yield each
    for part in (COPIES, KEPT):
        yield from (each for each in settings.archive_dir.glob(f"*/{part}/**/*{SUFFIX}") if each.is_file())
    yield from (settings.data_dir / erasures.FOLDER).glob("*.json")


def _unpack(copy: sqlite3.Connection, folder: Path) -> None:
    import zstandard

    decompress = zstandard.ZstdDecompressor().decompress
    rows = copy.execute(f"SELECT path, modified, piece FROM {_TABLE} ORDER BY rowid")
    for (name, modified), pieces in groupby(rows, lambda row: (row[0], row[1])):
        path = PurePosixPath(os.fsdecode(name))
        if path.is_absolute() or ".." in path.parts:
            raise Unreadable(f"The backup names a file outside the data directory: {str(path)!r}.")
        (target := folder / path).parent.mkdir(parents=True, exist_ok=True)
        try:
            with target.open("wb") as file:
                file.writelines(decompress(row[2]) for row in pieces)
        except zstandard.ZstdError:
            raise Unreadable(f"The backup's copy of {path} is damaged, so nothing was replaced.") from None
        os.utime(target, ns=(modified, modified))
