"""These queries find entries by their own dates. A conversation lasts from `moment` to `until`."""

import json
from collections.abc import Sequence
from typing import Any

from pocketleaf.catalog import rows
from pocketleaf.catalog.memory_queries import EntryFilter, FilteredQueries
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

    def near(self, entry_filter: EntryFilter, times: Sequence[float], seconds: float) -> list[Entry]:
        """Return the entries that begin within so many seconds of any of the times."""
        where, parameters = entry_filter.where(self._sources)
        return self._entries(
            f"""SELECT {rows.ENTRY} FROM (SELECT value AS middle FROM json_each(?))
                CROSS JOIN entries INDEXED BY entries_of_kind
                WHERE {where} AND moment BETWEEN middle - ? AND middle + ? AND {_DATED}
                LIMIT {MAX_ENTRIES}""",
            (json.dumps(times), *parameters, seconds, seconds),
        )

    def _dated(
        self, entry_filter: EntryFilter, condition: str, values: Sequence[Any], order: str, limit: int
    ) -> list[Entry]:
        return self._select(entry_filter, f"{condition} AND {_DATED}", values, limit, order)
