"""Entries by the time that they give themselves. A conversation lasts from `moment` to `until`."""

from collections.abc import Sequence
from typing import Any

from pocketleaf.catalog import rows
from pocketleaf.catalog.memory_queries import EntryFilter
from pocketleaf.catalog.queries import Queries
from pocketleaf.database import marks
from pocketleaf.model import Entry

MAX_ENTRIES = 20_000

# A decision without a date has its file's, which is often just the day it was checked out.
_DATED = """NOT (kind = 'decision' AND key = '' AND abs(moment - changed) < 0.001)
            AND json_type(facts, '$.conversation.subagent') IS NULL"""


class Calendar(Queries):
    def during(self, entry_filter: EntryFilter, start: float, end: float) -> list[Entry]:
        return self._select(
            entry_filter, "until >= ? AND +moment < ?", (start, end), "until DESC", MAX_ENTRIES
        )

    def last_before(self, entry_filter: EntryFilter, time: float, limit: int) -> list[Entry]:
        return self._select(entry_filter, "until < ?", (time,), "until DESC", limit)

    def first_after(self, entry_filter: EntryFilter, time: float, limit: int) -> list[Entry]:
        return self._select(entry_filter, "moment >= ?", (time,), "moment", limit)

    def in_any_year(self, entry_filter: EntryFilter, days: Sequence[str], before: float) -> list[Entry]:
        """`days` are written as `12-25`."""
        condition = f"moment < ? AND substr(time, 6, 5) IN ({marks(days)})"
        return self._select(entry_filter, condition, (before, *days), "moment DESC", MAX_ENTRIES)

    def _select(
        self, entry_filter: EntryFilter, condition: str, values: Sequence[Any], order: str, limit: int
    ) -> list[Entry]:
        where, parameters = entry_filter.where(self._sources)
        return self._entries(
            f"""SELECT {rows.ENTRY} FROM entries WHERE {where} AND {condition} AND {_DATED}
                ORDER BY {order} LIMIT ?""",
            (*parameters, *values, limit),
        )
