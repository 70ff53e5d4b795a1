"""This module gathers what a page needs to ask for a decision on a change or an entry."""

from contextlib import suppress
from dataclasses import dataclass

from pocketleaf.content.revisions.changes import ChangeType
from pocketleaf.errors import BadInput, Conflict, NotFound
from pocketleaf.memory.review import decide, history, queue
from pocketleaf.memory.review.decide import Target
from pocketleaf.memory.review.origin import ChangeOrigin, origin_of
from pocketleaf.model import Location, Verdict, entry_id
from pocketleaf.web.display import diffs
from pocketleaf.web.display.diffs import DiffRow
from pocketleaf.web.visit import Visit


@dataclass(frozen=True)
class ReviewCard:
    """A ReviewCard shows one change or entry, with the buttons that decide on it."""

    target: Target
    rows: list[DiffRow]
    # The lines of an index that are decided with it.
    index_rows: list[DiffRow]
    origin: ChangeOrigin | None
    # Why the original stays as it is; empty if Correct and Forget change it.
    unwritten: str

    @property
    def is_confirmed(self) -> bool:
        tracked = self.target.tracked
        return not tracked.changes and tracked.review.verdict is not Verdict.UNREVIEWED

    @property
    def change_type(self) -> ChangeType | None:
        return self.target.item.change.type if self.target.item else None


@dataclass(frozen=True)
class ReviewPanel:
    """A ReviewPanel is the part of a file's page that shows its state of review."""

    versions: int = 0
    card: ReviewCard | None = None
    waiting: int = 0
    # Decisions that the file does not hold.
    amendments: list[DiffRow] | None = None
    may_decide: bool = False


def card_of(visit: Visit, target: Target) -> ReviewCard:
    if item := target.item:
        rows = diffs.change_rows(item.change, item.entry.title)
        index_edits = [edit for line in item.linked_lines for edit in line.change.edits]
        index_rows = diffs.rows_of((edit.old, edit.new) for edit in index_edits)
        origin = origin_of(visit.access, item)
    else:
        rows = diffs.rows_of((each, each) for each in target.tracked.statements[:20])
        index_rows, origin = [], None
    unwritten = decide.why_file_stays(visit.access, target.tracked)
    return ReviewCard(target, rows, index_rows, origin, unwritten)


def panel_of(visit: Visit, location: Location) -> ReviewPanel:
    access, wanted = visit.access, entry_id(location, visit.query.get("entry", ""))
    versions = history.version_count(access, location)
    with suppress(BadInput, Conflict, NotFound):
        tracked = queue.tracked_entry(access, wanted)
        if tracked.is_under_review:
            waiting = queue.ids(access, queue.QueueFilter(entry=wanted))
            target = decide.find_target(access, waiting[0]) if waiting else Target(tracked)
            amendments = diffs.rows_of((edit.old, edit.new) for edit in tracked.review.amendments)
            may_decide = location in access.may_write
            return ReviewPanel(versions, card_of(visit, target), len(waiting), amendments, may_decide)
    return ReviewPanel(versions)
