"""Review is told what a linked computer's file can't say by its bytes."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from pocketleaf.content.revisions import sentences
from pocketleaf.content.revisions.statements import Statement
from pocketleaf.memory.review.observe.writes import observe_file
from pocketleaf.memory.review.tables import ReviewStore
from pocketleaf.memory.review.tracked import union
from pocketleaf.model import Location

if TYPE_CHECKING:  # The worker imports this package, and has no use for the library.
    from pocketleaf.library.access import Access


def withhold(access: Access, location: Location, disputed: Sequence[Statement]) -> None:
    """Keep giving agents the person's words, until they have decided on what an agent put in their place."""
    observe_file(access, location)
    with ReviewStore(access.grant).write() as tables:
        tables.versions.outdate_readings(location)
        for each in tables.entries.within(location):
            withheld = union(each.review.withheld, map(sentences.digest_of, disputed))
            tables.entries.put(each.with_review(withheld=withheld))
    access.reread(location)
