"""This table holds recent decisions, with all that it takes to undo them."""

import json
import sqlite3
import time
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from pocketleaf.content.revisions.wording import Wording
from pocketleaf.database import in_folders
from pocketleaf.memory.review.tables.entries import EntryTable
from pocketleaf.memory.review.tables.passes import PassRule
from pocketleaf.memory.review.tables.versions import VersionTable, compress
from pocketleaf.memory.review.tracked import Review, TrackedEntry
from pocketleaf.model import Location, SourceName, SourceSet, entry_id
from pocketleaf.serialization import dumps, loads
from pocketleaf.state.accounts import Account

UNDO_DAYS = 30


@dataclass(frozen=True)
class FileWrite:
    location: Location
    # The digests of its contents; None where there was no file.
    before: str | None
    after: str | None
    # The id in the trash. It is empty until the file is there.
    trashed: str | None = None
    # As in `FileChange`.
    records: Sequence[str] = ()


@dataclass(frozen=True)
class DecisionSummary:
    # As a toast says it: "Kept", "3 forgotten".
    action: str
    title: str
    # The ids of the sources that it touched.
    sources: Sequence[str]
    # Why the original is unchanged, if it is although the decision changes what it says.
    unwritten: str = ""
    # The start of the statement, where it was about one.
    words: str = ""
    # It changed only some records of a store, and has put those into the catalog itself.
    is_in_catalog: bool = False


@dataclass(frozen=True)
class Decision:
    id: int
    time: float
    summary: DecisionSummary
    # False while it is being carried out, and if that broke off.
    finished: bool = True


@dataclass(frozen=True)
class Snapshot:
    """This is an entry at one moment: what its source said, and the review with its accepted text."""

    source: Wording
    review: Review

    @classmethod
    def of(cls, tracked: TrackedEntry | None) -> "Snapshot":
        if not tracked:
            return cls(Wording(), Review(known=False, accepted=Wording()))
        return cls(tracked.agent_text.wording, tracked.with_accepted_copy().review)


@dataclass(frozen=True)
class ReviewChange:
    before: Snapshot
    after: Snapshot


@dataclass(frozen=True)
class UndoSteps:
    writes: Sequence[FileWrite] = ()
    # By entry.
    reviews: Mapping[str, ReviewChange] = field(default_factory=dict)
    # The rule that the decision made, if any.
    passes: PassRule | None = None
    # A further place that it is about: see `DecisionTransaction.concern`.
    concerns: Location | None = None


