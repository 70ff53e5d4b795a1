"""A tracked entry has three texts: its source's, the one that the person wants, and the one they accepted.

The second is the first with those decisions that could not be written. What it has over the third waits.
"""

import time
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from pocketleaf.content.revisions import sentences
from pocketleaf.content.revisions.agent_text import AgentText, agent_text
from pocketleaf.content.revisions.alignment import edits_between
from pocketleaf.content.revisions.changes import Diff, TextChange
from pocketleaf.content.revisions.joining import with_statements
from pocketleaf.content.revisions.merging import merge, take_theirs
from pocketleaf.content.revisions.sentences import statement_digests
from pocketleaf.content.revisions.statements import Edit, Shape, Statement
from pocketleaf.content.revisions.summary import DiffSummary
from pocketleaf.content.revisions.wording import Wording
from pocketleaf.memory.review.states import CONFIRMED, UNDATED, ReviewEvent, next_state
from pocketleaf.model import Entry, Kind, Verdict

REVIEWED_KINDS = (Kind.MEMORY, Kind.REFLECTION, Kind.INSTRUCTIONS, Kind.SKILL)
# A memory up to this length is shown in full with any change to it.
SHOWN_IN_FULL = 1200


@dataclass(frozen=True)
class Review:
    """This is the person's side of a tracked entry. Its digests are those of `sentences.py`."""

    # False until they have accepted that the entry exists, and once they have accepted that it is gone.
    known: bool = True
    # None while nothing waits.
    accepted: Wording | None = None
    # None while the source says what they want.
    wanted: Wording | None = None
    # They forgot it, and its source still has it.
    forgotten: bool = False
    # Sentences that they took out. They are known again in any entry of the source.
    rejected: tuple[str, ...] = ()
    # Sentences that go against a decision. Agents are not given the waiting changes that bring them.
    withheld: tuple[str, ...] = ()
    # The statements that the verdict is about, if they were never shown the others. None stands for all.
    seen: tuple[str, ...] | None = None
    verdict: Verdict = Verdict.UNREVIEWED
    decided: float | None = None
    # When a change last passed without review, because they had allowed that.
    passed: float | None = None

    @property
    def is_unwritten(self) -> bool:
        return self.forgotten or self.wanted is not None


