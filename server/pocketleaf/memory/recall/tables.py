"""These tables record what agents did with entries: which they tried, repeated or replaced."""

import time
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from pocketleaf.database import in_folders, marks
from pocketleaf.facts import SuccessCount
from pocketleaf.model import Entry
from pocketleaf.state.grant import GrantedTable


class Outcome(NamedTuple):
    success: bool
    note: str
    context: str
    reporter: str
    time: float


class Outcomes(GrantedTable):
    def add(self, entry: Entry, origin: str, outcome: Outcome) -> None:
        self._grant.require_right(entry.location)
        self._database.execute(
            "INSERT INTO outcomes VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            (entry.id, entry.location.source, origin, *outcome),
        )

    def of(self, entries: Sequence[str]) -> dict[str, list[Outcome]]:
        """Return each entry's outcomes, oldest first."""
        found = defaultdict(list)
        for entry, success, *rest in self._database.query(
            f"""SELECT entry, success, note, context, reporter, time FROM outcomes
                WHERE entry IN ({marks(entries)}) AND +source IN ({marks(self._readable)}) ORDER BY rowid""",
            (*entries, *self._readable),
        ):
            found[entry].append(Outcome(bool(success), *rest))
        return found

    def by_origin(self) -> dict[str, SuccessCount]:
        """Count the outcomes of each origin, with the one that has the most first."""
        found = self._database.query(
            f"""SELECT origin, sum(success), count(*) FROM outcomes WHERE source IN ({marks(self._readable)})
                AND entry NOT IN (SELECT id FROM tracked WHERE {in_folders(self._readable.excluded)})
                GROUP BY origin ORDER BY 3 DESC, 1""",
            [*self._readable],
        )
        return {origin: SuccessCount(*counts) for origin, *counts in found}


class Repetitions(NamedTuple):
    conversations: int = 0
    last: float = 0.0


class Confirmations(GrantedTable):
    def add(self, entry: Entry, digest: str, conversation: str) -> None:
        self._grant.require_right(entry.location)
        self._database.execute(
            "REPLACE INTO confirmations VALUES (?, ?, ?, ?)", (entry.id, digest, conversation, time.time())
        )

    def of(self, entries: Sequence[str]) -> dict[str, dict[str, Repetitions]]:
        """Count the conversations that repeated something, by entry and then by the digest of the words."""
        found: dict[str, dict[str, Repetitions]] = defaultdict(dict)
        for entry, digest, *said in self._database.query(
            f"""SELECT entry, digest, count(*), max(time) FROM confirmations WHERE entry IN ({marks(entries)})
                GROUP BY entry, digest""",
            entries,
        ):
            found[entry][digest] = Repetitions(*said)
        return found

    def entries_with(self, digest: str) -> list[str]:
        found = self._database.query("SELECT DISTINCT entry FROM confirmations WHERE digest = ?", (digest,))
        return [row[0] for row in found]


class Supersessions(GrantedTable):
    def add(self, entry: Entry, successor: Entry) -> None:
        self._grant.require_right(entry.location)
        self._database.execute(
            "REPLACE INTO supersessions VALUES (?, ?, ?)", (entry.id, successor.id, successor.location.source)
        )

    def successors(self, entries: Sequence[str]) -> dict[str, list[str]]:
        found = defaultdict(list)
        for entry, successor in self._database.query(
            f"""SELECT entry, successor FROM supersessions
                WHERE entry IN ({marks(entries)}) AND source IN ({marks(self._readable)})""",
            (*entries, *self._readable),
        ):
            found[entry].append(successor)
        return found

    def lift(self, entry: Entry) -> None:
        self._grant.require_review()
        self._grant.require_right(entry.location)
        self._database.execute(
            f"DELETE FROM supersessions WHERE entry = ? AND source IN ({marks(self._readable)})",
            (entry.id, *self._readable),
        )
