"""Entries that an agent replaced with a newer one. This outlasts the newer one."""

from collections import defaultdict
from collections.abc import Sequence

from pocketleaf.database import Database, marks


class Supersessions:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, entry: str, successor: str, source: str) -> None:
        self._database.execute("REPLACE INTO supersessions VALUES (?, ?, ?)", (entry, successor, source))

    def successors(self, entries: Sequence[str], sources: Sequence[str]) -> dict[str, list[str]]:
        found = defaultdict(list)
        for entry, successor in self._database.query(
            f"""SELECT entry, successor FROM supersessions
                WHERE entry IN ({marks(entries)}) AND source IN ({marks(sources)})""",
            (*entries, *sources),
        ):
            found[entry].append(successor)
        return found

    def lift(self, entry: str, sources: Sequence[str]) -> None:
        self._database.execute(
            f"DELETE FROM supersessions WHERE entry = ? AND source IN ({marks(sources)})", (entry, *sources)
        )
