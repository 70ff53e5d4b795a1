"""Entries in the order of their last change."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pocketleaf.catalog import rows
from pocketleaf.database import Database, marks
from pocketleaf.model import Entry, Kind

# `changed` and `id`: a place in the timeline.
Position = tuple[float, str]


@dataclass(frozen=True)
class Selection:
    sources: Sequence[str]
    kinds: Sequence[Kind] = ()
    # A top folder; the empty one is the source's root.
    area: str | None = None
    oldest: float | None = None
    newest: float | None = None

    def where(self) -> tuple[str, list[Any]]:
        # "+" keeps SQLite on an index that is already in the order of change.
        conditions = ["NOT part", f"{'+' * (len(self.sources) > 1)}source IN ({marks(self.sources)})"]
        parameters: list[Any] = [*self.sources]
        if self.kinds:
            conditions.append(f"+kind IN ({marks(self.kinds)})")
            parameters += self.kinds
        for condition, value in (
            ("area = ?", self.area),
            ("changed >= ?", self.oldest),
            ("changed <= ?", self.newest),
        ):
            if value is not None:
                conditions.append(condition)
                parameters.append(value)
        return " AND ".join(conditions), parameters


@dataclass(frozen=True)
class Tally:
    """The changes in one area of one source."""

    source: str
    area: str
    count: int
    oldest: float
    newest: float
    # In sorted order, so what these two share, all share.
    first_path: str
    last_path: str


class Timeline:
    def __init__(self, database: Database) -> None:
        self._database = database

    def entries(self, selection: Selection, before: Position | None, limit: int) -> list[Entry]:
        where, parameters = selection.where()
        found = self._database.query(
            f"""SELECT {rows.ENTRY} FROM entries WHERE {where}
                {"AND (changed, id) < (?, ?)" if before else ""}
                ORDER BY changed DESC, id DESC LIMIT ?""",
            (*parameters, *(before or ()), limit),
        )
        return [rows.entry(row) for row in found]

    def edge(self, selection: Selection, *, newest: bool) -> float | None:
        """The time of the first or the last change."""
        where, parameters = selection.where()
        direction = "DESC" if newest else "ASC"
        sql = f"SELECT changed FROM entries WHERE {where} ORDER BY changed {direction} LIMIT 1"
        changed: float | None = self._database.value(sql, parameters)
        return changed

    def count(self, selection: Selection, limit: int) -> int:
        where, parameters = selection.where()
        sql = f"SELECT count(*) FROM (SELECT 1 FROM entries WHERE {where} LIMIT ?)"
        return int(self._database.value(sql, (*parameters, limit)))

    def has_kinds(self, sources: Sequence[str], kinds: Sequence[Kind]) -> bool:
        sql = f"""SELECT 1 FROM entries
                  WHERE NOT part AND kind IN ({marks(kinds)}) AND +source IN ({marks(sources)}) LIMIT 1"""
        return bool(self._database.value(sql, (*kinds, *sources)))

    def tallies(self, selection: Selection) -> list[Tally]:
        where, parameters = selection.where()
        found = self._database.query(
            f"""SELECT source, area, count(*), min(changed), max(changed), min(path), max(path)
                FROM entries WHERE {where} GROUP BY +source, area""",
            parameters,
        )
        return [Tally(*row) for row in found]