@dataclass(frozen=True)
class TrackedEntry:
    entry: Entry
    present: bool = True
    review: Review = field(default_factory=Review)
    diff_summary: DiffSummary | None = None

    @property
    def id(self) -> str:
        return self.entry.id

    @cached_property
    def agent_text(self) -> AgentText:
        return agent_text(self.entry)

    @cached_property
    def source(self) -> Wording:
        return self.agent_text.wording if self.present else Wording()

    @property
    def current(self) -> Wording:
        return self.source if self.review.wanted is None or not self.present else self.review.wanted

    @property
    def accepted(self) -> Wording:
        if not self.review.known:
            return Wording()
        return self.current if self.review.accepted is None else self.review.accepted

    @cached_property
    def given(self) -> Wording:
        """Return what agents are given: the current text, without what goes against a decision."""
        if not (self.review.withheld and self.present):
            return self.current
        return self.diff.without(filter(self.is_withheld, self.diff.changes))

    @property
    def digest(self) -> str:
        """Return the digest of the words that agents are given, which is what the verdict is about."""
        if self.given == self.source:
            return self.agent_text.digest
        return self.agent_text.reworded(self.given.masked()).digest

    @property
    def unwritten(self) -> list[Edit]:
        """Return the edits that lead from the source's text to the one that agents are given."""
        return edits_between(self.source.statements, self.given.masked().statements)

    @property
    def is_under_review(self) -> bool:
        """Tell whether its page has anything to ask or to show."""
        return self.present and bool(is_reviewed(self.entry) or self.changes or self.review.is_unwritten)

    @property
    def is_confirmed(self) -> bool:
        """Tell whether the person stands behind all of it."""
        return self.review.verdict in CONFIRMED and not self.changes and self.review.seen is None

    @property
    def is_shown_in_full(self) -> bool:
        return (
            self.entry.kind is not Kind.INSTRUCTIONS
            and not self._is_list()
            and (len(self.current.text) <= SHOWN_IN_FULL)
        )

    @cached_property
    def diff(self) -> Diff:
        return Diff(self.accepted, self.current)

    @cached_property
    def changes(self) -> list[TextChange]:
        """Return the changes that wait for the person."""
        review = self.review
        if (review.known and review.accepted is None) or (review.forgotten and not self.present):
            return []
        return self.diff.changes if self.present and (review.known or self._is_list()) else self.diff.whole

    def is_withheld(self, change: TextChange) -> bool:
        brought = (edit.new for edit in change.edits if edit.new)
        return bool(self.review.withheld) and not sentences.phrases_of(brought).isdisjoint(
            self.review.withheld
        )

    def with_review(self, **changes: Any) -> "TrackedEntry":
        return replace(self, review=replace(self.review, **changes))

    def after(self, event: ReviewEvent) -> "TrackedEntry":
        """Return the entry in the state that the event leads to."""
        decided = self.review.decided if event in UNDATED else time.time()
        return self.with_review(verdict=next_state(self.review.verdict, event), decided=decided)

    def with_accepted_copy(self) -> "TrackedEntry":
        """Store the accepted text apart, so that it stays when the entry changes."""
        return self.with_review(accepted=self.accepted)

    def accept_all(self) -> "TrackedEntry":
        return self.with_review(known=self.present, accepted=None, withheld=())

    def with_texts(self, current: Wording, accepted: Wording) -> "TrackedEntry":
        wanted = None if current == self.source else current
        known = self.review.known or bool(accepted.statements) or current == accepted
        return self.with_review(known=known, wanted=wanted, accepted=accepted)

    def keep(self, changes: Collection[TextChange]) -> "TrackedEntry":
        """Accept these of its waiting changes."""
        if not self.present:
            return self.accept_all().after(ReviewEvent.KEEP)
        kept = self.with_texts(self.current, self.diff.only(changes)).after_showing(self, changes)
        if self.review.forgotten and not any(edit.new for change in changes for edit in change.edits):
            return kept
        event = ReviewEvent.KEEP if kept.review.wanted is None else ReviewEvent.CORRECT
        return kept.with_review(forgotten=False).after(event)

    def reject(self, changes: Collection[TextChange]) -> "TrackedEntry":
        """Take these of its waiting changes back. What the person has said of the rest stays."""
        rejected = self.with_texts(self.diff.without(changes), self.accepted)
        if not rejected.diff.changes:
            rejected = self.with_texts(self.accepted, self.accepted)
        return rejected.rejecting_from(self.current)

    def correct(self, change: TextChange, text: str) -> "TrackedEntry":
        """Put this text in the place of a waiting change."""
        typed = (change, text)
        corrected = self.with_texts(self.diff.without([], typed), self.diff.only([change], typed))
        corrected = corrected.rejecting_from(self.current).after_showing(self, [change])
        return corrected.with_review(forgotten=False).after(ReviewEvent.CORRECT)

    def confirm(self, wording: Wording) -> "TrackedEntry":
        """Make this the entry's text, all of which the person has seen."""
        confirmed = self.with_texts(wording, wording).rejecting_from(self.current)
        event = ReviewEvent.KEEP if wording == self.source else ReviewEvent.CORRECT
        return confirmed.with_review(forgotten=False, seen=None).after(event)

    def reword(self, wording: Wording) -> "TrackedEntry":
        """Make this the entry's text. What waits and is not touched by that goes on waiting."""
        return self.with_texts(wording, merge(self.current, self.accepted, wording, take_theirs))

    def forget(self) -> "TrackedEntry":
        # Its labels stay, so that it is still itself if an agent adds to it and that is kept.
        said = (n for n, each in enumerate(self.current.statements) if not _is_header_label(each))
        left = with_statements(self.current, dict.fromkeys(said, ""))
        return self.with_texts(left, left).with_review(forgotten=True).after(ReviewEvent.FORGET)

    def rejecting_from(self, earlier: Wording) -> "TrackedEntry":
        """Record as rejected the sentences of an earlier text that the current one lacks."""
        before, now = ({each.key: each for each in text.statements} for text in (earlier, self.current))
        dropped = sentences.sentences_of(before[key] for key in before.keys() - now.keys())
        dropped -= sentences.phrases_of(self.current.statements) if dropped else set()
        return self.with_review(rejected=union(self.review.rejected, dropped))

    def after_showing(self, before: "TrackedEntry", shown: Iterable[TextChange]) -> "TrackedEntry":
        """Note what has been seen, now that these changes to the entry `before` have been shown."""
        if before.is_shown_in_full:
            return self.with_review(seen=None)
        typed = statement_digests(self.current.statements) - statement_digests(before.current.statements)
        seen = (
            seen_in(before.with_accepted_copy().review) | statement_digests(brought_by(list(shown))) | typed
        )
        return self.with_review(seen=seen_of(self.accepted, seen))

    def _is_list(self) -> bool:
        """Tell whether this is a file of many memories, which is reviewed line by line even when new."""
        entry = self.entry
        if entry.kind is not Kind.MEMORY or entry.key or entry.facts.is_topic_file:
            return False
        return all(statement.shape is not Shape.FIELD for statement in self.source.statements)


def is_reviewed(entry: Entry) -> bool:
    return not entry.part and (entry.kind in REVIEWED_KINDS or bool(entry.facts.remembered_by))


def seen_in(review: Review) -> set[str]:
    """Return the accepted statements that the person stands behind."""
    if review.verdict not in CONFIRMED or not review.accepted:
        return set()
    return statement_digests(review.accepted.statements) if review.seen is None else set(review.seen)


def seen_of(accepted: Wording, seen: set[str]) -> tuple[str, ...] | None:
    """Return the value of `Review.seen` for a text of which these statements were shown."""
    statements = statement_digests(accepted.statements)
    return None if statements <= seen else union(statements & seen)


def union(*digests: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted(set[str]().union(*digests)))


def _is_header_label(statement: Statement) -> bool:
    return statement.shape is Shape.FIELD and statement.is_label


def brought_by(changes: Sequence[TextChange]) -> list[Statement]:
    return [edit.new for change in changes for edit in change.edits if edit.new]
