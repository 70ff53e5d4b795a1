"""The moment at which a write takes effect."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass

from pocketleaf.library.access import Access
from pocketleaf.library.review import noticing
from pocketleaf.model import Location


@dataclass(frozen=True)
class Change:
    """A save has one origin and target. What is new or restored has no origin; what is deleted, no target."""

    origin: Location | None
    target: Location | None
    # The bytes, of a file that exists and has at most `MAX_TEXT_BYTES`.
    before: bytes | None = None
    after: bytes | None = None
    folder: bool = False
    # False for what is written on an agent's behalf.
    own: bool = True


@contextmanager
def happening(access: Access, change: Change) -> Iterator[None]:
    """Surrounds the one step that changes the source, after every check has passed."""
    try:
        with _noticed(access, change):
            yield
    finally:
        # After a failure too: only the reply may have been lost.
        for location in {change.origin, change.target}:
            if location:
                access.reindex(location)


def _noticed(access: Access, change: Change) -> AbstractContextManager[None]:
    own = change.own and access.limits.review
    if change.origin and change.target and change.origin != change.target:
        return noticing.moving(access, change.origin, change.target, own=own)
    if change.target:
        return noticing.saving(access, change.target, change.before, change.after, own=own)
    assert change.origin
    return noticing.deleting(access, change.origin, change.before, own=own)
