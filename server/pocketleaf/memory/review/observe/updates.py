"""These functions work out what becomes of a tracked entry when it is read again, or is gone."""

import time
from dataclasses import replace
from typing import Any

from pocketleaf.content.revisions.comparing import edits_between, similarity
from pocketleaf.content.revisions.summary import DiffSummary
from pocketleaf.memory.review.states import ReviewEvent
from pocketleaf.memory.review.tables.entries import EntryTable
from pocketleaf.memory.review.tracked import Review, TrackedEntry
from pocketleaf.model import Entry, Verdict

# The share of words from which a record that came is taken for one that went.
SAME_RECORD = 0.6

_MAX_MATCHED = 60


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


def match_renames(entries: EntryTable, source: str) -> None:
    """Pair entries that went with entries that came, as after a rename or the rewriting of a record."""
    departures = entries.added_or_removed(source, _MAX_MATCHED, present=False)
    arrivals = entries.added_or_removed(source, _MAX_MATCHED, present=True) if departures else []
    for old in (each for each in departures if not each.review.amendments):
        new = max(arrivals, key=lambda each: _match_score(old, each), default=None)
        if new and _match_score(old, new) >= SAME_RECORD:
            arrivals.remove(new)
            entries.drop([old.id])
            diff_summary = DiffSummary.of(edits_between(old.accepted, new.statements))
            entries.put(replace(new, review=old.review, diff_summary=diff_summary))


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
    # A record that has an id of its own is not another one, however alike they are.
    return 0 if _has_id(first) else similarity(old.text, new.text)


def _has_id(entry: Entry) -> bool:
    """Tell whether a record has an id of its own. A key made from content has twelve hexadecimal digits."""
    return len(entry.key) != 12 or bool(entry.key.strip("0123456789abcdef"))


def _comparable(entry: Entry) -> tuple[Any, ...]:
    """Return the entry's content, without what moves whenever a neighbour in the same file does."""
    facts = replace(entry.facts, position=None)
    return entry.title, entry.kind, entry.snippet, entry.full_text, entry.tags, facts
