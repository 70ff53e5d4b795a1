"""The changes that wait, newest entry first and within an entry from top to bottom."""

import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pocketleaf.database import marks
from pocketleaf.model import Kind, SourceSet

# The line that an index got or lost with a topic is decided together with that topic.
_ON_ITS_OWN = "NOT EXISTS (SELECT 1 FROM changes AS its WHERE its.entry = changes.topic AND its.whole)"
_RANK = "printf('%s%07d', changes.entry, 9999999 - position)"

# The time of the entry's change, and a rank among changes of that time.
Position = tuple[float, str]


@dataclass(frozen=True)
class Among:
    kinds: Sequence[Kind] = ()
    entry: str | None = None

    def clauses(self, sources: SourceSet) -> tuple[str, list[Any]]:
        sql = f"""FROM changes CROSS JOIN tracked ON tracked.id = changes.entry
                  WHERE source IN ({marks(sources)})"""
        if self.kinds:
            sql += f" AND kind IN ({marks(self.kinds)})"
        sql += " AND changes.entry = ?" if self.entry else f" AND {_ON_ITS_OWN}"
        return sql, [*sources, *self.kinds, *filter(None, [self.entry])]


class Queue:
    def __init__(self, connection: sqlite3.Connection, sources: SourceSet) -> None:
        self._sources = sources
        self._run = connection.execute

    def count(self, among: Among) -> int:
        clauses, values = among.clauses(self._sources)
        return int(self._run(f"SELECT count(*) {clauses}", values).fetchone()[0])

    def ids(self, among: Among, after: Position | None = None, limit: int = -1) -> dict[str, Position]:
        clauses, values = among.clauses(self._sources)
        found = self._run(
            f"""SELECT changes.id, changed, {_RANK} {clauses}
                {f"AND (changed, {_RANK}) < (?, ?)" if after else ""} ORDER BY 2 DESC, 3 DESC LIMIT ?""",
            (*values, *(after or ()), limit),
        )
        return {row[0]: (row[1], row[2]) for row in found}

    def following(self, topic: str) -> list[str]:
        """The changes of an index's lines that point at this entry."""
        return [row[0] for row in self._run("SELECT id FROM changes WHERE topic = ?", (topic,))]