class DecisionTable:
    def __init__(self, connection: sqlite3.Connection, sources: SourceSet) -> None:
        self._sources = sources
        self._run = connection.execute
        self._entries = EntryTable(connection, sources)
        self._versions = VersionTable(connection, sources)

    def save(
        self,
        account: Account,
        summary: DecisionSummary,
        steps: UndoSteps,
        number: int | None = None,
        *,
        finished: bool = True,
    ) -> Decision:
        """Record a decision, or bring the one with this number up to date. Its contents have to be stored."""
        now = time.time()
        (number,) = self._run(
            """INSERT INTO decisions VALUES (?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
               SET (summary, steps, finished) = (excluded.summary, excluded.steps, excluded.finished)
               RETURNING id""",
            (number, account.id, now, dumps(summary), compress(dumps(steps).encode()), finished),
        ).fetchone()
        self._hold_contents(number, steps)
        for (expired,) in self._run("SELECT id FROM decisions WHERE time < ?", (_oldest(),)).fetchall():
            self.remove(expired)
        return Decision(number, now, summary, finished)

    def later(self, decision: Decision) -> dict[int, UndoSteps]:
        """Return the steps of everyone's later decisions in the same sources, the earliest first."""
        sql = """SELECT id, steps FROM decisions WHERE id > ? AND finished AND EXISTS (
                     SELECT 1 FROM json_each(summary, '$.sources')
                     WHERE value IN (SELECT value FROM json_each(?))) ORDER BY id"""
        found = self._run(sql, (decision.id, json.dumps(decision.summary.sources))).fetchall()
        return {number: self._unpacked(number, packed) for number, packed in found}

    def replace_steps(self, number: int, steps: UndoSteps) -> None:
        self._run("UPDATE decisions SET steps = ? WHERE id = ?", (compress(dumps(steps).encode()), number))
        self._hold_contents(number, steps)

    def successors(self, number: int, ids: Sequence[str]) -> dict[str, str]:
        """Return the present ids of those entries that have got another since a decision."""
        # The first move after the decision counts, as a later one took another entry from that place.
        found = self._run(
            """SELECT former, entry, min(last_decision) FROM moved_entries
               WHERE former IN (SELECT value FROM json_each(?)) AND last_decision >= ? GROUP BY former""",
            (json.dumps(ids), number),
        )
        return {former: entry for former, entry, _ in found}

    def latest(self, account: Account, limit: int, up_to: int | None = None) -> list[Decision]:
        return self._select(
            "account = ? AND time >= ? AND id <= coalesce(?, id) ORDER BY id DESC LIMIT ?",
            (account.id, _oldest(), up_to, limit),
        )

    def unfinished(self) -> list[Decision]:
        return self._select("NOT finished ORDER BY id DESC", ())

    def mark_finished(self, decision: Decision) -> None:
        self._run("UPDATE decisions SET finished = TRUE WHERE id = ?", (decision.id,))

    def steps(self, decision: Decision) -> UndoSteps:
        """Return what it takes to undo a decision, with its entries and their files where they are now."""
        row = self._run("SELECT steps FROM decisions WHERE id = ?", (decision.id,)).fetchone()
        return self._unpacked(decision.id, row[0]) if row else UndoSteps()

    def remove(self, number: int) -> None:
        held = self._run(
            "DELETE FROM undo_contents WHERE decision = ? RETURNING content", (number,)
        ).fetchall()
        self._run("DELETE FROM decisions WHERE id = ?", (number,))
        self._run(
            """DELETE FROM moved_entries
               WHERE NOT EXISTS (SELECT 1 FROM decisions WHERE id <= last_decision)"""
        )
        self._versions.release(row[0] for row in held)

    def _hold_contents(self, number: int, steps: UndoSteps) -> None:
        for content in {side for each in steps.writes for side in (each.before, each.after) if side}:
            self._run("INSERT OR IGNORE INTO undo_contents VALUES (?, ?)", (number, content))

    def _named(self, stored: Location) -> Location:
        """Give a stored location its source's name, unless that source is not among the asker's."""
        return Location(self._sources.with_id(stored.source) or SourceName(stored.source), stored.path)

    def _unpacked(self, number: int, packed: bytes) -> UndoSteps:
        steps = loads(UndoSteps, zlib.decompress(packed))
        steps = replace(
            steps, writes=[replace(each, location=self._named(each.location)) for each in steps.writes]
        )
        moved = self.successors(number, list(steps.reviews))
        now = self._entries.get(list(moved.values())) if steps.writes else {}
        files = {
            write.location: now[entry].entry.location
            for former, entry in moved.items()
            for write in steps.writes
            if entry in now and write.after and former == entry_id(write.location, now[entry].entry.key)
        }
        return UndoSteps(
            [replace(each, location=files.get(each.location, each.location)) for each in steps.writes],
            {moved.get(entry, entry): change for entry, change in steps.reviews.items()},
            steps.passes and replace(steps.passes, location=self._named(steps.passes.location)),
            steps.concerns and self._named(steps.concerns),
        )

    def _select(self, clauses: str, values: Sequence[object]) -> list[Decision]:
        found = self._run(f"SELECT id, time, summary, finished FROM decisions WHERE {clauses}", values)
        made = (
            Decision(number, when, loads(DecisionSummary, summary), bool(done))
            for number, when, summary, done in found
        )
        return [each for each in made if self._is_visible(each)]

    def _is_visible(self, decision: Decision) -> bool:
        if not all(map(self._sources.with_id, decision.summary.sources)):
            return False
        if not self._sources.excluded:
            return True
        steps = self.steps(decision)
        hidden = f"""SELECT 1 FROM main.tracked WHERE id IN (SELECT value FROM json_each(?))
                     AND {in_folders(self._sources.excluded)}"""
        places = filter(None, [*(each.location for each in steps.writes), steps.concerns])
        return all(each in self._sources for each in places) and not (
            self._run(hidden, (json.dumps(list(steps.reviews)),)).fetchone()
        )


def _oldest() -> float:
    return time.time() - UNDO_DAYS * 86400
