"""Whether entries helped, as agents report it."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from pocketleaf.database import marks
from pocketleaf.model import Entry
from pocketleaf.state.grant import GrantedTable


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


class Outcomes(GrantedTable):
    def add(self, entry: Entry, origin: str, outcome: Outcome) -> None:
        self._grant.require_right(entry.location.source)
        self._database.execute(
            "INSERT INTO outcomes VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            (entry.id, entry.location.source, origin, *outcome),
        )

    def of(self, entries: Sequence[str]) -> dict[str, list[Outcome]]:
        """Oldest first."""
        found = defaultdict(list)
        for entry, success, *rest in self._database.query(
            f"""SELECT entry, success, note, context, reporter, time FROM outcomes
                WHERE entry IN ({marks(entries)}) AND +source IN ({marks(self._readable)}) ORDER BY rowid""",
            (*entries, *self._readable),
        ):
            found[entry].append(Outcome(bool(success), *rest))
        return found

    def by_origin(self) -> dict[str, Tally]:
        """The origin with the most outcomes is first."""
        found = self._database.query(
            f"""SELECT origin, sum(success), count(*) FROM outcomes WHERE source IN ({marks(self._readable)})
                GROUP BY origin ORDER BY 3 DESC, 1""",
            [*self._readable],
        )
        return {origin: Tally(*counts) for origin, *counts in found}
