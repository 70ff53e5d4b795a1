"""This table holds each tracked entry as its source last had it, with the person's side of it."""

import json
import re
import sqlite3
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any
from urllib.parse import unquote

from pocketleaf.content.revisions.changes import ChangeType, TextChange
from pocketleaf.content.revisions.summary import DiffSummary
from pocketleaf.database import marks
from pocketleaf.formats.reading.projects import same_project
from pocketleaf.memory.review.states import ReviewEvent, ReviewStatus, next_state
from pocketleaf.memory.review.tracked import Review, TrackedEntry
from pocketleaf.model import Entry, Kind, Location, SourceName, SourceSet, Verdict, entry_id
from pocketleaf.serialization import dumps, from_json, loads, to_json

_LINK = re.compile(r"\]\(<?([^()<>]+\.md)>?\)")
# A store may have more entries than a query may have parameters.
_WITH_IDS = "id IN (SELECT value FROM json_each(?))"
# Each of these two has an index.
_SAME_TEXT = """substr(json_extract(entry, '$.text'), -64) = substr(?3, -64)
                AND json_extract(entry, '$.text') = ?3"""
_AMENDED = """(json_extract(review, '$.forgotten') OR json_type(review, '$.wanted') IS NOT NULL
               OR json_array_length(review, '$.withheld'))"""
_FOLDER_OF = "rtrim({0}, replace({0}, '/', ''))"
_OURS, _THEIRS = _FOLDER_OF.format("path"), _FOLDER_OF.format("?3")
_SAME_FOLDER_OR_NAME = (
    f"({_OURS} = {_THEIRS} OR substr(path, length({_OURS}) + 1) = substr(?3, length({_THEIRS}) + 1))"
)
_RULE_TYPES = ("feedback", "user", "preference", "procedural")
_STATUS_TYPES = ("project", "active", "progress", "episodic", "index")


