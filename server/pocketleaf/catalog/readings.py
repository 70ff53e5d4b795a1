"""This module tracks which files wait to be read, and stores what reading them gave."""

import json
import sqlite3
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from hashlib import blake2b
from itertools import takewhile
from typing import Any

from pocketleaf.catalog import cues, links, photos, rows
from pocketleaf.catalog.blanking import entry_without_erased
from pocketleaf.catalog.tree import FILE_STATE, FileState, file_state
from pocketleaf.content.blanking import without_erased
from pocketleaf.content.secrets import find_secrets, mask, masked_passage
from pocketleaf.content.text import one_line
from pocketleaf.database import Table, marks
from pocketleaf.facts import Facts
from pocketleaf.model import Entry, Location, SourceName, entry_id

# Snippets are taken from so many of a text's first characters.
_SNIPPET_SOURCE = 4000


@dataclass(frozen=True)
class ReadResult:
    format: str | None
    # The keys of all the file's entries; None if the earlier ones stay.
    keys: Collection[str] | None = None
    notices: Sequence[str] = ()
    bookmark: Mapping[str, Any] | None = None
    # The cause may pass without the file changing, as a missing permission may.
    retry: bool = False
    # The person has forgotten what the file holds, so its name does not stand in for that.
    withheld: bool = False
    # Some of the file is not searched.
    cut: bool = False
    # As the column `ocr` of schema.sql.
    ocr: str | None = None
    # Of the file's bytes, if the same bytes would give the same entry again.
    digest: str | None = None


@dataclass(frozen=True)
class Reading:
    """A Reading is some of a file's entries. With an outcome, they are the last ones."""

    file: FileState
    entries: Sequence[Entry] = ()
    outcome: ReadResult | None = None
    # The file has the bytes that were last read, so that only its time is new.
    is_same: bool = False


class Readings(Table):
    def unread(self, source: SourceName, limit: int, *, large: bool = False) -> list[FileState]:
        """Return the files that wait to be read, either those under 2 MB or the others, newest first."""
        found = self._database.query(
            f"""SELECT {FILE_STATE} FROM nodes INDEXED BY nodes_unread
                WHERE source = ? AND unread AND (size >= 2097152) = ? ORDER BY modified DESC LIMIT ?""",
            (source, large, limit),
        )
        return [file_state(source, row) for row in found]

    def withdraw(self, file: FileState, ids: Sequence[str]) -> None:
        self._database.execute(
            f"DELETE FROM entries WHERE node = ? AND id IN ({marks(ids)})", (file.id, *ids)
        )

    def add(self, *readings: Reading) -> None:
        # Worked out before the database is locked, as other processes wait for it.
        prepared = [[_Prepared(each.file, entry) for entry in each.entries] for each in readings]
        with self._database.transaction() as connection:
            for reading, entries in zip(readings, prepared, strict=True):
                file = reading.file
                if not connection.execute("SELECT 1 FROM nodes WHERE id = ?", (file.id,)).fetchone():
                    continue  # Deleted while it was read.
                for entry in entries:
                    _store(connection, file, entry)
                if reading.outcome:
                    _finish(connection, file, reading.outcome)
                elif reading.is_same:
                    _finish_same(connection, file)

    def update_cues(self, entry: Entry) -> None:
        with self._database.transaction() as connection:
            cues.update(connection, entry)

    def read_again(self, location: Location) -> None:
        self._mark("source = ? AND folder = ? AND name = ?", rows.place(location))

    def read_folder_again(self, folder: Location) -> None:
        below = "(?2 = '' OR substr(folder || '/', 1, length(?2) + 1) = ?2 || '/')"
        self._mark(f"source = ?1 AND {below}", (folder.source, folder.path), whole=True)

    def read_noticed_again(self, folder: Location, file_format: str) -> None:
        """Queue the files of one format in a folder that have a notice."""
        self._mark(
            "source = ? AND folder = ? AND format = ? AND notices != '[]'",
            (folder.source, folder.path, file_format),
        )

    def retry_failed(self, source: str) -> None:
        self._mark("source = ? AND retry", (source,))

    def use_formats(self, versions: Mapping[str, int]) -> None:
        """Queue the files that a change to the formats may affect. `versions` is in the formats' order."""
        stored = json.loads(self._database.value("SELECT formats FROM meta"))
        if list(stored.items()) == list(versions.items()):
            return
        for name, version in stored.items():
            if versions.get(name) != version:
                self._mark("format = ?", (name,), whole=True)
            elif unasked := dict(_ahead_of(name, versions) - _ahead_of(name, stored)):
                self._database.execute(
                    """UPDATE nodes SET unread = max(unread, 1), formats_to_ask = formats_to_ask || ' ' || ?,
                                        read_digest = NULL
                       WHERE format = ? AND NOT ignored AND (NOT unread OR formats_to_ask != '')""",
                    (" ".join(unasked), name),
                )
        # No format could read these, and any change may be the mend.
        self._mark("format IS NULL AND NOT unread", ())
        self._database.execute("UPDATE meta SET formats = ?", (json.dumps(versions),))

    def keep_last_reading(self, file: FileState) -> None:
        """Take a file off the queue that none of its `formats_to_ask` recognised, unless it has changed."""
        self._database.execute(
            "UPDATE nodes SET unread = iif(unread = ?, 0, unread), formats_to_ask = '' WHERE id = ?",
            (file.unread, file.id),
        )

    def _mark(self, condition: str, parameters: Sequence[str], *, whole: bool = False) -> None:
        self._database.execute(
            f"""UPDATE nodes SET unread = unread + 1, read_digest = NULL,
                                 bookmark = {"NULL" if whole else "bookmark"}
                WHERE {condition} AND type = 'file' AND NOT ignored""",
            parameters,
        )


