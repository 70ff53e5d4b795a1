"""This module makes the catalog's SQLite file, and notices when it is damaged."""

import shutil
import sqlite3
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import resources
from pathlib import Path

from pocketleaf.database import Database
from pocketleaf.errors import Rebuilding

_SCHEMA = resources.files(__package__).joinpath("schema.sql").read_text(encoding="utf-8")
_VERSION = zlib.crc32(_SCHEMA.encode()) >> 1
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CANTOPEN)


class CatalogDamaged(Rebuilding):
    """The catalog is missing or damaged. The supervisor makes it again."""


class CatalogFile(Database):
    def __init__(self, path: Path) -> None:
        super().__init__(path, durable=False)
        self._damage: str | None = None
        self._inode: int | None = None

    @property
    def generation(self) -> str:
        return str(self.value("SELECT generation FROM meta"))

    def problem(self) -> str | None:
        """Say why the catalog has to be made again, if it does. This is cheap enough to ask every second."""
        try:
            inode = self.path.stat().st_ino
            if self._inode not in (None, inode):
                return "was replaced"
            self._inode = inode
            if self.value("PRAGMA user_version") != _VERSION:
                return "is from another version, or was emptied"
        except OSError:
            return "is missing"
        except CatalogDamaged:
            pass
        return self._damage

    def verify(self) -> None:
        """Read every page, to find damage that no query has met yet."""
        if self.value("PRAGMA quick_check(1)") != "ok":
            raise CatalogDamaged("The catalog is damaged.")

    def recreate(self) -> None:
        self.close()
        shutil.rmtree(self.path.parent, ignore_errors=True)
        self.path.parent.mkdir(parents=True, exist_ok=True)
        # Made under another name, so that no reader meets half a schema.
        draft = Database(self.path.with_suffix(".new"), durable=False)
        draft.create()
        with draft.connection() as connection:
            connection.executescript(f"BEGIN; {_SCHEMA}; PRAGMA user_version = {_VERSION}; COMMIT")
            connection.execute("INSERT INTO meta (generation) VALUES (?)", (uuid.uuid4().hex,))
        draft.close()
        draft.path.rename(self.path)
        self.close()
        self._damage = self._inode = None

    @contextmanager
    def connection(self) -> Iterator[sqlite3.Connection]:
        epoch = self._epoch
        try:
            with super().connection() as connection:
                yield connection
        except sqlite3.DatabaseError as error:
            if not _is_damage(error):
                raise
            if epoch == self._epoch:
                self._damage = f"is damaged ({error})"
            raise CatalogDamaged(
                "The list of your files is being made again. Try again in a moment."
            ) from error


def _is_damage(error: sqlite3.DatabaseError) -> bool:
    code = getattr(error, "sqlite_errorcode", 0)
    return (
        code & 0xFF in _DAMAGE
        # The second is what a file gives that goes while it is being opened.
        or code in (sqlite3.SQLITE_IOERR_SHORT_READ, sqlite3.SQLITE_IOERR_FSTAT)
        or str(error).startswith(("no such table", "Could not decode"))
    )
