"""These tables hold the versions of files. Equal contents are stored once."""

import json
import sqlite3
import time
import zlib
from collections.abc import Iterable
from dataclasses import dataclass
from hashlib import blake2b

from pocketleaf.content import erased
from pocketleaf.content.blanking import blank_bytes
from pocketleaf.content.revisions.summary import DiffSummary
from pocketleaf.memory.review.tables.entries import within
from pocketleaf.model import Location, SourceName, SourceSet
from pocketleaf.serialization import dumps, loads

MAX_PER_FILE = 100

# Well below the budget, as the search for files to drop is too slow to run at every save.
_PRUNED_TO = 0.9
# Above this size, compressing well would take most of the time of a decision.
_LARGE = 256 * 1024
_SIZE = "length(compressed)"
_SPARE = """id NOT IN (SELECT reviewed FROM versioned_files WHERE reviewed IS NOT NULL)
            AND NOT EXISTS (SELECT 1 FROM undo_contents WHERE undo_contents.content = versions.content)"""
_OLDER = """content IS NOT NULL AND EXISTS (SELECT 1 FROM versions AS later WHERE later.file = versions.file
                                            AND later.id > versions.id AND later.content IS NOT NULL)"""


@dataclass(frozen=True)
class VersionedFile:
    id: int
    present: bool
    written: float
    reviewed: int | None

    def written_since(self, moment: float) -> bool:
        # A clock that was set back must not hide the file's changes until it has caught up.
        return moment < self.written <= time.time()


@dataclass(frozen=True)
class Version:
    id: int
    # The digest of its bytes; None where the file was deleted.
    content: str | None
    time: float
    author: str | None
    diff_summary: DiffSummary | None


def digest_of(data: bytes) -> str:
    return blake2b(data, digest_size=16).hexdigest()


def compress(data: bytes) -> bytes:
    return zlib.compress(data, zlib.Z_BEST_SPEED if len(data) > _LARGE else zlib.Z_DEFAULT_COMPRESSION)


