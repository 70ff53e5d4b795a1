"""Undoing takes a decision back, and leaves what agents have written and people have decided since."""

import logging
from collections.abc import Sequence
from dataclasses import replace

from pocketleaf.errors import Conflict, NotFound, PocketleafError
from pocketleaf.library import writing
from pocketleaf.library.access import Access
from pocketleaf.library.files import file_tag
from pocketleaf.memory.review import queue, rebasing
from pocketleaf.memory.review.decide.transaction import lock_files, publish, require_right
from pocketleaf.memory.review.observe import updates, writes
from pocketleaf.memory.review.tables import ReviewStore, ReviewTables
from pocketleaf.memory.review.tables.decisions import (
    UNDO_DAYS,
    Decision,
    FileWrite,
    ReviewChange,
    Snapshot,
    UndoSteps,
)
from pocketleaf.memory.review.tracked import TrackedEntry
from pocketleaf.state.trash import Trash

log = logging.getLogger(__name__)


def undo_decision(access: Access, number: int) -> list[str]:
    """Undo a decision, and return the ids of the entries that it was about."""
    access.grant.require_review()
    if not (made := queue.decision(access, number)):
        raise _gone()
    return _undo(access, made)


def unfinished_decisions(access: Access) -> list[Decision]:
    """Return the decisions that a crash or a full disk broke off. Ask before any new one can begin."""
    with ReviewStore(access.grant).read() as tables:
        return tables.decisions.unfinished()


def take_back(access: Access, decisions: Sequence[Decision]) -> None:
    """Undo unfinished decisions. One whose source is away is left for the next start."""
    for decision in decisions:
        try:
            _undo(access, decision)
        except Conflict:
            # The file has moved on, so the person has to judge. The decision stays in their list.
            with ReviewStore(access.grant).write() as tables:
                tables.decisions.mark_finished(decision)
        except PocketleafError as error:
            log.warning("An unfinished decision could not be taken back: %s", error)


def _undo(access: Access, made: Decision) -> list[str]:
    reviews = ReviewStore(access.grant)
    for source in made.summary.sources:
        require_right(access, access.readable.stored(source, ""))
    with reviews.read() as tables:
        steps = tables.decisions.steps(made)
        files = [each.entry.location for each in tables.entries.get(list(steps.reviews)).values()]
    written = list(dict.fromkeys(write.location for write in steps.writes))
    for location in (*files, *written):
        require_right(access, location)
    with lock_files(access, (*files, *written)):
        for location in written:
            writes.observe_file(access, location)
        with reviews.read() as tables:
            # Another undo of it may have come first, or the decision itself may have gone on.
            if tables.decisions.steps(made) != steps or steps == UndoSteps():
                raise _gone()
            found, later = tables.entries.get(list(steps.reviews)), tables.decisions.later(made)
        if made.finished and not (found or written or steps.passes or steps.concerns):
            raise Conflict("What this decision was about is no longer there, so it can't be undone.")
        # All files are worked out first, so that a refusal leaves every one as it is.
        plans = [rebasing.FilePlan(access, location, steps, later) for location in written]
        for plan in reversed(plans):
            _put(access, plan)
        with reviews.write() as tables:
            # A record without an id has its earlier one again.
            ids, later = list(tables.decisions.steps(made).reviews), tables.decisions.later(made)
            rebased = dict(later)
            for plan in plans:
                plan.save(tables, rebased)
            restored = []
            for former, entry in zip(steps.reviews, ids, strict=True):
                change, old = steps.reviews[former], found.get(former)
                if now := tables.entries.get([entry]).get(entry):
                    change = change if made.finished else replace(change, after=Snapshot.of(old))
                    restored.append((old, _restore(tables, now, Snapshot.of(old), change, rebased)))
            for number in (number for number in later if later[number] != rebased[number]):
                tables.decisions.replace_steps(number, rebased[number])
            if steps.passes:
                tables.passes.remove(steps.passes)
            tables.decisions.remove(made.id)
            restored += _release(tables, list(steps.reviews.values()))
        publish(access, restored)
    return ids


def _gone() -> NotFound:
    return NotFound(f"This decision has been undone already, or is more than {UNDO_DAYS} days old.")


def _restore(
    tables: ReviewTables,
    now: TrackedEntry,
    present: Snapshot,
    change: ReviewChange,
    later: dict[int, UndoSteps],
) -> TrackedEntry:
    """Store the entry without the change, and take that out of the later decisions too.

    `present` is the entry just before the undo, and `now` has what its file says after it.
    """
    touching = {number: steps.reviews[now.id] for number, steps in later.items() if now.id in steps.reviews}
    review, rebased = rebasing.without_change(
        change, touching, Snapshot(now.agent_text.wording, present.review)
    )
    for number, each in rebased.items():
        later[number] = replace(later[number], reviews={**later[number].reviews, now.id: each})
    restored = replace(now, review=review)
    tables.entries.put(restored.with_review(withheld=()))
    tables.entries.put(restored := updates.screened(tables, restored))
    return restored


def _release(tables: ReviewTables, undone: Sequence[ReviewChange]) -> list[tuple[TrackedEntry, TrackedEntry]]:
    """Give agents again what was withheld only for the sake of the rejections that are now undone."""
    lifted = {each for change in undone for each in change.after.review.rejected}
    lifted -= {each for change in undone for each in change.before.review.rejected}
    changed = []
    for old in tables.entries.amended(-1) if lifted else ():
        if not lifted.isdisjoint(old.review.withheld):
            left = tuple(each for each in old.review.withheld if each not in lifted)
            tables.entries.put(new := updates.screened(tables, old.with_review(withheld=left)))
            changed.append((old, new))
    return changed


def _put(access: Access, plan: rebasing.FilePlan) -> None:
    """Make the file what the plan says. An undo that broke off can be tried again, as this is repeatable."""
    location = plan.location
    if plan.file is None and plan.write.trashed is not None:
        _bring_back(access, plan.write, plan.wanted)
    elif plan.file is None and plan.wanted is not None:
        writing.write(access, location, plan.wanted, replacing=None)
    elif plan.file and plan.wanted is None:
        writing.move_to_trash(access, location, replacing=file_tag(plan.file))
    elif plan.file:
        writing.rewrite(access, location, plan.applied_to, plan.records)


def _bring_back(access: Access, write: FileWrite, data: bytes | None) -> None:
    newest = (item.id for item in Trash(access.grant).newest() if item.location == write.location)
    try:
        writing.restore(access, write.trashed or next(newest, ""))
    except NotFound:
        if data is None:
            raise
        writing.write(access, write.location, data, replacing=None)
    if data is not None:
        # An earlier decision may have been undone while the file lay in the trash.
        writing.rewrite(access, write.location, lambda _: data)