def _ahead_of(name: str, versions: Mapping[str, int]) -> set[tuple[str, int]]:
    return set(takewhile(lambda each: each[0] != name, versions.items()))


class _Prepared:
    """This is an entry with the digest of its content, and with what lists show of it masked."""

    def __init__(self, file: FileState, found: Entry) -> None:
        self.entry = entry = entry_without_erased(found)
        # An entry without a date of its own has the file's, which also moves with every edit to a neighbour.
        own_time = None if entry.time == file.node.time else entry.time.isoformat()
        content = (
            entry.title,
            entry.kind,
            own_time,
            entry.snippet,
            entry.tags,
            rows.facts_json(_without_place_and_cues(entry.facts)),
            entry.links,
            entry.names,
            entry.weight,
            entry.keywords,
        )
        self.digest = blake2b(f"{content!r}{entry.full_text}".encode(), digest_size=12).hexdigest()
        # Most entries of a file that was read before turn out to be unchanged, and need no masking.
        self.masked = None if file.format else _with_masked_row(entry)


def _store(connection: sqlite3.Connection, file: FileState, prepared: _Prepared) -> None:
    entry, digest = prepared.entry, prepared.digest
    before = connection.execute("SELECT digest FROM entries WHERE id = ?", (entry.id,)).fetchone()
    if before and before["digest"] == digest:
        # An entry that was only pushed along by its neighbours has not changed.
        if not entry.key:
            _set_times(connection, entry.id, entry.time, file.changed)
        cues.update(connection, entry)
        connection.execute(
            "UPDATE entries SET facts = ?1 WHERE id = ?2 AND facts != ?1",
            (rows.facts_json(entry.facts), entry.id),
        )
        return
    entry = prepared.masked or _with_masked_row(entry)
    if (file.format or file.arrived or not entry.key) and entry.changed != file.changed:
        entry = replace(entry, changed=file.changed)
    rows.put_entry(connection, file.id, entry, digest)
    if not entry.key:
        photos.note_reading(connection, file.id, file.node, entry)
    connection.execute(
        "REPLACE INTO texts VALUES (?, ?, ?)", (entry.id, entry.text, json.dumps(entry.prose_fields))
    )
    links.put(connection, entry, is_new=not (before and before["digest"]))
    cues.put(connection, entry)
    connection.execute("REPLACE INTO index_queue (entry, priority) VALUES (?, ?)", (entry.id, entry.changed))


