"""This table lists the waiting changes, newest entry first, and within an entry from top to bottom."""

import sqlite3
from collections.abc import Sequence
from typing import Any

from pocketleaf.database import marks
from pocketleaf.model import Kind, SourceSet

# The line that an index got or lost with a topic is decided together with that topic.
_ON_ITS_OWN = "NOT EXISTS (SELECT 1 FROM changes AS its WHERE its.entry = changes.topic AND its.whole)"
_RANK = "printf('%s%07d', changes.entry, 9999999 - position)"

# The time of the entry's change, and a rank among changes of that time.
Position = tuple[float, str]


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
