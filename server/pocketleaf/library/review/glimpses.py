"""What changed in each entry of a list."""

from collections.abc import Sequence

from pocketleaf.content.revisions.summary import DiffSummary
from pocketleaf.library.access import Access
from pocketleaf.model import Entry
from pocketleaf.state.review.books import Books, Reviews


def glimpses(access: Access, entries: Sequence[Entry]) -> dict[str, DiffSummary]:
    """All that waits for review, or else the last change. A new entry has none: its snippet tells more."""
    ids = [entry.id for entry in entries if entry.location.source in access.readable]
    with Reviews(access.grant).reading() as books:
        found = books.ledger.glimpses(ids)
        waiting = [entry for entry, *_, count in books.ledger.verdicts(ids) if count]
        for tracked in books.ledger.get(waiting).values():
            edits = [edit for change in tracked.changes if not change.whole for edit in change.edits]
            found[tracked.id] = DiffSummary.of(edits)
        for entry in entries:
            if entry.id in ids and entry.id not in found and not entry.key:
                found[entry.id] = _of_file(books, entry)
    return {entry: glimpse for entry, glimpse in found.items() if glimpse}


def _of_file(books: Books, entry: Entry) -> DiffSummary | None:
    followed = books.versions.file(entry.location)
    latest = books.versions.latest(followed.id) if followed else None
    return latest.glimpse if latest else None