class EntryTable:
    def __init__(self, connection: sqlite3.Connection, sources: SourceSet) -> None:
        self._sources = sources
        self._connection = connection

    def get(self, ids: Sequence[str]) -> dict[str, TrackedEntry]:
        return {each.id: each for each in self._select(_WITH_IDS, [json.dumps(ids)])}

    def ids_in(self, file: Location) -> set[str]:
        """Return the ids of the entries that are present in a file."""
        sql = "SELECT id FROM tracked WHERE source = ? AND path = ? AND present"
        return {row[0] for row in self._connection.execute(sql, (file.source, file.path))}

    def within(self, place: Location, texts: Collection[str] = ()) -> list[TrackedEntry]:
        """Return the entries in a file or a folder, or only those in a file that have one of these texts."""
        if not texts:
            return self._select(*within(place))
        condition = f"source = ?2 AND {_SAME_TEXT} AND +path = ?1"
        return [
            each for text in set(texts) for each in self._select(condition, (place.path, place.source, text))
        ]

    def is_fully_reviewed(self, file: Location) -> bool:
        """Tell whether the file has tracked entries, and none of their changes waits."""
        sql = """SELECT EXISTS (SELECT 1 FROM tracked WHERE source = ?1 AND path = ?2) AND NOT EXISTS (
                     SELECT 1 FROM changes CROSS JOIN tracked ON tracked.id = changes.entry
                     WHERE source = ?1 AND path = ?2)"""
        return bool(self._connection.execute(sql, (file.source, file.path)).fetchone()[0])

    def statuses(self, ids: Sequence[str]) -> dict[str, ReviewStatus]:
        """Return the status of those that are tracked, without reading their text."""
        found = self._connection.execute(
            f"""SELECT id, source, json_extract(review, '$.verdict'), json_extract(review, '$.decided'),
                       {_AMENDED}, digest, json_extract(review, '$.seen'),
                       (SELECT count(*) FROM changes WHERE changes.entry = tracked.id)
                FROM tracked WHERE {_WITH_IDS}""",
            [json.dumps(ids)],
        )
        return {
            entry: ReviewStatus(
                next_state(Verdict(state), ReviewEvent.CHANGE_WAITS) if waiting else Verdict(state),
                waiting,
                decided,
                bool(amended),
                digest,
                None if seen is None else frozenset(json.loads(seen)),
            )
            for entry, source, state, decided, amended, digest, seen, waiting in found
            if self._sources.with_id(source)
        }

    def diff_summaries(self, ids: Sequence[str]) -> dict[str, DiffSummary | None]:
        sql = f"SELECT id, diff_summary, source FROM tracked WHERE {_WITH_IDS}"
        found = self._connection.execute(sql, [json.dumps(ids)])
        return {
            row[0]: loads(DiffSummary, row[1]) if row[1] else None
            for row in found
            if self._sources.with_id(row[2])
        }

    def never_edited(self, ids: Sequence[str]) -> set[str]:
        """Return those that have no change within them, either waiting or summed up."""
        found = self._connection.execute(
            f"""SELECT id, source FROM tracked WHERE {_WITH_IDS} AND diff_summary IS NULL
                AND NOT EXISTS (SELECT 1 FROM changes WHERE changes.entry = tracked.id AND NOT whole)""",
            [json.dumps(ids)],
        )
        return {entry for entry, source in found if self._sources.with_id(source)}

    def amended(self, limit: int) -> list[TrackedEntry]:
        """Return the entries that read differently here than in their source, the last decided first."""
        return self._select(
            f"""source IN ({marks(self._sources)}) AND present AND {_AMENDED}
                ORDER BY json_extract(review, '$.decided') DESC LIMIT ?""",
            (*self._sources, limit),
        )

    def passed(self, limit: int) -> list[TrackedEntry]:
        """Return the entries whose changes last passed without review."""
        return self._select(
            f"""source IN ({marks(self._sources)}) AND json_extract(review, '$.passed')
                ORDER BY json_extract(review, '$.passed') DESC LIMIT ?""",
            (*self._sources, limit),
        )

    def rejected(self, entry: Entry, phrases: Collection[str]) -> set[str]:
        """Return those of the phrases that were rejected in the entry's source, but for other projects'."""
        ours = entry.facts
        return {
            phrase
            for other in self.rejecting(phrases)
            if other.entry.location.source == entry.location.source
            and (not (ours.project and other.entry.facts.project) or same_project(ours, other.entry.facts))
            for phrase in other.review.rejected
            if phrase in phrases
        }

    def rejecting(self, phrases: Collection[str]) -> list[TrackedEntry]:
        """Return the entries in which the person rejected any of these phrases."""
        condition = "id IN (SELECT entry FROM rejections WHERE sentence IN (SELECT value FROM json_each(?)))"
        return self._select(condition, [json.dumps(list(phrases))])

    def counterparts(self, tracked: TrackedEntry, limit: int) -> list[TrackedEntry]:
        """Return entries that came if this one went, or the reverse: with its text, or else those near it."""
        place = tracked.entry.location
        opposite = "present = ?1 AND coalesce(json_extract(review, '$.known'), TRUE) != ?1 AND source = ?2"
        # A record stays in its file. A file stays in its folder or keeps its name.
        nearby = "path = ?3" if tracked.entry.key else _SAME_FOLDER_OR_NAME
        values = (not tracked.present, place.source)
        return self._select(
            f"{opposite} AND {_SAME_TEXT} LIMIT ?4", (*values, tracked.entry.text, limit)
        ) or self._select(
            f"{opposite} AND {nearby} ORDER BY changed DESC LIMIT ?4", (*values, place.path, limit)
        )

    def put(self, tracked: TrackedEntry) -> None:
        review = tracked.review
        if tracked.present and not tracked.changes and (review.accepted is not None or review.withheld):
            tracked = tracked.accept_all()
        entry = tracked.entry
        self._connection.execute("DELETE FROM tracked WHERE id = ?", (tracked.id,))
        self._connection.execute(
            "INSERT INTO tracked VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (tracked.id, self._sources.named(entry.location.source), entry.location.path, entry.kind,
             tracked.present, entry.changed, _entry_json(entry), dumps(tracked.review),
             tracked.diff_summary and dumps(tracked.diff_summary), tracked.digest),
        )  # fmt: skip
        self._connection.executemany(
            "INSERT INTO changes VALUES (?, ?, ?, ?, ?, ?)",
            [
                (change_id(tracked, change), tracked.id, position, change.whole, topic_of(tracked, change),
                 _urgency(entry, change))
                for position, change in enumerate(tracked.changes)
            ],
        )  # fmt: skip
        self._connection.executemany(
            "INSERT INTO rejections VALUES (?, ?)", [(each, tracked.id) for each in review.rejected]
        )

    def lack_digests(self) -> bool:
        return bool(self._connection.execute("SELECT 1 FROM tracked WHERE digest IS NULL").fetchone())

    def refresh(self) -> None:
        """Work out the digest and the waiting changes of entries whose digest a migration left empty."""
        for tracked in self._select(
            f"digest IS NULL AND (id IN (SELECT entry FROM changes) OR {_AMENDED})", ()
        ):
            self.put(tracked)
        digests = [(each.digest, each.id) for each in self._select("digest IS NULL", ())]
        self._connection.executemany("UPDATE tracked SET digest = ? WHERE id = ?", digests)

    def drop(self, ids: Iterable[str]) -> None:
        self._connection.executemany("DELETE FROM tracked WHERE id = ?", [(each,) for each in ids])

    def unqueue(self, file: Location) -> None:
        """Take a file's changes out of the queue, until its entries are next stored."""
        sql = "DELETE FROM changes WHERE entry IN (SELECT id FROM tracked WHERE source = ? AND path = ?)"
        self._connection.execute(sql, (file.source, file.path))

    def drop_gone(self, before: float) -> None:
        """Delete the entries that went before this time, and on which nothing depends any more."""
        self._connection.execute(
            """DELETE FROM tracked INDEXED BY tracked_gone WHERE NOT present AND changed < ?
               AND NOT json_extract(review, '$.known')
               AND json_extract(review, '$.verdict') != 'forgotten'
               AND id NOT IN (SELECT entry FROM rejections)""",
            (before,),
        )

    def move(self, moved: Iterable[TrackedEntry], old: Location, new: Location) -> None:
        for tracked in moved:
            location = Location(new.source, new.path + tracked.entry.location.path[len(old.path) :])
            self.succeed(tracked.id, replace(tracked, entry=replace(tracked.entry, location=location)))

    def succeed(self, old_id: str, successor: TrackedEntry) -> None:
        """Store an entry in place of the one that it used to be. A trigger carries recall's records over."""
        self.drop([successor.id] if successor.id != old_id else [])
        for table in ("changes", "rejections"):
            self._connection.execute(f"DELETE FROM {table} WHERE entry = ?", (old_id,))
        source = successor.entry.location.source
        self._connection.execute(
            "UPDATE tracked SET id = ?, source = ? WHERE id = ?", (successor.id, source, old_id)
        )
        self.put(successor)

    def _select(self, condition: str, values: Sequence[object]) -> list[TrackedEntry]:
        rows = self._connection.execute(f"SELECT * FROM tracked WHERE {condition}", values)
        found = [_from_row(row, source) for row in rows if (source := self._sources.with_id(row["source"]))]
        return [each for each in found if each.entry.location in self._sources]


