"""Gets a write into the catalog and the index without waiting for the next scan."""

import time
from contextlib import suppress

from pocketleaf.errors import Rebuilding
from pocketleaf.library import status
from pocketleaf.library.access import Access
from pocketleaf.model import Location


def announce(access: Access, location: Location) -> None:
    """The status is not idle from now until the change is searchable."""
    above = [folder.path for folder in location.parent.lineage]
    known = {""}
    with suppress(Rebuilding):
        known.update(access.catalog.tree.sizes(location.source, above))
    # A new folder is found by listing the nearest one that is known.
    access.library.supervisor.look_at(location.source, above[above.index(max(known, key=len)) :])


def settle(access: Access, seconds: float = 1.0) -> bool:
    """Waits until the writes so far show in lists and search. False if that takes longer."""
    deadline = time.monotonic() + seconds
    while not (idle := status.status(access).idle) and time.monotonic() < deadline:
        time.sleep(0.02)
    return idle
