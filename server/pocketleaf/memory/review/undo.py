"""Undoing takes a decision back, and leaves what agents have written since."""

import logging
from collections.abc import Sequence
from dataclasses import replace

from pocketleaf.content.editable import Editable
from pocketleaf.content.revisions.agent_text import agent_text
from pocketleaf.content.revisions.comparing import edits_between, steps_between
from pocketleaf.content.revisions.edits import apply_edits
from pocketleaf.content.revisions.statements import split
from pocketleaf.errors import Conflict, NotFound, PocketleafError
from pocketleaf.formats.format import NotRewritable, Rewriter
from pocketleaf.formats.rewriting.text import revise_text
from pocketleaf.library import writing
from pocketleaf.library.access import Access
from pocketleaf.library.files import file_tag
from pocketleaf.memory.review import queue
from pocketleaf.memory.review.decide import rewrites
from pocketleaf.memory.review.decide.transaction import lock_files, publish, require_right
from pocketleaf.memory.review.observe import writes
from pocketleaf.memory.review.tables import ReviewStore
from pocketleaf.memory.review.tables.decisions import UNDO_DAYS, Decision, FileWrite, ReviewChange
from pocketleaf.memory.review.tracked import TrackedEntry
from pocketleaf.model import Entry, Location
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
    reviews, number = ReviewStore(access.grant), made.id
    for source in made.summary.sources:
        require_right(access, access.readable.stored(source, ""))
    with reviews.read() as tables:
        steps = tables.decisions.steps(made)
        files = [each.entry.location for each in tables.entries.get(list(steps.reviews)).values()]
    files += (write.location for write in steps.writes)
    for location in files:
        require_right(access, location)
    with lock_files(access, files):
        with reviews.read() as tables:
            # Another undo of it may have come first, or the decision itself may have gone on.
            if tables.decisions.steps(made) != steps or not (steps.writes or steps.reviews):
                raise _gone()
        for location in {write.location for write in steps.writes}:
            writes.observe_file(access, location)
        with reviews.read() as tables:
            current = tables.entries.get(list(steps.reviews))
        if made.finished and not (current or steps.writes):
            raise Conflict("What this decision was about is no longer there, so it can't be undone.")
        for write in reversed(steps.writes):
            _reverse(access, write)
        with reviews.write() as tables:
            restored = [
                _as_before(tracked, current.get(tracked.id, tracked), steps.reviews[tracked.id])
                if made.finished
                else replace(tracked, review=steps.reviews[tracked.id].before)
                for tracked in tables.entries.get(list(steps.reviews)).values()
            ]
            for tracked in restored:
                tables.entries.put(tracked)
            tables.decisions.remove(number)
        amended = {
            entry
            for entry, change in steps.reviews.items()
            if change.before.is_amended or change.after.is_amended
        }
        publish(access, [each for each in restored if each.id in amended])
    return list(steps.reviews)


def _gone() -> NotFound:
    return NotFound(f"This decision has been undone already, or is more than {UNDO_DAYS} days old.")


def _as_before(tracked: TrackedEntry, current: TrackedEntry, change: ReviewChange) -> TrackedEntry:
    """Restore the person's side. `current` is the entry just before the undo, whose later decisions stay."""
    before, after = change.before, change.after
    if current.with_accepted_copy().review == after:
        return replace(tracked, review=before)
    accepted = apply_edits(current.accepted, edits_between(after.accepted or (), before.accepted or ()))
    later = [edit for edit in current.review.amendments if edit not in after.amendments]
    forgotten = current.review.forgotten if before.forgotten == after.forgotten else before.forgotten
    return replace(tracked, review=current.review).with_review(
        known=before.known or bool(accepted),
        accepted=accepted,
        amendments=(
            *(
                edit
                for edit in before.amendments
                if edit not in after.amendments or edit in current.review.amendments
            ),
            *later,
        ),
        forgotten=forgotten,
        verdict=before.verdict if current.review.decided == after.decided else current.review.verdict,
    )


def _reverse(access: Access, write: FileWrite) -> None:
    """Reverse a write, unless it is reversed already, so that an undo that broke off can be tried again."""
    location = write.location
    with ReviewStore(access.grant).read() as tables:
        before, after = (
            tables.versions.content(side) if side else None for side in (write.before, write.after)
        )
    try:
        file = access.source(location.source).open(location.path)
    except NotFound:
        file = None
    if file and before is not None and after is not None:
        writing.rewrite(access, location, lambda now: _reversed_in(access, location, now, before, after))
    elif file and file.read(0, file.size) != (before if after is None else after):
        raise _overtaken(location)
    elif file and after is not None:
        writing.move_to_trash(access, location, replacing=file_tag(file))
    elif not file and write.trashed is not None:
        _bring_back(access, write.trashed, location, before)
    elif not file and before is not None:
        raise _overtaken(location)


def _bring_back(access: Access, trashed: str, location: Location, data: bytes | None) -> None:
    newest = (item.id for item in Trash(access.grant).newest() if item.location == location)
    try:
        writing.restore(access, trashed or next(newest, ""))
    except NotFound:
        if data is None:
            raise
        writing.write(access, location, data, replacing=None)


def _reversed_in(access: Access, location: Location, now: Editable, before: bytes, after: bytes) -> bytes:
    if now.data in (before, after):
        return before
    try:
        wanted, made = (rewrites.entries_of(access, location, data) for data in (before, after))
        old, new = (Editable.of(data, location.name).text for data in (before, after))
        # A store without records is no longer recognised as one.
        rewriter = rewrites.rewriter_of(access, location, before if any(wanted) else after)
        if rewriter.has_records:
            return _records_reversed(access, location, rewriter, now, wanted, made, old)
        edits = steps_between(split(new), split(old))
        return now.encode(revise_text(now.text, edits, tuple))
    except NotRewritable:
        raise _overtaken(location) from None


def _records_reversed(
    access: Access,
    location: Location,
    rewriter: Rewriter,
    now: Editable,
    wanted: dict[str, Entry],
    made: dict[str, Entry],
    origin: str,
) -> bytes:
    differing = [key for key in wanted | made if _digest(wanted.get(key)) != _digest(made.get(key))]
    # Records that return come first: with them come the relations that their neighbours lack.
    for key in sorted(differing, key=made.__contains__):
        entry = rewrites.entries_of(access, location, now.data).get(key)
        if _digest(entry) == _digest(wanted.get(key)):
            continue
        if entry and key not in wanted:
            text = rewriter.remove(now.text, entry)
        elif entry and key in made:
            edits = agent_text(made[key]).steps_to(agent_text(wanted[key]))
            text = rewriter.revise(now.text, entry, edits, lambda: [origin])
        elif not entry and key not in made:
            text = rewriter.restore(now.text, wanted[key], origin)
        else:
            raise NotRewritable
        now = now.with_content(now.encode(text))
    return now.data


def _digest(entry: Entry | None) -> str:
    return agent_text(entry).digest if entry else ""


def _overtaken(location: Location) -> Conflict:
    return Conflict(
        f"{location.name} has changed in the same place since, so this can't be undone. "
        "Its history has every version."
    )
