"""These functions list the archived conversations, and delete them with all that was taken from them."""

from collections.abc import Sequence

from pocketleaf.errors import NotFound
from pocketleaf.library import conversations, cursors
from pocketleaf.library.access import Access
from pocketleaf.memory.learning.tables import Proposals
from pocketleaf.model import Entry, Location, Page, entry_id


def latest(access: Access, cursor: str | None, limit: int) -> Page[Entry]:
    found = access.catalog.archived.latest(cursors.decode(cursor), limit + 1)
    return cursors.page(found, limit, lambda entry: (conversations.last_active(entry), entry.id))


def delete(access: Access, location: Location) -> int:
    """Delete a conversation and its archived subagents, and return the number of files."""
    access.grant.require_right(location)
    if not access.catalog.archived.holds(location):
        raise NotFound(f"{location.name} is not in the archive. Only what its agent has deleted is.")
    return _delete(access, [location])


def delete_before(access: Access, moment: float) -> int:
    """Delete the conversations that ended before a time, in the sources that the asker may change."""
    old = access.within(access.may_write).catalog.archived.ended_before(moment)
    return _delete(access, [entry.location for entry in old])


def _delete(access: Access, locations: Sequence[Location]) -> int:
    access.grant.require_write()
    access.grant.require_review()
    entries = access.catalog.entries.heads([entry_id(each) for each in locations]).values()
    subagents = (
        each.location for one in conversations.with_subagents(access, entries) for each in one.subagents
    )
    files = list(dict.fromkeys([*locations, *filter(access.catalog.archived.holds, subagents)]))
    for location in files:
        Proposals(access.grant).forget_conversation(location)
    if files:
        access.archive_manager().delete(files)
    return len(files)
