"""These queries find what agents know and were told, by project, agent, type and tag."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from pocketleaf.catalog import rows
from pocketleaf.catalog.projects import NOT_PLAIN, PLAIN_KINDS
from pocketleaf.catalog.queries import Queries
from pocketleaf.database import marks
from pocketleaf.model import Entry, Kind, Location, SourceSet

MAX_CHOICES = 24

# The fields of `Facts` that entries are looked up by.
FactName = Literal[
    "always",
    "expires",
    "importance",
    "index_links",
    "index_size",
    "is_topic_file",
    "secrets",
    "startup_bytes",
]


@dataclass(frozen=True)
class GroupKey:
    """A group is the entries of one agent in one project. Those that name neither go by their `store`."""

    project: str
    agent: str
    store: str


@dataclass(frozen=True)
class EntryFilter:
    """None leaves a field open, and the empty text asks for entries that lack it."""

    kinds: Sequence[Kind]
    # The clues of a project: see `Project.clues`.
    project: tuple[str, ...] | None = None
    agent: str | None = None
    store: str | None = None
    type: str | None = None
    tag: str | None = None

    def where(self, sources: SourceSet) -> tuple[str, list[Any]]:
        conditions = ["NOT part", f"kind IN ({marks(self.kinds)})", f"+source IN ({marks(sources)})"]
        parameters: list[Any] = [*self.kinds, *sources]
        if PLAIN_KINDS.isdisjoint(self.kinds):
            conditions.append(NOT_PLAIN)
        for condition, value in (
            (
                "clue IN (SELECT value FROM json_each(?))",
                None if self.project is None else json.dumps(self.project),
            ),
            ("agent = ?", self.agent),
            ("store = ?", self.store and _with_source_id(self.store, sources)),
            ("sort = lower(?)", self.type),
            ("EXISTS (SELECT 1 FROM json_each(tags) WHERE value = ? COLLATE NOCASE)", self.tag),
        ):
            if value is not None:
                conditions.append(condition)
                parameters.append(value)
        return " AND ".join(conditions), parameters


class FilteredQueries(Queries):
    def _select(
        self,
        entry_filter: EntryFilter,
        condition: str,
        values: Sequence[Any],
        limit: int,
        order: str = "moment DESC, id DESC",
        index: str = "",
    ) -> list[Entry]:
        where, parameters = entry_filter.where(self._sources)
        return self._entries(
            f"""SELECT {rows.ENTRY} FROM entries {index and f"INDEXED BY {index}"}
                WHERE {where} AND {condition} ORDER BY {order} LIMIT ?""",
            (*parameters, *values, limit),
        )


class MemoryQueries(FilteredQueries):
    def group_counts(self, entry_filter: EntryFilter) -> list[tuple[GroupKey, int]]:
        """Count each group's entries, indexes aside. The group with the newest entry is first."""
        where, parameters = entry_filter.where(self._sources)
        found = self._query(
            f"""SELECT clue, agent, store, sum(sort != 'index') FROM entries WHERE {where}
                GROUP BY clue, agent, store ORDER BY max(moment) DESC, clue, agent, store""",
            parameters,
        )
        counts: dict[GroupKey, int] = {}
        for clue, agent, store, count in found:
            project = self._project_of(clue) if clue else None
            place = store and str(self._sources.stored(*store.partition("/")[::2]))
            key = GroupKey(project.name if project else "", agent, place)
            counts[key] = counts.get(key, 0) + count
        return list(counts.items())

    def entries(self, entry_filter: EntryFilter, before: tuple[float, str] | None, limit: int) -> list[Entry]:
        """Return entries, newest first. Indexes come only when that type is asked for."""
        condition = "TRUE" if entry_filter.type else "sort != 'index'"
        if before:
            condition += " AND (moment, id) < (?, ?)"
        # Left to itself, SQLite would read all projects' entries, to spare the sorting.
        is_on_shelf = entry_filter.project is not None and PLAIN_KINDS.isdisjoint(entry_filter.kinds)
        index = "entries_on_shelf" if is_on_shelf else ""
        return self._select(entry_filter, condition, before or (), limit, index=index)

    def version(self) -> str:
        """Return a text that changes whenever a memory, a file of instructions or a decision does."""
        return str(self._value("SELECT generation || ' ' || memories FROM meta"))

    def digests(self, entry_filter: EntryFilter, limit: int) -> list[tuple[str, str, str]]:
        """Return the id, the digest and the clue of the newest entries that have been read."""
        where, parameters = entry_filter.where(self._sources)
        found = self._query(
            f"""SELECT id, digest, clue FROM entries WHERE {where} AND digest != ''
                ORDER BY moment DESC LIMIT ?""",
            [*parameters, limit],
        )
        return [(entry, digest, clue) for entry, digest, clue in found]

    def types(self, entry_filter: EntryFilter) -> list[tuple[str, int]]:
        tables = "entries INDEXED BY entries_typed"
        return self._commonest(entry_filter, "sort", tables, "sort NOT IN ('', 'index')")

    def tags(self, entry_filter: EntryFilter) -> list[tuple[str, int]]:
        tables = "entries INDEXED BY entries_tagged, json_each(tags)"
        return self._commonest(entry_filter, "lower(value)", tables, "tags != '[]'")

    def with_fact(self, entry_filter: EntryFilter, name: FactName, limit: int) -> list[Entry]:
        index = "entries_at_startup" if name == "startup_bytes" else ""
        return self._select(entry_filter, f"json_type(facts, '$.{name}') IS NOT NULL", [], limit, index=index)

    def of_session(self, entry_filter: EntryFilter, session: str, limit: int) -> list[Entry]:
        return self._select(entry_filter, "session = ? AND session != ''", [session], limit)

    def that_wrote(self, entry_filter: EntryFilter, name: str, limit: int) -> list[Entry]:
        """Return the conversations that changed a file, which is given as `folder/name`."""
        condition = """EXISTS (SELECT 1 FROM json_each(facts, '$.conversation.files') WHERE
                           substr('/' || replace(json_extract(value, '$.path'), '\\', '/'), ?) = ?)"""
        return self._select(entry_filter, condition, [-len(name) - 1, f"/{name}"], limit)

    def below(self, entry_filter: EntryFilter, folder: Location, limit: int) -> list[Entry]:
        prefix = f"{folder.path}/" if folder.path else ""
        condition = "source = ? AND substr(path, 1, ?) = ?"
        return self._select(entry_filter, condition, [folder.source, len(prefix), prefix], limit)

    def _commonest(
        self, entry_filter: EntryFilter, value: str, tables: str, condition: str
    ) -> list[tuple[str, int]]:
        where, parameters = entry_filter.where(self._sources)
        found = self._query(
            f"""SELECT {value}, count(*) FROM {tables} WHERE {where} AND {condition}
                GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT ?""",
            (*parameters, MAX_CHOICES),
        )
        return [(row[0], row[1]) for row in found]


def _with_source_id(store: str, sources: SourceSet) -> str:
    """Spell a source, or a file in one, as the `store` column does. An unknown source matches nothing."""
    name, slash, path = store.partition("/")
    return f"{sources.named(name).id}{slash}{path}" if name in sources else "/"
