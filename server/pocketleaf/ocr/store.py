"""The store keeps what OCR has read, by the digest of a file's content. It outlives the catalog.

Its queries take a `File`, so a caller reaches only the words of what it was allowed to open.
"""

import json
import shutil
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

from pocketleaf.content import hyphens
from pocketleaf.content.erased import Finder
from pocketleaf.content.file import File
from pocketleaf.content.page_words import PageWords
from pocketleaf.content.secrets import MASK
from pocketleaf.database import Database, Parameters

# The words of a file that is gone stay this long, as it may be in the trash or on its way to another source.
UNUSED_SECONDS = 24 * 3600

_SCHEMA = """
CREATE TABLE IF NOT EXISTS contents (
    digest TEXT PRIMARY KEY,
    size INTEGER NOT NULL,
    -- In which all of it has been read; empty until then.
    languages TEXT NOT NULL DEFAULT '',
    notice TEXT NOT NULL DEFAULT '',
    -- When a file was last known to have it.
    used REAL NOT NULL
);
CREATE INDEX IF NOT EXISTS contents_by_size ON contents (size);
CREATE TABLE IF NOT EXISTS pages (
    digest TEXT NOT NULL REFERENCES contents ON DELETE CASCADE,
    number INTEGER NOT NULL,
    languages TEXT NOT NULL,
    -- The fields of `PageWords`; NULL if the page could not be read.
    words TEXT,
    PRIMARY KEY (digest, number)
);
CREATE TABLE IF NOT EXISTS files (
    source TEXT NOT NULL,
    -- A digest of its path and its version.
    key TEXT NOT NULL,
    digest TEXT NOT NULL REFERENCES contents ON DELETE CASCADE,
    PRIMARY KEY (source, key)
) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS files_by_digest ON files (digest);
"""


class Content(NamedTuple):
    digest: str
    languages: str
    notice: str


def file_key(path: str, version: str, size: int) -> str:
    return sha256(repr((path, version, size)).encode()).hexdigest()[:32]


