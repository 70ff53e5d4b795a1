"""What a page needs to ask about a change or an entry."""

from contextlib import suppress
from dataclasses import dataclass

from pocketleaf.content.revisions.changes import ChangeType
from pocketleaf.errors import BadInput, Conflict, NotFound
from pocketleaf.library.review import deciding, history, originals, queue
from pocketleaf.library.review.deciding import Subject
from pocketleaf.library.review.origin import Origin, origin_of
from pocketleaf.library.review.wording import Wording
from pocketleaf.model import Location, Verdict, entry_id
from pocketleaf.sync.observing.entries import is_reviewed
from pocketleaf.web.display import diffs
from pocketleaf.web.display.diffs import Row
from pocketleaf.web.visit import Visit


@dataclass(frozen=True)
class Card:
    subject: Subject
    rows: list[Row]
    # The lines of an index that are decided with it.
    index_rows: list[Row]
    origin: Origin | None
    # Why the original stays as it is; empty if Correct and Forget change it.
    unwritten: str
    # What the correction form starts from.
    wording: Wording

    @property
    def is_confirmed(self) -> bool:
        tracked = self.subject.tracked
        return not tracked.changes and tracked.review.verdict is not Verdict.UNREVIEWED

    @property
    def change_type(self) -> ChangeType | None:
        return self.subject.item.change.type if self.subject.item else None


@dataclass(frozen=True)
class Panel:
    """Review on the page of an entry or a file."""

    versions: int = 0
    card: Card | None = None
    waiting: int = 0
    # Decisions that the file does not hold.
    amendments: list[Row] | None = None
    may_decide: bool = False


def card_of(visit: Visit, subject: Subject) -> Card:
    item = subject.item
    return Card(
        subject,
        diffs.change_rows(item.change, item.entry.title)
        if item
        else diffs.rows_of((each, each) for each in subject.tracked.statements[:20]),
        diffs.rows_of((edit.old, edit.new) for line in item.followers for edit in line.change.edits)
        if item
        else [],
        origin_of(visit.access, item) if item else None,
        originals.why_unwritten(visit.access, subject.tracked),
        subject.wording,
    )


def panel_of(visit: Visit, location: Location) -> Panel:
    access, wanted = visit.access, entry_id(location, visit.query.get("entry", ""))
    versions = history.version_count(access, location)
    with suppress(BadInput, Conflict, NotFound):
        tracked = queue.tracked_entry(access, wanted)
        if tracked.present and (is_reviewed(tracked.entry) or tracked.changes or tracked.review.is_amended):
            waiting = queue.ids(access, queue.Scope(entry=wanted))
            subject = deciding.subject(access, waiting[0]) if waiting else Subject(tracked)
            amendments = diffs.rows_of((edit.old, edit.new) for edit in tracked.review.amendments)
            may_decide = location.source in access.may_write
            return Panel(versions, card_of(visit, subject), len(waiting), amendments, may_decide)
    return Panel(versions)
