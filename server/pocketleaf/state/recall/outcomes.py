"""Whether entries helped, as agents report it."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from pocketleaf.database import Database, marks


class Outcome(NamedTuple):
    success: bool
    note: str
    context: str
    reporter: str
    time: float


class Tally(NamedTuple):
    successes: int = 0
    total: int = 0

    @property
    def rate(self) -> float:
        return self.successes / self.total if self.total else 0.0


class Outcomes:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, entry: str, source: str, origin: str, outcome: Outcome) -> None:
        self._database.execute(
            "INSERT INTO outcomes VALUES (?, ?, ?, ?, ?, ?, ?, ?)", (entry, source, origin, *outcome)
        )

    def of(self, entries: Sequence[str]) -> dict[str, list[Outcome]]:
        """Oldest first."""
        found = defaultdict(list)
        for entry, success, *rest in self._database.query(
            f"""SELECT entry, success, note, context, reporter, time FROM outcomes
                WHERE entry IN ({marks(entries)}) ORDER BY rowid""",
            entries,
        ):
            found[entry].append(Outcome(bool(success), *rest))
        return found

    def by_origin(self, sources: Sequence[str]) -> dict[str, Tally]:
        """The origin with the most outcomes is first."""
        found = self._database.query(
            f"""SELECT origin, sum(success), count(*) FROM outcomes WHERE source IN ({marks(sources)})
                GROUP BY origin ORDER BY 3 DESC, 1""",
            sources,
        )
        return {origin: Tally(*counts) for origin, *counts in found}
