"""These queries list entries in the order of their last change."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from pocketleaf.catalog import rows
from pocketleaf.catalog.conversations import NOT_FOLDED
from pocketleaf.catalog.projects import ALL_CLUES, ANY_KIND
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
    # Those of the entries to choose. The empty clue is that of entries which say nothing about a project.
    clues: Sequence[str] | None = None
    muted: Sequence[Subfolder] = ()
    with_subagents: bool = True
    # Each source that lies in another, with its folder there. A file that both show is then chosen once.
    nested: Sequence[tuple[SourceName, Subfolder]] = ()

    @property
    def table(self) -> str:
        return f"entries INDEXED BY {'entries_by_change' if self.area is None else 'entries_of_area'}"

    def keys(self, sources: SourceSet) -> tuple[str, list[Any]]:
        """Return a query for the chosen values of `clue_or_source`. Each belongs to one source."""
        muted = {folder.source.id for folder in self.muted if not folder.path}
        chosen = [sources.named(self.source)] if self.source else sources
        ids = [each.id for each in chosen if each.id not in muted]
        in_sources = f"json_extract(value, '$[0]') IN ({marks(ids)})"
        if self.clues is None:
            return f"SELECT value FROM {ALL_CLUES} WHERE {in_sources}", ids
        keys = [*filter(None, self.clues)]
        if "" in self.clues:
            keys += (json.dumps([each], ensure_ascii=False) for each in ids)
        return f"SELECT value FROM json_each(?) WHERE {in_sources}", [json.dumps(keys), *ids]

    def where(self, sources: SourceSet) -> tuple[str, list[Any]]:
        (keys, parameters), (rest, values) = self.keys(sources), self.conditions()
        chosen, parameters = f"clue_or_source IN ({keys}) AND {rest}", [*parameters, *values]
        conditions, values = [chosen], [*parameters]
        for inner, folder in self.nested:
            conditions.append(
                f"""NOT (source = ? AND path IN (
                        SELECT ? || path FROM {self.table} WHERE +source = ? AND {chosen}))"""
            )
            parameters += (folder.source, folder.path and f"{folder.path}/", inner, *values)
        return " AND ".join(conditions), parameters

    def conditions(self) -> tuple[str, list[Any]]:
        """Return what an entry has to meet besides having one of the `keys`."""
        # With every kind named, SQLite reads the newest few of each from the index, and merges them.
        conditions = ["NOT part", f"kind IN ({marks(self.kinds)})" if self.kinds else ANY_KIND]
        parameters: list[Any] = [*self.kinds]
        if folders := [folder for folder in self.muted if folder.path]:
            conditions.append(f"NOT {in_folders(folders)}")
        if not self.with_subagents:
            conditions.append(NOT_FOLDED)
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


class EntryName(NamedTuple):
    """This is as much of an entry as a count or a line of titles needs. It is far quicker to read."""

    id: str
    kind: Kind
    title: str
    file_name: str
    is_index: bool


class Timeline(Queries):
    def entries(self, selection: ChangeFilter, before: Position | None, limit: int) -> list[Entry]:
        newest, parameters = self._newest("rowid", selection, before, limit)
        sql = f"SELECT {rows.ENTRY} FROM entries WHERE rowid IN ({newest}) ORDER BY changed DESC, id DESC"
        return self._entries(sql, parameters)

    def names(self, selection: ChangeFilter, limit: int) -> list[EntryName]:
        found = self._query(*self._newest("id, kind, title, path, sort", selection, None, limit))
        return [
            EntryName(key, Kind(kind), title, path.rpartition("/")[2], sort == "index")
            for key, kind, title, path, sort in found
        ]

    def times(self, selection: ChangeFilter, before: Position | None, limit: int) -> list[float]:
        """Return when the same `entries` changed, without reading them."""
        return [row[0] for row in self._query(*self._newest("changed", selection, before, limit))]

    def last_changes(self, selection: ChangeFilter) -> dict[str, float]:
        """Return the time of the last change for each `clue_or_source` that has one."""
        (keys, parameters), (conditions, values) = selection.keys(self._sources), selection.conditions()
        found = self._query(
            f"""SELECT value, (SELECT changed FROM {selection.table} WHERE clue_or_source = value
                               AND {conditions} ORDER BY changed DESC LIMIT 1) FROM ({keys})""",
            (*values, *parameters),
        )
        return {key: changed for key, changed in found if changed is not None}

    def wave_around(self, selection: ChangeFilter, time: float, gap: float) -> tuple[float, float]:
        """Follow the changes backwards and forwards from a time, until the next is more than a gap away."""
        where, parameters = selection.where(self._sources)

        def walk(name: str, near: str, direction: str) -> str:
            return f"""{name} (at) AS (SELECT ? UNION ALL SELECT (
                           SELECT changed FROM {selection.table} WHERE {where} AND {near}
                           ORDER BY changed {direction} LIMIT 1) FROM {name} WHERE at NOT NULL)"""

        found = self._query(
            f"""WITH RECURSIVE {walk("earlier", "changed < at AND changed >= at - ?", "ASC")},
                               {walk("later", "changed > at AND changed <= at + ?", "DESC")}
                SELECT (SELECT min(at) FROM earlier), (SELECT max(at) FROM later)""",
            [time, *parameters, gap] * 2,
        )
        return (found[0][0], found[0][1]) if found else (time, time)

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

    def count_files(self, selection: ChangeFilter, limit: int) -> int:
        where, parameters = selection.where(self._sources)
        sql = f"SELECT count(*) FROM (SELECT DISTINCT node FROM {selection.table} WHERE {where} LIMIT ?)"
        return int(self._value(sql, (*parameters, limit)) or 0)

    def has_kinds(self, kinds: Sequence[Kind]) -> bool:
        sql = f"""SELECT 1 FROM entries WHERE NOT part
                  AND kind IN ({marks(kinds)}) AND +source IN ({marks(self._sources)}) LIMIT 1"""
        return bool(self._value(sql, (*kinds, *self._sources)))

    def changes_by_area(self, selection: ChangeFilter) -> Iterator[AreaChanges]:
        """Yield the areas, with the one that changed last first."""
        if self.count(selection, MAX_SUMMED + 1) <= MAX_SUMMED:
            yield from self._summed(selection)
            return
        for source, area, newest in self._areas(selection):
            one = replace(selection, source=source, area=area)
            if self.count(one, MAX_COUNTED + 1) <= MAX_COUNTED:
                yield from self._summed(one)
            else:
                oldest = self.edge(one, newest=False) or 0.0
                yield AreaChanges(source, area, MAX_COUNTED, oldest, newest, area, area, has_more=True)

    def _summed(self, selection: ChangeFilter) -> list[AreaChanges]:
        where, parameters = selection.where(self._sources)
        found = self._query(
            f"""SELECT source, area, count(*), min(changed), max(changed), min(path), max(path)
                FROM {selection.table} WHERE {where} GROUP BY +source, area ORDER BY 5 DESC""",
            parameters,
        )
        return [AreaChanges(self._sources.stored(row[0], "").source, *row[1:]) for row in found]

    def _newest(
        self, columns: str, selection: ChangeFilter, before: Position | None, limit: int
    ) -> tuple[str, list[Any]]:
        if before and selection.newest is not None:
            # SQLite starts from only one of two upper bounds.
            selection = replace(selection, newest=min(selection.newest, before[0]))
        where, parameters = selection.where(self._sources)
        sql = f"""SELECT {columns} FROM {selection.table} WHERE {where}
                  {"AND (changed, id) < (?, ?)" if before else ""} ORDER BY changed DESC, id DESC LIMIT ?"""
        return sql, [*parameters, *(before or ()), limit]

    def _areas(self, selection: ChangeFilter) -> list[tuple[SourceName, str, float]]:
        """Return each area with its last change, by stepping from one to the next in the index."""
        (keys, parameters), (conditions, values) = selection.keys(self._sources), selection.conditions()
        same_key = "FROM entries INDEXED BY entries_of_area WHERE NOT part AND clue_or_source = value"
        found = self._query(
            f"""WITH RECURSIVE areas (value, name) AS (
                    SELECT value, (SELECT min(area) {same_key}) FROM ({keys})
                    UNION ALL SELECT value, (SELECT min(area) {same_key} AND area > name)
                    FROM areas WHERE name NOT NULL)
                SELECT json_extract(value, '$[0]'), name, max((
                    SELECT changed {same_key} AND area = name AND {conditions} ORDER BY changed DESC LIMIT 1
                )) AS newest FROM areas GROUP BY 1, 2 HAVING newest NOT NULL ORDER BY newest DESC""",
            (*parameters, *values),
        )
        return [(self._sources.stored(source, "").source, area, newest) for source, area, newest in found]
