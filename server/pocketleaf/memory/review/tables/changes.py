"""This table lists the waiting changes, newest entry first, and within an entry from top to bottom."""

import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pocketleaf.database import marks
from pocketleaf.model import Kind, Location, SourceSet

# The line that an index got or lost with a topic is decided together with that topic.
_ON_ITS_OWN = "NOT EXISTS (SELECT 1 FROM changes AS its WHERE its.entry = changes.topic AND its.whole)"
_RANK = "printf('%s%07d', changes.entry, 9999999 - position)"

# The time of the entry's change, and a rank among changes of that time.
Position = tuple[float, str]


@dataclass(frozen=True)
class WaitingFile:
    location: Location
    # The ids of its changes.
    changes: Sequence[str]
    urgency: int
    changed: float


class ChangeTable:
    def __init__(self, connection: sqlite3.Connection, sources: SourceSet) -> None:
        self._sources = sources
        self._run = connection.execute

    def count(self, kinds: Sequence[Kind], entry: str | None) -> int:
        clauses, values = self._clauses(kinds, entry)
        return int(self._run(f"SELECT count(*) {clauses}", values).fetchone()[0])

    def ids(
        self, kinds: Sequence[Kind], entry: str | None, after: Position | None = None, limit: int = -1
    ) -> dict[str, Position]:
        clauses, values = self._clauses(kinds, entry)
        found = self._run(
            f"""SELECT changes.id, changed, {_RANK} {clauses}
                {f"AND (changed, {_RANK}) < (?, ?)" if after else ""} ORDER BY 2 DESC, 3 DESC LIMIT ?""",
            (*values, *(after or ()), limit),
        )
        return {row[0]: (row[1], row[2]) for row in found}

    def count_files(self, kinds: Sequence[Kind]) -> int:
        clauses, values = self._clauses(kinds, None)
        return int(
            self._run(f"SELECT count(*) FROM (SELECT 1 {clauses} GROUP BY source, path)", values).fetchone()[
                0
            ]
        )

    def files(self, kinds: Sequence[Kind]) -> list[WaitingFile]:
        """Return the files that wait, the most urgent first, and of equally urgent ones the newest."""
        clauses, values = self._clauses(kinds, None)
        found = self._run(
            f"""SELECT source, path, group_concat(changes.id, ' '), max(urgency), max(changed) {clauses}
                GROUP BY source, path ORDER BY 4 DESC, 5 DESC, source DESC, path DESC""",
            values,
        )
        return [
            WaitingFile(self._sources.stored(source, path), sorted(ids.split()), urgency, changed)
            for source, path, ids, urgency, changed in found
        ]

    def linking_to(self, topic: str) -> list[str]:
        """Return the ids of the changed index lines that link to this entry."""
        return [row[0] for row in self._run("SELECT id FROM changes WHERE topic = ?", (topic,))]

    def _clauses(self, kinds: Sequence[Kind], entry: str | None) -> tuple[str, list[Any]]:
        sql = f"""FROM changes CROSS JOIN tracked ON tracked.id = changes.entry
                  WHERE source IN ({marks(self._sources)})"""
        if kinds:
            sql += f" AND kind IN ({marks(kinds)})"
        sql += " AND changes.entry = ?" if entry else f" AND {_ON_ITS_OWN}"
        return sql, [*self._sources, *kinds, *filter(None, [entry])]
