"""What a page needs to ask about a change or an entry."""

from contextlib import suppress
from dataclasses import dataclass

from pocketleaf.content.revisions.changes import ChangeType
from pocketleaf.errors import BadInput, Conflict, NotFound
from pocketleaf.memory.review import decide, history, queue
from pocketleaf.memory.review.decide import Correction, Target
from pocketleaf.memory.review.origin import ChangeOrigin, origin_of
from pocketleaf.model import Location, Verdict, entry_id
from pocketleaf.web.display import diffs
from pocketleaf.web.display.diffs import Row
from pocketleaf.web.visit import Visit


@dataclass(frozen=True)
class Card:
    subject: Target
    rows: list[Row]
    # The lines of an index that are decided with it.
    index_rows: list[Row]
    origin: ChangeOrigin | None
    # Why the original stays as it is; empty if Correct and Forget change it.
    unwritten: str
    # What the correction form starts from.
    wording: Correction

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


def card_of(visit: Visit, subject: Target) -> Card:
    item = subject.item
    return Card(
        subject,
        diffs.change_rows(item.change, item.entry.title)
        if item
        else diffs.rows_of((each, each) for each in subject.tracked.statements[:20]),
        diffs.rows_of((edit.old, edit.new) for line in item.linked_lines for edit in line.change.edits)
        if item
        else [],
        origin_of(visit.access, item) if item else None,
        decide.why_file_stays(visit.access, subject.tracked),
        subject.correction,
    )


def panel_of(visit: Visit, location: Location) -> Panel:
    access, wanted = visit.access, entry_id(location, visit.query.get("entry", ""))
    versions = history.version_count(access, location)
    with suppress(BadInput, Conflict, NotFound):
        tracked = queue.tracked_entry(access, wanted)
        if tracked.is_under_review:
            waiting = queue.ids(access, queue.QueueFilter(entry=wanted))
            subject = decide.find_target(access, waiting[0]) if waiting else Target(tracked)
            amendments = diffs.rows_of((edit.old, edit.new) for edit in tracked.review.amendments)
            may_decide = location.source in access.may_write
            return Panel(versions, card_of(visit, subject), len(waiting), amendments, may_decide)
    return Panel(versions)