def _without_place_and_cues(facts: Facts) -> Facts:
    has_any = facts.position or facts.when or facts.before
    return replace(facts, position=None, when=(), before=()) if has_any else facts


def _set_times(connection: sqlite3.Connection, entry: str, own: datetime, changed: float) -> None:
    """Move an unchanged entry in time, which spares the index its words."""
    times = rows.times(own, changed)
    connection.execute(
        """REPLACE INTO index_queue (entry, priority, only_time)
           SELECT id, ?3, coalesce((SELECT only_time FROM index_queue WHERE entry = ?1), TRUE)
           FROM entries WHERE id = ?1 AND time != ?2""",
        (entry, times[0], times[2]),
    )
    connection.execute(
        """UPDATE entries SET (time, moment, changed) = (?1, ?2, ?3)
           WHERE id = ?4 AND (time, changed) != (?1, ?3)""",
        (*times, entry),
    )


def _with_masked_row(entry: Entry) -> Entry:
    """Mask what lists show of an entry. A snippet may hold a piece of a secret, which only the text tells."""
    text, opening = entry.text, entry.text[:_SNIPPET_SOURCE]
    if not find_secrets(f"{entry.title}\n\n{entry.snippet}\n\n{opening if entry.snippet else ''}"):
        return entry
    snippet = mask(entry.snippet)
    for secret in find_secrets(opening) if snippet else ():
        if any(word[:6] in snippet for word in opening[secret.start : secret.end].split()):
            snippet = one_line(masked_passage(text, 0, _SNIPPET_SOURCE))
    return replace(entry, title=mask(entry.title), snippet=snippet)


def _finish(connection: sqlite3.Connection, file: FileState, outcome: ReadResult) -> None:
    if outcome.keys is not None:
        stored = connection.execute("SELECT id, key FROM entries WHERE node = ?", (file.id,)).fetchall()
        gone = [(each,) for each, key in stored if key not in outcome.keys]
        connection.executemany("DELETE FROM entries WHERE id = ?", gone)
    read = connection.execute("SELECT 1 FROM entries WHERE node = ? AND digest != ''", (file.id,)).fetchone()
    if not (read or outcome.withheld):
        # A file with nothing to read in it is still found by its name.
        _store(connection, file, _Prepared(file, rows.name_only(file.location, file.node)))
    connection.execute(
        """UPDATE nodes SET unread = iif(unread = ?1, 0, unread), read_digest = iif(unread = ?1, ?2, NULL),
                            read_modified = ?, formats_to_ask = '',
                            format = ?, notices = ?, bookmark = ?, retry = ?, cut = ?, ocr = ?
           WHERE id = ?""",
        (
            file.unread,
            outcome.digest,
            file.node.modified,
            outcome.format,
            without_erased(json.dumps(outcome.notices)),
            without_erased(json.dumps(outcome.bookmark)),
            outcome.retry,
            outcome.cut,
            outcome.ocr,
            file.id,
        ),
    )


def _finish_same(connection: sqlite3.Connection, file: FileState) -> None:
    entry = entry_id(file.location)
    row = connection.execute(
        "SELECT time, read_modified FROM entries JOIN nodes ON nodes.id = node WHERE entries.id = ?", (entry,)
    ).fetchone()
    if row:
        own, files = (
            datetime.fromisoformat(row["time"]),
            replace(file.node, modified=row["read_modified"]).time,
        )
        _set_times(connection, entry, file.node.time if own == files else own, file.changed)
    connection.execute(
        "UPDATE nodes SET unread = iif(unread = ?, 0, unread), read_modified = ? WHERE id = ?",
        (file.unread, file.node.modified, file.id),
    )
