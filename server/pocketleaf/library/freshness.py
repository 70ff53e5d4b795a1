"""A stamp lets an open list find out that it shows a file that is gone, or a notice that no longer holds."""

from hashlib import blake2b

from pocketleaf.library.access import Access
from pocketleaf.library.status import status

_INCOMPLETE = "-incomplete"


def stamp(access: Access, *, complete: bool = True) -> str:
    """Take this before the list is made. An incomplete list is also stale once indexing has ended."""
    offline = [state.name for state in access.catalog.progress.sources() if not state.online]
    state = repr((access.catalog.tree.removals(), offline))
    return blake2b(state.encode(), digest_size=6).hexdigest() + ("" if complete else _INCOMPLETE)


def is_stale(access: Access, given: str) -> bool:
    if given.endswith(_INCOMPLETE):
        return given != stamp(access, complete=False) or status(access).idle
    return given != stamp(access)