class OcrStore:
    """Until OCR has been on, and while the store is damaged, it reads as empty."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / "words.db"

    def create(self) -> None:
        self.remove_if_damaged()
        self._path.parent.mkdir(mode=0o700, exist_ok=True)
        self._path.touch(mode=0o600)
        with self._open() as database, database.writing() as connection:
            connection.executescript(_SCHEMA)

    def remove_if_damaged(self) -> None:
        if self._read("PRAGMA quick_check(1)") != [("ok",)]:
            self._remove()

    def with_words(self, file: File) -> File:
        """Return the file with what was read on its pages."""
        content = self._known(file)
        return replace(file, recognised=partial(self._page, content.digest)) if content else file

    def find(self, file: File) -> Content | None:
        """Return what is known of a file's content, also if that was read under another name."""
        is_worth_a_digest = self._read("SELECT 1 FROM contents WHERE size = ?", (file.size,))
        with suppress(sqlite3.DatabaseError):
            return self.add(file) if is_worth_a_digest else None
        return None

    def add(self, file: File) -> Content:
        # So soon after a change, the same version may stand for other bytes.
        if (known := self._known(file)) and not file.node.is_racy():
            return known
        digest = file.digest().hex()
        with self._open() as database, database.transaction() as connection:
            (row,) = connection.execute(
                """INSERT INTO contents (digest, size, used) VALUES (?, ?, ?)
                   ON CONFLICT DO UPDATE SET used = excluded.used RETURNING digest, languages, notice""",
                (digest, file.size, time.time()),
            )
            connection.execute("REPLACE INTO files VALUES (?, ?, ?)", (*_place(file), row["digest"]))
        return Content(*row)

    def pages_tried(self, content: Content, languages: str) -> dict[int, bool]:
        """Tell for each page that was tried in these languages whether it could be read."""
        sql = "SELECT number, words IS NOT NULL FROM pages WHERE digest = ? AND languages = ?"
        return dict(self._read(sql, (content.digest, languages)))

    def add_page(self, content: Content, number: int, languages: str, words: PageWords | None) -> None:
        row = (content.digest, number, languages, words and _dumps(words.masked()))
        self._write("REPLACE INTO pages VALUES (?, ?, ?, ?)", row)

    def finish(self, content: Content, languages: str, notice: str) -> None:
        sql = "UPDATE contents SET languages = ?, notice = ? WHERE digest = ?"
        self._write(sql, (languages, notice, content.digest))

    def keep_only(self, exists: Callable[[str, str], bool]) -> None:
        """Forget what no file has had for a while. `exists` takes a source's id and a `file_key`."""
        if not self._path.exists():
            return
        files = self._read("SELECT source, key FROM files")
        with self._open() as database, database.transaction() as connection:
            connection.execute(
                "UPDATE contents SET used = ? WHERE digest IN (SELECT digest FROM files)", (time.time(),)
            )
            gone = [file for file in files if not exists(*file)]
            connection.executemany("DELETE FROM files WHERE source = ? AND key = ?", gone)
            connection.execute("DELETE FROM contents WHERE used < ?", (time.time() - UNUSED_SECONDS,))

    def forget_source(self, source_id: str) -> None:
        """Forget at once all that no other source holds."""
        with self._removed_if_damaged():
            self._write(
                "DELETE FROM contents WHERE digest NOT IN (SELECT digest FROM files WHERE source != ?)",
                (source_id,),
            )
            self._write("DELETE FROM files WHERE source = ?", (source_id,))

    def blank(self, finder: Finder) -> None:
        """Mask erased words, and leave no trace of them in the file."""
        with self._removed_if_damaged(), self._open() as database:
            with database.transaction() as connection:
                connection.create_function("blanked", 1, partial(_blanked, finder))
                connection.execute("UPDATE pages SET words = blanked(words) WHERE words != blanked(words)")
            database.compact()

    def forget_masked(self) -> None:
        """Have the pages that hold a mask read again."""
        with self._removed_if_damaged():
            masked = "FROM pages WHERE instr(words, ?)"
            self._write(
                f"UPDATE contents SET languages = '' WHERE digest IN (SELECT digest {masked})", (MASK,)
            )
            self._write(f"UPDATE pages SET languages = '' WHERE rowid IN (SELECT rowid {masked})", (MASK,))

    def _known(self, file: File) -> Content | None:
        sql = """SELECT digest, languages, notice FROM files JOIN contents USING (digest)
                 WHERE source = ? AND key = ?"""
        return next((Content(*row) for row in self._read(sql, _place(file))), None)

    def _page(self, digest: str, number: int) -> PageWords:
        found = self._read(
            "SELECT words FROM pages WHERE digest = ? AND number = ? AND words IS NOT NULL", (digest, number)
        )
        return _loads(found[0][0]) if found else PageWords()

    def _read(self, sql: str, parameters: Parameters = ()) -> list[tuple[Any, ...]]:
        if self._path.exists():
            with suppress(sqlite3.DatabaseError), self._open() as database:
                return list(map(tuple, database.query(sql, parameters)))
        return []

    def _write(self, sql: str, parameters: Parameters) -> None:
        with self._open() as database:
            database.execute(sql, parameters)

    def _open(self) -> closing[Database]:
        # Without a write-ahead log and without a lasting connection, so the file can be deleted at any time.
        return closing(Database(self._path, durable=True))

    @contextmanager
    def _removed_if_damaged(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError:
            self._remove()

    def _remove(self) -> None:
        shutil.rmtree(self._path.parent, ignore_errors=True)


def _place(file: File) -> tuple[str, str]:
    return file.location.source.id, file_key(file.location.path, file.node.version, file.size)


def _dumps(words: PageWords) -> str:
    return json.dumps([words.pieces, words.boxes], ensure_ascii=False, separators=(",", ":"))


def _loads(stored: str) -> PageWords:
    pieces, boxes = json.loads(stored)
    return PageWords(tuple(pieces), tuple(map(tuple, boxes)))


def _blanked(finder: Finder, stored: str | None) -> str | None:
    if stored is None:
        return None
    words = _loads(stored)
    return _dumps(
        words.without([span for text in hyphens.readings(words.text) for span in finder.spans(text)])
    )
