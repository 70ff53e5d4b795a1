"""What becomes of a tracked entry when it is seen again, or is seen no more."""

import time
from dataclasses import replace
from typing import Any

from pocketleaf.content.revisions.comparing import edits_between, similarity
from pocketleaf.content.revisions.summary import DiffSummary
from pocketleaf.model import Entry, Kind, Verdict
from pocketleaf.state.review.ledger import Ledger
from pocketleaf.state.review.tracked import Review, Tracked

REVIEWED_KINDS = (Kind.MEMORY, Kind.REFLECTION, Kind.INSTRUCTIONS, Kind.SKILL)
# The share of words from which a record that came is taken for one that went.
SAME_RECORD = 0.6

_MAX_MATCHED = 60


def is_reviewed(entry: Entry) -> bool:
    return not entry.part and (entry.kind in REVIEWED_KINDS or bool(entry.facts.remembered_by))


def seen(before: Tracked | None, entry: Entry, *, news: bool) -> Tracked:
    """Gives `before` itself if nothing differs. Without `news`, a difference is accepted unasked."""
    now = Tracked(entry)
    if before is None or not (before.present or before.review.known):
        return replace(now, review=Review(known=not news))
    if before.present and before.agent_text.says_the_same(now.agent_text):
        same = _gist(before.entry) == _gist(entry)
        return before if same else replace(before, entry=replace(entry, changed=before.entry.changed))
    glimpse = DiffSummary.of(edits_between(before.statements, now.statements)) if before.present else None
    now = replace(now, review=before.pinned().review, glimpse=glimpse or before.glimpse)
    return now if news else now.settled().reviewed(verdict=Verdict.UNREVIEWED)


def gone(before: Tracked) -> Tracked:
    entry = replace(before.entry, changed=time.time())
    return replace(before.pinned(), entry=entry, present=False, glimpse=None)


def deleted(before: Tracked) -> Tracked:
    """By a person."""
    return gone(before).settled().reviewed(forgotten=False)


def written(before: Tracked | None, entry: Entry) -> Tracked:
    """The entry as a person has saved it."""
    after = seen(before, entry, news=False)
    same = before is not None and before.agent_text.says_the_same(after.agent_text)
    if before and same and before.present:
        return after
    if before and same:
        returned = before.review.verdict is Verdict.FORGOTTEN
        return after.reviewed(verdict=Verdict.UNREVIEWED if returned else before.review.verdict)
    if before and before.present:
        return before.as_person_left_it(after).reviewed(verdict=Verdict.CORRECTED, decided=time.time())
    return after.reviewed(verdict=Verdict.WRITTEN, decided=time.time())


def match_up(ledger: Ledger, source: str) -> None:
    """A renamed file, or a rewritten record without an id, looks like one entry gone and another come."""
    departures = ledger.waiting_whole(source, _MAX_MATCHED, present=False)
    arrivals = ledger.waiting_whole(source, _MAX_MATCHED, present=True) if departures else []
    for old in (each for each in departures if not each.review.amendments):
        new = max(arrivals, key=lambda each: _kinship(old, each), default=None)
        if new and _kinship(old, new) >= SAME_RECORD:
            arrivals.remove(new)
            ledger.drop([old.id])
            glimpse = DiffSummary.of(edits_between(old.accepted, new.statements))
            ledger.put(replace(new, review=old.review, glimpse=glimpse))


def _kinship(old: Tracked, new: Tracked) -> float:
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
    """A key that was made from the content has twelve hexadecimal digits."""
    return len(entry.key) != 12 or bool(entry.key.strip("0123456789abcdef"))


def _gist(entry: Entry) -> tuple[Any, ...]:
    """Leaves out what moves whenever a neighbour in the same file does."""
    facts = replace(entry.facts, position=None)
    return entry.title, entry.kind, entry.snippet, entry.full_text, entry.tags, facts