def within(place: Location) -> tuple[str, tuple[str, ...]]:
    """Return the SQL condition for a file, or for all that lies in a folder."""
    if not place.path:
        return "source = ?", (place.source,)
    # "0" is the character after "/".
    condition = "source = ? AND path >= ? AND path < ? AND (path = ? OR path >= ?)"
    return condition, (place.source, place.path, f"{place.path}0", place.path, f"{place.path}/")


def change_id(tracked: TrackedEntry, change: TextChange) -> str:
    return f"{tracked.id}-{change.digest}"


def _urgency(entry: Entry, change: TextChange) -> int:
    """Rank a change for the queue: new rules first, then other changes to rules, and status notes last."""
    memory_type = entry.facts.type.lower()
    if (
        entry.kind in (Kind.INSTRUCTIONS, Kind.SKILL)
        or memory_type in _RULE_TYPES
        or entry.facts.remembered_by
    ):
        return 3 if change.whole and change.type is ChangeType.ADDED else 2
    return 0 if memory_type in _STATUS_TYPES else 1


def topic_of(tracked: TrackedEntry, change: TextChange) -> str | None:
    """Return the id of the entry that a changed line of an index links to."""
    if change.whole or tracked.entry.facts.type != "index":
        return None
    topic = link_target(tracked.entry.location, change.main.statement.text)
    return entry_id(topic) if topic else None


def link_target(index: Location, line: str) -> Location | None:
    targets = set(_LINK.findall(line))
    return index.resolve(unquote(targets.pop())) if len(targets) == 1 else None


def _entry_json(entry: Entry) -> str:
    """Return the entry as JSON, without what its row has in columns."""
    fields = to_json(entry)
    return json.dumps({name: fields[name] for name in fields if name not in ("location", "kind", "changed")})


def _from_row(row: Mapping[str, Any], source: SourceName) -> TrackedEntry:
    location = {"source": source, "path": row["path"]}
    columns = {"location": location, "kind": row["kind"], "changed": row["changed"]}
    entry = from_json(Entry, json.loads(row["entry"]) | columns)
    diff_summary = loads(DiffSummary, row["diff_summary"]) if row["diff_summary"] else None
    return TrackedEntry(entry, bool(row["present"]), loads(Review, row["review"]), diff_summary)
