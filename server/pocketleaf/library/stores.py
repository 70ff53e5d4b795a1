"""Files that hold many entries: a journal, a `memories.json`, a database."""

from dataclasses import dataclass

from pocketleaf.errors import NotFound
from pocketleaf.library.access import Access
from pocketleaf.model import Entry, Location, entry_id


@dataclass(frozen=True)
class Contents:
    entries: list[Entry]
    count: int
    # The number of the first entry of the next page.
    later: int | None


def contents(access: Access, location: Location, start: int, limit: int) -> Contents | None:
    """Newest first. None for a file that is one entry, or that has yet to be read."""
    if not (count := access.catalog.entries.count_within(location)):
        return None
    entries = access.catalog.entries.of_file(location, start, limit)
    return Contents(entries, count, start + limit if start + limit < count else None)


def entry(access: Access, location: Location, key: str) -> Entry:
    """With its text."""
    for found in access.catalog.entries.load([entry_id(location, key)]).values():
        return found
    raise NotFound(f"This entry is gone from {location.name}. It was changed or deleted.")