class VersionTable:
    def __init__(self, connection: sqlite3.Connection, sources: SourceSet) -> None:
        self._sources = sources
        self._run = connection.execute

    def file(self, location: Location) -> VersionedFile | None:
        sql = "SELECT id, present, written, reviewed FROM versioned_files WHERE source = ? AND path = ?"
        row = self._run(sql, (self._sources.named(location.source), location.path)).fetchone()
        return VersionedFile(row[0], bool(row[1]), row[2], row[3]) if row else None

    def follow(self, location: Location, *, present: bool, by_person: bool = False) -> int:
        row = self._run(
            """INSERT INTO versioned_files (source, path, present, written) VALUES (?, ?, ?, ?)
               ON CONFLICT DO UPDATE SET present = excluded.present, written = max(written, excluded.written)
               RETURNING id""",
            (self._sources.named(location.source), location.path, present, time.time() if by_person else 0),
        ).fetchone()
        return int(row[0])

    def outdate_readings(self, location: Location) -> None:
        """Make the readings of a file that have begun by now count for nothing."""
        sql = "UPDATE versioned_files SET written = ? WHERE source = ? AND path = ?"
        self._run(sql, (time.time(), self._sources.named(location.source), location.path))

    def paths_under(self, place: Location) -> set[str]:
        condition, values = within(place)
        sql = f"SELECT path FROM versioned_files WHERE {condition} AND present"
        return {row[0] for row in self._run(sql, values)}

    def among(self, source: SourceName, paths: Iterable[str]) -> list[str]:
        """Return those of the paths that have a history, in their order."""
        sql = """SELECT value FROM json_each(?)
                 CROSS JOIN versioned_files ON source = ? AND versioned_files.path = value"""
        return [row[0] for row in self._run(sql, (json.dumps(list(paths)), self._sources.named(source)))]

    def deleted(self, source: SourceName, limit: int) -> list[tuple[Location, float]]:
        """Return the files that are gone and can be restored, with when that was noticed."""
        found = self._run(
            """SELECT path, max(time) FROM versioned_files JOIN versions ON file = versioned_files.id
               WHERE source = ? AND NOT present GROUP BY file
               HAVING count(content) ORDER BY 2 DESC LIMIT ?""",
            (self._sources.named(source), limit),
        )
        return [(Location(source, path), when) for path, when in found]

    def of(self, file: int, limit: int = -1) -> list[Version]:
        """Return a file's versions, newest first."""
        sql = """SELECT id, content, time, author, diff_summary FROM versions
                 WHERE file = ? ORDER BY id DESC LIMIT ?"""
        return [
            Version(row[0], row[1], row[2], row[3], loads(DiffSummary, row[4]) if row[4] else None)
            for row in self._run(sql, (file, limit))
        ]

    def count(self, file: int) -> int:
        return int(self._run("SELECT count(content) FROM versions WHERE file = ?", (file,)).fetchone()[0])

    def latest(self, file: int) -> Version | None:
        return next(iter(self.of(file, 1)), None)

    def content(self, digest: str) -> bytes | None:
        row = self._run("SELECT compressed FROM contents WHERE digest = ?", (digest,)).fetchone()
        return zlib.decompress(row[0]) if row else None

    def store(self, data: bytes) -> str:
        """Keep bytes under their digest, without any erased words."""
        digest = digest_of(data)
        if not self._run("SELECT 1 FROM contents WHERE digest = ?", (digest,)).fetchone():
            kept = compress(blank_bytes(data, erased.finder()))
            self._run("INSERT INTO contents VALUES (?, ?, ?)", (digest, len(data), kept))
        return digest

    def add(
        self, file: int, data: bytes | None, when: float, author: str | None, diff_summary: DiffSummary | None
    ) -> None:
        self._run(
            "INSERT INTO versions VALUES (NULL, ?, ?, ?, ?, ?)",
            (
                file,
                None if data is None else self.store(data),
                when,
                author,
                diff_summary and dumps(diff_summary),
            ),
        )
        if (excess := self.count(file) - MAX_PER_FILE) > 0:
            self._thin_out(file, excess)

    def credit(self, version: Version, author: str) -> None:
        self._run("UPDATE versions SET author = ? WHERE id = ?", (author, version.id))

    def mark_reviewed(self, location: Location) -> None:
        self._run(
            """UPDATE versioned_files SET reviewed = coalesce(
                   (SELECT max(id) FROM versions WHERE file = versioned_files.id AND content IS NOT NULL),
                   reviewed)
               WHERE source = ? AND path = ?""",
            (location.source, location.path),
        )

    def move(self, paths: Iterable[str], old: Location, new: Location) -> None:
        """Move files' histories to their new names, after that of any earlier file of the name."""
        for path in paths:
            moved = self.file(Location(old.source, path))
            target = Location(new.source, new.path + path[len(old.path) :])
            if moved and not moved.present:
                # Its deletion was recorded meanwhile, as in a move to another source.
                self.join(Location(old.source, path), target)
                self.follow(target, present=True, by_person=True)
            elif moved and (earlier := self.file(target)):
                self._run("UPDATE versions SET file = ? WHERE file = ?", (moved.id, earlier.id))
                self._run("DELETE FROM versioned_files WHERE id = ?", (earlier.id,))
            self._run(
                """UPDATE versioned_files SET source = ?, path = ?, present = TRUE, written = ?
                   WHERE source = ? AND path = ?""",
                (target.source, target.path, time.time(), old.source, path),
            )

    def join(self, old: Location, new: Location) -> None:
        """Give a file that turns out to have been moved the history of its old name, without the deletion."""
        before, after = self.file(old), self.file(new)
        if not before or before.present:
            return
        history = self.of(before.id, 2)
        if history and not history[0].content:
            self._remove("id = ?", (history.pop(0).id,))
        if after:
            if history and (first := self.of(after.id)[-1:]) and first[0].content == history[0].content:
                self._remove("id = ?", (first[0].id,))
            self._run("UPDATE versions SET file = ? WHERE file = ?", (before.id, after.id))
            self._run("DELETE FROM versioned_files WHERE id = ?", (after.id,))
        # Until the file has been read at its new place, it is not taken for the one that was reviewed.
        self._run(
            "UPDATE versioned_files SET source = ?, path = ?, present = ? WHERE id = ?",
            (new.source, new.path, bool(after and after.present), before.id),
        )

    def bytes_used(self) -> int:
        return int(self._run("SELECT bytes FROM contents_size").fetchone()[0])

    def prune(self, budget: int) -> None:
        """Fit the budget, at the cost of earlier versions or of files' last ones, whichever take more."""
        while self.bytes_used() > budget:
            # Squared, so that a few large versions go before many small ones.
            histories = self._run(
                f"""SELECT file, count(*), sum({_SIZE}) FROM versions JOIN contents ON digest = content
                    WHERE {_OLDER} AND {_SPARE} GROUP BY file ORDER BY total({_SIZE} * {_SIZE}) DESC"""
            ).fetchall()
            last = self._run(
                f"""SELECT id, {_SIZE} FROM versions JOIN contents ON digest = content
                    WHERE {_SPARE} AND file NOT IN (SELECT file FROM versions WHERE {_OLDER} AND {_SPARE})
                    ORDER BY {_SIZE} * ((SELECT max(id) FROM versions) - id + 1) DESC"""
            ).fetchall()
            if sum(row[1] for row in last) > sum(row[2] for row in histories):
                for version, _ in last:
                    if self.bytes_used() <= budget * _PRUNED_TO:
                        break
                    self._remove("id = ?", (version,))
            elif histories:
                self._thin_out(histories[0][0], histories[0][1] // 4 + 1)
            else:
                break

    def release(self, digests: Iterable[str]) -> None:
        """Delete those of the contents that nothing needs any more."""
        for digest in set(digests):
            self._run(
                """DELETE FROM contents WHERE digest = ?1
                   AND NOT EXISTS (SELECT 1 FROM versions WHERE content = ?1)
                   AND NOT EXISTS (SELECT 1 FROM undo_contents WHERE content = ?1)""",
                (digest,),
            )

    def _thin_out(self, file: int, count: int) -> None:
        """Drop the versions closest in time to their neighbours, so that the rest span the same time."""
        closest = f"""
            SELECT id FROM versions JOIN (
                SELECT id, lead(time) OVER by_id - lag(time) OVER by_id AS gap
                FROM versions WHERE file = ? WINDOW by_id AS (ORDER BY id)
            ) USING (id) WHERE {_OLDER} AND {_SPARE} ORDER BY gap NULLS LAST, id LIMIT 1"""
        for _ in range(count):
            self._remove(f"id IN ({closest})", (file,))

    def _remove(self, condition: str, values: tuple[int, ...]) -> None:
        removed = self._run(f"DELETE FROM versions WHERE {condition} RETURNING content", values).fetchall()
        self.release(row[0] for row in removed)
