"""These queries list what agents remember and were told, grouped by project and agent."""

from dataclasses import dataclass, replace
from datetime import UTC

from pocketleaf.catalog.memory_queries import EntryFilter, GroupKey
from pocketleaf.library import cursors
from pocketleaf.library.access import Access
from pocketleaf.memory.recall.passages import passages_of
from pocketleaf.model import Entry, Kind, Page

GROUPS_PER_PAGE = 8
SAMPLE_SIZE = 4
MAX_INDEXES = 3

_MAX_COUNTED = 200


@dataclass(frozen=True)
class MemoryFilters:
    kind: Kind = Kind.MEMORY
    project: str | None = None
    agent: str | None = None
    store: str | None = None
    type: str | None = None
    tag: str | None = None


@dataclass(frozen=True)
class Group:
    group_key: GroupKey
    count: int
    indexes: list[Entry]
    # By the id of each index, how many statements it holds that are more than a link to a topic.
    statements: dict[str, int]
    page: Page[Entry]


@dataclass(frozen=True)
class MemoryOverview:
    groups: list[Group]
    # Every group that the filters leave, with its number of entries.
    group_counts: list[tuple[GroupKey, int]]
    types: list[tuple[str, int]]
    tags: list[tuple[str, int]]


def overview(access: Access, filters: MemoryFilters, rows: int) -> MemoryOverview:
    """Return the newest few entries of the busiest groups, or a whole page of a lone group."""
    memory_queries, entry_filter = access.catalog.memory_queries, _entry_filter(access, filters)
    group_counts = memory_queries.group_counts(entry_filter)
    groups = []
    for group_key, count in group_counts[:GROUPS_PER_PAGE]:
        clues = access.projects.clues_for(group_key.project)
        in_group = replace(entry_filter, project=clues, agent=group_key.agent, store=group_key.store)
        narrowed = filters.type or filters.tag
        indexes = (
            [] if narrowed else memory_queries.entries(replace(in_group, type="index"), None, _MAX_COUNTED)
        )
        loaded = access.catalog.entries.load([index.id for index in indexes]) if indexes else {}
        statements = {index.id: len(passages_of(index)) for index in loaded.values()}
        # A link to a single further entry would take as much room as that entry.
        limit = rows if len(group_counts) == 1 else count if count == SAMPLE_SIZE + 1 else SAMPLE_SIZE
        page = _page(access, in_group, None, limit)
        groups.append(Group(group_key, count, indexes[:MAX_INDEXES], statements, page))
    types, tags = (
        memory_queries.types(replace(entry_filter, type=None)),
        memory_queries.tags(replace(entry_filter, tag=None)),
    )
    return MemoryOverview(groups, group_counts, types, tags)


def entries(access: Access, filters: MemoryFilters, cursor: str | None, limit: int) -> Page[Entry]:
    return _page(access, _entry_filter(access, filters), cursor, limit)


def _page(access: Access, entry_filter: EntryFilter, cursor: str | None, limit: int) -> Page[Entry]:
    found = access.catalog.memory_queries.entries(entry_filter, cursors.decode(cursor), limit + 1)
    return cursors.page(found, limit, _position)


def _entry_filter(access: Access, filters: MemoryFilters) -> EntryFilter:
    clues = access.projects.clues_for(filters.project)
    return EntryFilter([filters.kind], clues, filters.agent, filters.store, filters.type, filters.tag)


def _position(entry: Entry) -> cursors.Key:
    return entry.time.replace(tzinfo=entry.time.tzinfo or UTC).timestamp(), entry.id
