"""Entries that an agent replaced with a newer one. This outlasts the newer one."""

from collections import defaultdict
from collections.abc import Sequence

from pocketleaf.database import marks
from pocketleaf.model import Entry
from pocketleaf.state.grant import GrantedTable


class Supersessions(GrantedTable):
    def add(self, entry: Entry, successor: Entry) -> None:
        self._grant.require_right(entry.location.source)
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
        self._grant.require_right(entry.location.source)
        self._database.execute(
            f"DELETE FROM supersessions WHERE entry = ? AND source IN ({marks(self._readable)})",
            (entry.id, *self._readable),
        )
