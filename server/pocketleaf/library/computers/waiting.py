"""A change to a linked computer's file counts here at once, and waits until that computer has written it."""

from collections.abc import Iterable

from pocketleaf.library.access import Access
from pocketleaf.model import Location, SourceName


def waiting_files(access: Access) -> dict[Location, str]:
    """Return the files that wait for their computer, each with the reason that it gave for any refusal."""
    return {
        Location(name, path): refusal
        for name in access.readable
        for path, refusal in access.source(name).store.waiting_writes().items()
    }


def awaited(access: Access, source_ids: Iterable[str]) -> list[SourceName]:
    """Return those of these sources that are computers with something yet to write."""
    names = filter(None, map(access.readable.with_id, source_ids))
    return [name for name in names if access.source(name).store.waiting_writes()]
