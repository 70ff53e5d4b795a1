"""Gives the dates of a store's records one order of day and month, which any of them can prove."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from pocketleaf.content.dates import DayOrder, day_order, is_ambiguous, parse_date, why_undated
from pocketleaf.formats.fields import common_name
from pocketleaf.formats.format import Notice
from pocketleaf.formats.stores.record import TIME_FIELDS

_DATE_FIELDS = frozenset({*TIME_FIELDS, "expires", "modified"})


class RecordDates:
    def __init__(self, store: str) -> None:
        self._store = store
        self._ambiguous: list[str] = []

    def settled(self, fields: dict[str, Any]) -> dict[str, Any]:
        """Return a record's fields with the year first in each date that could be read as two days."""
        settled = dict(fields)
        for name, value in fields.items():
            if isinstance(value, str) and common_name(name) in _DATE_FIELDS and is_ambiguous(value):
                if date := parse_date(value, self._order):
                    settled[name] = date.isoformat(" ") if ":" in value else date.date().isoformat()
                else:
                    self._ambiguous.append(value)
        return settled

    def notices(self) -> Iterator[Notice]:
        if dates := self._ambiguous:
            effect = "it is not used" if len(dates) == 1 else f"{len(dates):,} such dates are not used"
            yield Notice(why_undated(dates[0], self._order, effect))

    @cached_property
    def _order(self) -> DayOrder:
        # A date that is a field's value counts before one within a text.
        values = (piece for piece in self._store.split('"') if piece[:1].isdecimal() and len(piece) < 40)
        return day_order("\n".join(values), self._store)
