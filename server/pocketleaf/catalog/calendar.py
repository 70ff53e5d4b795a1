"""These queries find entries by their own dates. A conversation lasts from `moment` to `until`."""

from collections.abc import Sequence
from typing import Any

from pocketleaf.catalog.memory_queries import EntryFilter, FilteredQueries
from pocketleaf.database import marks
from pocketleaf.model import Entry

MAX_ENTRIES = 20_000

# A decision without a date has its file's, which is often just the day it was checked out.
_DATED = """NOT (kind = 'decision' AND key = ''
                 AND abs(moment - (SELECT modified FROM nodes WHERE id = node)) < 0.001)
            AND json_type(facts, '$.conversation.subagent') IS NULL"""


class Calendar(FilteredQueries):
    def during(self, entry_filter: EntryFilter, start: float, end: float) -> list[Entry]:
        return self._dated(
            entry_filter, "until >= ? AND +moment < ?", (start, end), "until DESC", MAX_ENTRIES
        )

    def last_before(self, entry_filter: EntryFilter, time: float, limit: int) -> list[Entry]:
        return self._dated(entry_filter, "until < ?", (time,), "until DESC", limit)

    def first_after(self, entry_filter: EntryFilter, time: float, limit: int) -> list[Entry]:
        return self._dated(entry_filter, "moment >= ?", (time,), "moment", limit)

    def in_any_year(self, entry_filter: EntryFilter, days: Sequence[str], before: float) -> list[Entry]:
        """Return the entries from these days, which are written as `12-25`, of any earlier year."""
        condition = f"moment < ? AND substr(time, 6, 5) IN ({marks(days)})"
        return self._dated(entry_filter, condition, (before, *days), "moment DESC", MAX_ENTRIES)

    def _dated(
        self, entry_filter: EntryFilter, condition: str, values: Sequence[Any], order: str, limit: int
    ) -> list[Entry]:
        return self._select(entry_filter, f"{condition} AND {_DATED}", values, limit, order)
