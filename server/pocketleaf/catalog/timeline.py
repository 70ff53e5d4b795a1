"""These queries list entries in the order of their last change."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from pocketleaf.catalog import rows
from pocketleaf.catalog.conversations import NOT_FOLDED
from pocketleaf.catalog.projects import IN_PROJECT
from pocketleaf.catalog.queries import Queries
from pocketleaf.database import in_folders, marks
from pocketleaf.model import Entry, Kind, SourceName, SourceSet, Subfolder

# `changed` and `id`: a place in the timeline.
Position = tuple[float, str]
# Where more changes than this are summed up, as after a copy, each area's are counted only up to the second.
MAX_SUMMED, MAX_COUNTED = 3000, 100


@dataclass(frozen=True)
class ChangeFilter:
    kinds: Sequence[Kind] = ()
    # A top folder; the empty one is the source's root.
    area: str | None = None
    oldest: float | None = None
    newest: float | None = None
    source: SourceName | None = None
    # Those of one project's entries, and those of entries to leave out.
    clues: Sequence[str] | None = None
    other_clues: Sequence[str] = ()
    muted: Sequence[Subfolder] = ()
    with_subagents: bool = True
    # Each source that lies in another, with its folder there. A file that both show is then chosen once.
    nested: Sequence[tuple[SourceName, Subfolder]] = ()

    @property
    def table(self) -> str:
        return "entries" if self.clues is None else "entries INDEXED BY entries_of_project"

    def where(self, sources: SourceSet) -> tuple[str, list[Any]]:
        sources = SourceSet([sources.named(self.source)]) if self.source else sources
        sources = sources.without(folder for folder in self.muted if not folder.path)
        # "+" keeps SQLite on an index that is already in the order of change.
        conditions = ["NOT part", f"{'+' if len(sources) > 1 else ''}source IN ({marks(sources)})"]
        parameters: list[Any] = [*sources]
        if self.kinds:
            conditions.append(f"+kind IN ({marks(self.kinds)})")
            parameters += self.kinds
        if folders := [folder for folder in self.muted if folder.path]:
            conditions.append(f"NOT {in_folders(folders)}")
        if not self.with_subagents:
            conditions.append(NOT_FOLDED)
        for condition, value in (
            (IN_PROJECT, None if self.clues is None else json.dumps(self.clues)),
            (f"NOT +{IN_PROJECT}", json.dumps(self.other_clues) if self.other_clues else None),
            ("area = ?", self.area),
            ("changed >= ?", self.oldest),
            ("changed <= ?", self.newest),
        ):
            if value is not None:
                conditions.append(condition)
                parameters.append(value)
        chosen, values = " AND ".join(conditions), [*parameters]
        for inner, folder in self.nested:
            conditions.append(
                f"""NOT (source = ? AND path IN (
                        SELECT ? || path FROM {self.table} WHERE +source = ? AND {chosen}))"""
            )
            parameters += (folder.source, folder.path and f"{folder.path}/", inner, *values)
        return " AND ".join(conditions), parameters


@dataclass(frozen=True)
class AreaChanges:
    """This sums up the changes in one top folder of one source."""

    source: SourceName
    area: str
    count: int
    oldest: float
    newest: float
    # In sorted order, so what these two share, all share.
    first_path: str
    last_path: str
    # Whether there are more than `count`.
    has_more: bool = False


class Timeline(Queries):
    def entries(self, selection: ChangeFilter, before: Position | None, limit: int) -> list[Entry]:
        where, parameters = selection.where(self._sources)
        return self._entries(
            f"""SELECT {rows.ENTRY} FROM {selection.table} WHERE {where}
                {"AND (changed, id) < (?, ?)" if before else ""}
                ORDER BY changed DESC, id DESC LIMIT ?""",
            (*parameters, *(before or ()), limit),
        )

    def edge(self, selection: ChangeFilter, *, newest: bool) -> float | None:
        """Return the time of the first or the last change."""
        where, parameters = selection.where(self._sources)
        direction = "DESC" if newest else "ASC"
        sql = f"SELECT changed FROM {selection.table} WHERE {where} ORDER BY changed {direction} LIMIT 1"
        changed: float | None = self._value(sql, parameters)
        return changed

    def count(self, selection: ChangeFilter, limit: int) -> int:
        where, parameters = selection.where(self._sources)
        sql = f"SELECT count(*) FROM (SELECT 1 FROM {selection.table} WHERE {where} LIMIT ?)"
        return int(self._value(sql, (*parameters, limit)) or 0)

    def count_files(self, selection: ChangeFilter) -> int:
        where, parameters = selection.where(self._sources)
        return int(
            self._value(f"SELECT count(DISTINCT node) FROM {selection.table} WHERE {where}", parameters) or 0
        )

    def has_kinds(self, kinds: Sequence[Kind]) -> bool:
        sql = f"""SELECT 1 FROM entries WHERE NOT part
                  AND kind IN ({marks(kinds)}) AND +source IN ({marks(self._sources)}) LIMIT 1"""
        return bool(self._value(sql, (*kinds, *self._sources)))

    def changes_by_area(self, selection: ChangeFilter) -> list[AreaChanges]:
        if self.count(selection, MAX_SUMMED + 1) > MAX_SUMMED:
            chosen = [selection.source] if selection.source else self._sources
            areas = (replace(selection, source=one, area=area) for one in chosen for area in self._areas(one))
            return list(filter(None, map(self._roughly, areas)))
        where, parameters = selection.where(self._sources)
        found = self._query(
            f"""SELECT source, area, count(*), min(changed), max(changed), min(path), max(path)
                FROM {selection.table} WHERE {where} GROUP BY +source, area""",
            parameters,
        )
        return [AreaChanges(self._sources.stored(row[0], "").source, *row[1:]) for row in found]

    def _areas(self, source: SourceName) -> list[str]:
        """Step from each area to the next in the index, without reading the entries between."""
        first = "SELECT min(area) FROM entries WHERE NOT part AND source = ?1"
        sql = f"""WITH RECURSIVE areas (name) AS (
                      {first} UNION ALL SELECT ({first} AND area > name) FROM areas WHERE name NOT NULL)
                  SELECT name FROM areas WHERE name NOT NULL"""
        return [row[0] for row in self._query(sql, (source,))]

    def _roughly(self, one_area: ChangeFilter) -> AreaChanges | None:
        where, parameters = one_area.where(self._sources)
        found = self._query(
            f"""SELECT source, area, count(*), min(changed), max(changed), min(path), max(path) FROM (
                    SELECT source, area, changed, path FROM {one_area.table} WHERE {where}
                    ORDER BY changed DESC LIMIT ?) GROUP BY source""",
            (*parameters, MAX_COUNTED + 1),
        )
        if not found:
            return None
        tally = AreaChanges(self._sources.stored(found[0][0], "").source, *found[0][1:])
        if tally.count <= MAX_COUNTED:
            return tally
        oldest = self.edge(one_area, newest=False) or 0.0
        return AreaChanges(
            tally.source, tally.area, MAX_COUNTED, oldest, tally.newest, tally.area, tally.area, True
        )
