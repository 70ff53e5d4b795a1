"""These functions work out what becomes of a tracked entry when it is read again, or is gone."""

import time
from dataclasses import replace
from typing import Any

from pocketleaf.content.revisions import sentences
from pocketleaf.content.revisions.alignment import edits_between
from pocketleaf.content.revisions.merging import merge, take_theirs
from pocketleaf.content.revisions.statements import Statement
from pocketleaf.content.revisions.summary import DiffSummary
from pocketleaf.content.revisions.wording import Wording
from pocketleaf.memory.review.states import ReviewEvent
from pocketleaf.memory.review.tables import ReviewTables
from pocketleaf.memory.review.tracked import Review, TrackedEntry, brought_by, union
from pocketleaf.model import Entry, Verdict


def seen(before: TrackedEntry | None, entry: Entry, *, needs_review: bool) -> TrackedEntry:
    """Return the entry after a new reading, or `before` itself if nothing differs."""
    now = TrackedEntry(entry)
    if before is None or not (before.present or before.review.known):
        rejected = before.review.rejected if before else ()
        return replace(now, review=Review(known=not needs_review, rejected=rejected))
    if before.present and before.agent_text.says_the_same(now.agent_text):
        same = _comparable(before.entry) == _comparable(entry)
        return before if same else replace(before, entry=replace(entry, changed=before.entry.changed))
    edits = edits_between(before.source.statements, now.source.statements) if before.present else []
    review = following_source(before.with_accepted_copy().review, before.agent_text.wording, now.source)
    now = replace(now, review=review, diff_summary=DiffSummary.of(edits) or before.diff_summary)
    return now if needs_review else now.accept_all().after(ReviewEvent.CHANGE_PASSES)


def following_source(review: Review, old: Wording, new: Wording) -> Review:
    """Merge what an agent changed in the source into the text that the person wants.

    The agent has not seen the decisions, so where it changes the same statement, the person's version holds.
    """
    if review.wanted is None:
        return review
    disputed: list[Statement] = []

    def resolve(wanted: Statement | None, written: Statement | None) -> Statement | None:
        disputed.extend(filter(None, [written]))
        return written or wanted

    wanted = merge(old, review.wanted, new, resolve)
    withheld = union(review.withheld, map(sentences.digest_of, disputed))
    return replace(review, wanted=None if wanted == new else wanted, withheld=withheld)


def screened(tables: ReviewTables, tracked: TrackedEntry) -> TrackedEntry:
    """Withhold the waiting changes that bring back words which the person has rejected."""
    if not (tracked.present and tracked.changes):
        return tracked
    brought = brought_by(tracked.changes)
    wrapped = [
        (run, sentences.phrases_of([sentences.joined(run)])) for run in sentences.wrapped_lines(brought)
    ]
    own = sentences.phrases_of(brought)
    phrases = own.union(*(each for _, each in wrapped))
    found = phrases.intersection(tracked.review.rejected) | tables.entries.rejected(tracked.entry, phrases)
    found -= sentences.phrases_of(tracked.accepted.statements) if found else set()
    # Lines that say it only together are each withheld by their own words. The shortest run is enough.
    for phrase in found - own:
        shortest = min((run for run, each in wrapped if phrase in each), key=len)
        found |= sentences.statement_digests(shortest)
    return tracked.with_review(withheld=union(tracked.review.withheld, found)) if found else tracked


def passed(tracked: TrackedEntry) -> TrackedEntry:
    """Return the entry with its waiting changes accepted unseen, which ends any confirmation."""
    edits = [edit for change in tracked.changes if not change.whole for edit in change.edits]
    now = replace(tracked.accept_all(), diff_summary=DiffSummary.of(edits))
    return now.after(ReviewEvent.CHANGE_PASSES).with_review(passed=time.time())


def gone(before: TrackedEntry) -> TrackedEntry:
    """Return the entry after an agent has deleted it."""
    entry = replace(before.entry, changed=time.time())
    return replace(before.with_accepted_copy(), entry=entry, present=False, diff_summary=None)


def deleted(before: TrackedEntry) -> TrackedEntry:
    """Return the entry after a person has deleted it."""
    return gone(before).accept_all().with_review(forgotten=False, wanted=None)


def written(before: TrackedEntry | None, entry: Entry) -> TrackedEntry:
    """Return the entry after a person has saved it. What they left alone goes on waiting."""
    after = seen(before, entry, needs_review=False)
    same = before is not None and before.agent_text.says_the_same(after.agent_text)
    if before and same and before.present:
        return after
    if before and same:
        return after.with_review(verdict=before.review.verdict).after(ReviewEvent.RESTORE)
    if not (before and before.present):
        return after.after(ReviewEvent.CREATE)
    after = after.with_review(withheld=before.review.withheld, seen=None, forgotten=False)
    if before.changes and not before.changes[0].whole:
        after = after.with_review(accepted=merge(before.current, before.accepted, after.current, take_theirs))
    return after.rejecting_from(before.current).after(ReviewEvent.EDIT)


def is_worth_keeping(tracked: TrackedEntry) -> bool:
    """Tell whether an entry that is gone has to stay on record."""
    return (
        tracked.review.known or bool(tracked.review.rejected) or tracked.review.verdict is Verdict.FORGOTTEN
    )


def _comparable(entry: Entry) -> tuple[Any, ...]:
    """Return the entry's content, without what moves whenever a neighbour in the same file does."""
    facts = replace(entry.facts, position=None)
    return entry.title, entry.kind, entry.snippet, entry.full_text, entry.tags, facts
