"""The tracked entries, read and written within one transaction."""

import json
import re
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from urllib.parse import unquote

from pocketleaf.content.revisions.changes import TextChange
from pocketleaf.content.revisions.summary import DiffSummary
from pocketleaf.database import marks
from pocketleaf.model import Location, SourceSet, Verdict, entry_id
from pocketleaf.serialization import dumps, loads
from pocketleaf.state.review.tracked import Tracked, loaded, stored_entry

_LINK = re.compile(r"\]\(<?([^()<>]+\.md)>?\)")
# A store may have more entries than a query may have parameters.
_AMONG_IDS = "id IN (SELECT value FROM json_each(?))"


class Ledger:
    def __init__(self, connection: sqlite3.Connection, sources: SourceSet) -> None:
        self._sources = sources
        self._connection = connection

    def get(self, ids: Sequence[str]) -> dict[str, Tracked]:
        return {each.id: each for each in self._select(_AMONG_IDS, [json.dumps(ids)])}

    def ids_in(self, file: Location) -> set[str]:
        """Of the entries that are present."""
        sql = "SELECT id FROM tracked WHERE source = ? AND path = ? AND present"
        return {row[0] for row in self._connection.execute(sql, (file.source, file.path))}

    def within(self, place: Location) -> list[Tracked]:
        return self._select(*within(place))

    def is_settled(self, file: Location) -> bool:
        """Whether the file has entries under review, and none of their changes waits."""
        sql = """SELECT count(*) AND NOT count(changes.id) FROM tracked
                 LEFT JOIN changes ON changes.entry = tracked.id WHERE source = ? AND path = ?"""
        return bool(self._connection.execute(sql, (file.source, file.path)).fetchone()[0])

    def verdicts(
        self, ids: Sequence[str]
    ) -> Iterator[tuple[str, str, Verdict, float | None, bool, str, int]]:
        """Id, source, verdict, its time, whether it is amended, its digest, and how many changes wait."""
        found = self._connection.execute(
            f"""SELECT id, source, json_extract(review, '$.verdict'), json_extract(review, '$.decided'),
                       json_array_length(review, '$.amendments') > 0, digest,
                       (SELECT count(*) FROM changes WHERE changes.entry = tracked.id)
                FROM tracked WHERE {_AMONG_IDS}""",
            [json.dumps(ids)],
        )
        return (
            (row[0], row[1], Verdict(row[2]), row[3], bool(row[4]), row[5], row[6])
            for row in found
            if self._sources.with_id(row[1])
        )

    def glimpses(self, ids: Sequence[str]) -> dict[str, DiffSummary | None]:
        sql = f"SELECT id, glimpse FROM tracked WHERE {_AMONG_IDS}"
        found = self._connection.execute(sql, [json.dumps(ids)])
        return {row[0]: loads(DiffSummary, row[1]) if row[1] else None for row in found}

    def amended(self, limit: int) -> list[Tracked]:
        """The entries that read differently here than in their source, the last decided first."""
        return self._select(
            f"""source IN ({marks(self._sources)}) AND present
                AND (json_extract(review, '$.forgotten') OR json_array_length(review, '$.amendments'))
                ORDER BY json_extract(review, '$.decided') DESC LIMIT ?""",
            (*self._sources, limit),
        )

    def waiting_whole(self, source: str, limit: int, *, present: bool) -> list[Tracked]:
        """The newest entries that came, or that went."""
        waits = "id IN (SELECT entry FROM changes WHERE whole) AND +source = ? AND +present = ?"
        return self._select(f"{waits} ORDER BY changed DESC LIMIT ?", (source, present, limit))

    def put(self, tracked: Tracked) -> None:
        if not tracked.changes and tracked.review.accepted is not None and tracked.present:
            tracked = tracked.settled()
        entry = tracked.entry
        self._connection.execute("DELETE FROM tracked WHERE id = ?", (tracked.id,))
        self._connection.execute(
            "INSERT INTO tracked VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (tracked.id, self._sources.named(entry.location.source), entry.location.path, entry.kind,
             tracked.present, entry.changed, stored_entry(entry), dumps(tracked.review),
             tracked.glimpse and dumps(tracked.glimpse), tracked.digest),
        )  # fmt: skip
        self._connection.executemany(
            "INSERT INTO changes VALUES (?, ?, ?, ?, ?)",
            [
                (change_id(tracked, change), tracked.id, position, change.whole, topic_of(tracked, change))
                for position, change in enumerate(tracked.changes)
            ],
        )

    def refresh(self) -> None:
        """Work out the digest and the waiting changes of entries whose digest a migration left empty."""
        for tracked in self._select("digest IS NULL AND id IN (SELECT entry FROM changes)", ()):
            self.put(tracked)
        digests = [(each.digest, each.id) for each in self._select("digest IS NULL", ())]
        self._connection.executemany("UPDATE tracked SET digest = ? WHERE id = ?", digests)

    def drop(self, ids: Iterable[str]) -> None:
        self._connection.executemany("DELETE FROM tracked WHERE id = ?", [(each,) for each in ids])

    def unqueue(self, file: Location) -> None:
        """Until its entries are next put."""
        sql = "DELETE FROM changes WHERE entry IN (SELECT id FROM tracked WHERE source = ? AND path = ?)"
        self._connection.execute(sql, (file.source, file.path))

    def drop_gone(self, before: float) -> None:
        """Entries that went before this time, and on which nothing depends any more."""
        self._connection.execute(
            """DELETE FROM tracked INDEXED BY tracked_gone WHERE NOT present AND changed < ?
               AND NOT json_extract(review, '$.known')
               AND json_extract(review, '$.verdict') != 'forgotten'""",
            (before,),
        )

    def move(self, moved: Iterable[Tracked], old: Location, new: Location) -> None:
        for tracked in moved:
            location = Location(new.source, new.path + tracked.entry.location.path[len(old.path) :])
            self.drop([tracked.id])
            self.put(replace(tracked, entry=replace(tracked.entry, location=location)))

    def _select(self, condition: str, values: Sequence[object]) -> list[Tracked]:
        rows = self._connection.execute(f"SELECT * FROM tracked WHERE {condition}", values)
        return [loaded(row, source) for row in rows if (source := self._sources.with_id(row["source"]))]


def within(place: Location) -> tuple[str, tuple[str, ...]]:
    """The condition for a file, or for all that lies in a folder."""
    if not place.path:
        return "source = ?", (place.source,)
    # "0" is the character after "/".
    condition = "source = ? AND path >= ? AND path < ? AND (path = ? OR path >= ?)"
    return condition, (place.source, place.path, f"{place.path}0", place.path, f"{place.path}/")


def change_id(tracked: Tracked, change: TextChange) -> str:
    return f"{tracked.id}-{change.digest}"


def topic_of(tracked: Tracked, change: TextChange) -> str | None:
    """The entry that a changed line of an index stands for."""
    if change.whole or tracked.entry.facts.type != "index":
        return None
    topic = pointed_at(tracked.entry.location, change.edits[-1].statement.text)
    return entry_id(topic) if topic else None


def pointed_at(index: Location, line: str) -> Location | None:
    targets = set(_LINK.findall(line))
    return index.resolve(unquote(targets.pop())) if len(targets) == 1 else None
