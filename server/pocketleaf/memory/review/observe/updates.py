"""These functions work out what becomes of a tracked entry when it is read again, or is gone."""

import time
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from pocketleaf.content.revisions.comparing import edits_between, similarity
from pocketleaf.content.revisions.summary import DiffSummary
from pocketleaf.memory.review.states import ReviewEvent
from pocketleaf.memory.review.tables import ReviewTables
from pocketleaf.memory.review.tracked import Review, TrackedEntry
from pocketleaf.model import Entry, Location, Verdict

# The share of words from which a record that came is taken for one that went.
SAME_RECORD = 0.6

_MAX_COMPARED = 60


def seen(before: TrackedEntry | None, entry: Entry, *, needs_review: bool) -> TrackedEntry:
    """Return the entry after a new reading, or `before` itself if nothing differs."""
    now = TrackedEntry(entry)
    if before is None or not (before.present or before.review.known):
        return replace(now, review=Review(known=not needs_review))
    if before.present and before.agent_text.says_the_same(now.agent_text):
        same = _comparable(before.entry) == _comparable(entry)
        return before if same else replace(before, entry=replace(entry, changed=before.entry.changed))
    diff_summary = (
        DiffSummary.of(edits_between(before.statements, now.statements)) if before.present else None
    )
    now = replace(
        now, review=before.with_accepted_copy().review, diff_summary=diff_summary or before.diff_summary
    )
    return now if needs_review else now.accept_all().after(ReviewEvent.CHANGE_PASSES)


def gone(before: TrackedEntry) -> TrackedEntry:
    """Return the entry after an agent has deleted it."""
    entry = replace(before.entry, changed=time.time())
    return replace(before.with_accepted_copy(), entry=entry, present=False, diff_summary=None)


def deleted(before: TrackedEntry) -> TrackedEntry:
    """Return the entry after a person has deleted it."""
    return gone(before).accept_all().with_review(forgotten=False)


def written(before: TrackedEntry | None, entry: Entry) -> TrackedEntry:
    """Return the entry after a person has saved it."""
    after = seen(before, entry, needs_review=False)
    same = before is not None and before.agent_text.says_the_same(after.agent_text)
    if before and same and before.present:
        return after
    if before and same:
        return after.with_review(verdict=before.review.verdict).after(ReviewEvent.RESTORE)
    if before and before.present:
        return before.after_own_edit(after).after(ReviewEvent.EDIT)
    return after.after(ReviewEvent.CREATE)


def match_renames(tables: ReviewTables, ids: Iterable[str]) -> set[Location]:
    """Pair each entry that has just come or gone with one that went or came, as after a move or a rewrite.

    Return the files whose entries have gained amendments by that, and so have to be read again.
    """
    amended = set()
    for each in ids:
        one = tables.entries.get([each]).get(each)
        if not one or one.present == one.review.known:
            continue
        pairs = [
            (other, one) if one.present else (one, other)
            for other in tables.entries.counterparts(one, _MAX_COMPARED)
        ]
        # Of several with the same text, the one with the same name is the likeliest.
        best = max(pairs, key=lambda pair: (_match_score(*pair), _same_name(*pair)), default=None)
        if not best or _match_score(*best) < SAME_RECORD:
            continue
        old, new = best
        diff_summary = DiffSummary.of(edits_between(old.accepted, new.statements))
        tables.entries.succeed(old.id, replace(new, review=old.review, diff_summary=diff_summary))
        if old.entry.location != new.entry.location:
            tables.versions.join(old.entry.location, new.entry.location)
        if old.review.is_amended:
            amended.add(new.entry.location)
    return amended


def _same_name(old: TrackedEntry, new: TrackedEntry) -> bool:
    return (old.entry.location.name, old.entry.key) == (new.entry.location.name, new.entry.key)


def _match_score(old: TrackedEntry, new: TrackedEntry) -> float:
    first, second = old.entry, new.entry
    # Another agent, or the same in another project, has been told something new.
    if (first.kind, first.facts.project, first.facts.agent) != (
        second.kind,
        second.facts.project,
        second.facts.agent,
    ):
        return 0
    if first.location != second.location:
        # A title may come from the file's name, and what the person confirmed was the old one.
        retitled = first.title != second.title and old.review.verdict is not Verdict.UNREVIEWED
        return float(old.text == new.text and not retitled)
    # A record that has an id of its own is not another one, however alike they are. Amendments fit only the
    # words that they were made for.
    return 0 if _has_id(first) or old.review.amendments else similarity(old.text, new.text)


def _has_id(entry: Entry) -> bool:
    """Tell whether a record has an id of its own. A key made from content has twelve hexadecimal digits."""
    return len(entry.key) != 12 or bool(entry.key.strip("0123456789abcdef"))


def _comparable(entry: Entry) -> tuple[Any, ...]:
    """Return the entry's content, without what moves whenever a neighbour in the same file does."""
    facts = replace(entry.facts, position=None)
    return entry.title, entry.kind, entry.snippet, entry.full_text, entry.tags, facts
