"""What agents remember and were told, by project and agent."""

from dataclasses import asdict, dataclass, replace
from datetime import UTC

from pocketleaf.catalog.knowledge import Among, Shelf
from pocketleaf.library import cursors
from pocketleaf.library.access import Access
from pocketleaf.model import Entry, Kind, Page

SHELVES_PER_PAGE = 8
SAMPLE_SIZE = 4
MAX_INDEXES = 3


@dataclass(frozen=True)
class Filters:
    kind: Kind = Kind.MEMORY
    project: str | None = None
    agent: str | None = None
    store: str | None = None
    type: str | None = None
    tag: str | None = None


@dataclass(frozen=True)
class Group:
    shelf: Shelf
    count: int
    indexes: list[Entry]
    page: Page[Entry]


@dataclass(frozen=True)
class Overview:
    groups: list[Group]
    # Every shelf that the filters leave, with its number of entries.
    shelves: list[tuple[Shelf, int]]
    types: list[tuple[str, int]]
    tags: list[tuple[str, int]]


def overview(access: Access, filters: Filters, rows: int) -> Overview:
    """The newest few entries of the busiest shelves; of a lone shelf, a page of them."""
    knowledge, among = access.catalog.knowledge, _among(access, filters)
    shelves = knowledge.shelves(among)
    groups = []
    for shelf, count in shelves[:SHELVES_PER_PAGE]:
        on_shelf = replace(filters, **asdict(shelf))
        narrowed = filters.type or filters.tag
        indexes = (
            [] if narrowed else entries(access, replace(on_shelf, type="index"), None, MAX_INDEXES).items
        )
        # A link to a single further entry would take as much room as that entry.
        limit = rows if len(shelves) == 1 else SAMPLE_SIZE + (count == SAMPLE_SIZE + 1)
        groups.append(Group(shelf, count, indexes, entries(access, on_shelf, None, limit)))
    types, tags = knowledge.types(replace(among, type=None)), knowledge.tags(replace(among, tag=None))
    return Overview(groups, shelves, types, tags)


def entries(access: Access, filters: Filters, cursor: str | None, limit: int) -> Page[Entry]:
    found = access.catalog.knowledge.entries(_among(access, filters), cursors.decode(cursor), limit + 1)
    return cursors.page(found, limit, _position)


def _among(access: Access, filters: Filters) -> Among:
    fields = asdict(filters)
    return Among([fields.pop("kind")], **fields)


def _position(entry: Entry) -> cursors.Key:
    return entry.time.replace(tzinfo=entry.time.tzinfo or UTC).timestamp(), entry.id
