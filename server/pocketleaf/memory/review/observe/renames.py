"""An entry that comes is matched with one that went, as after a file's move or a record's rewrite."""

from collections.abc import Iterable
from dataclasses import replace

from pocketleaf.content.revisions.alignment import edits_between, similarity
from pocketleaf.content.revisions.summary import DiffSummary
from pocketleaf.formats.reading.locators import DIGEST
from pocketleaf.formats.reading.projects import same_project
from pocketleaf.memory.review.observe import updates
from pocketleaf.memory.review.states import CONFIRMED
from pocketleaf.memory.review.tables import ReviewTables
from pocketleaf.memory.review.tracked import TrackedEntry, union
from pocketleaf.model import Entry, Location, Verdict

# The share of a record's words, or of a file's statements, from which one that came is the one that went.
SAME_RECORD = 0.6

_MAX_COMPARED = 60


def match_renames(tables: ReviewTables, ids: Iterable[str]) -> set[Location]:
    """Pair each entry that has just come or gone with its counterpart, which then gets its review.

    Return the files to be read again, as their entries may have inherited corrections and cues.
    """
    changed = set()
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
        review = updates.following_source(old.review, old.agent_text.wording, new.source)
        review = replace(review, rejected=union(review.rejected, new.review.rejected))
        review = replace(review, verdict=Verdict.UNREVIEWED) if _is_retitled(old, new) else review
        successor = updates.screened(tables, replace(new, review=review))
        edits = edits_between(successor.accepted.statements, successor.current.statements)
        tables.entries.succeed(old.id, replace(successor, diff_summary=DiffSummary.of(edits)))
        if old.entry.location != new.entry.location:
            tables.versions.join(old.entry.location, new.entry.location)
        changed.add(new.entry.location)
    return changed


def record_likeness(first: Entry, second: Entry) -> float:
    """Return how likely one record is the other in new words. One with an id of its own is only itself."""
    by_content = all(DIGEST.fullmatch(each.key) and not each.facts.has_own_id for each in (first, second))
    return max(similarity(first.text, second.text), 0.01) if by_content else 0


def _same_name(old: TrackedEntry, new: TrackedEntry) -> bool:
    return (old.entry.location.name, old.entry.key) == (new.entry.location.name, new.entry.key)


def _match_score(old: TrackedEntry, new: TrackedEntry) -> float:
    first, second = old.entry, new.entry
    # Another agent, or the same in another project, has been told something new.
    # The very same words under the same project's name are a folder that was moved.
    is_moved = (first.facts.project, first.text) == (second.facts.project, second.text)
    if (first.kind, first.facts.agent) != (second.kind, second.facts.agent) or not (
        is_moved or same_project(first.facts, second.facts)
    ):
        return 0
    if first.location == second.location:
        return record_likeness(first, second)
    if first.key or second.key:
        return float(first.text == second.text)
    # A title may come from the file's name, so a confirmed file is asked about again, unless that would
    # lose decisions.
    if first.text == second.text:
        return float(not (_is_retitled(old, new) and not old.review.is_unwritten))
    said_before, said_now = (
        {each.key for each in side.agent_text.wording.statements if not each.is_label} for side in (old, new)
    )
    shared = len(said_before & said_now)
    return 2 * shared / (len(said_before) + len(said_now)) if shared else 0


def _is_retitled(old: TrackedEntry, new: TrackedEntry) -> bool:
    is_moved = old.entry.location != new.entry.location
    return is_moved and old.entry.title != new.entry.title and old.review.verdict in CONFIRMED
