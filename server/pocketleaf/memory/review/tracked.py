"""A tracked entry holds what its source says and what the person has accepted. The difference waits."""

import time
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from pocketleaf.content.revisions import edits
from pocketleaf.content.revisions.agent_text import AgentText, agent_text
from pocketleaf.content.revisions.changes import TextChange, changes_between, whole_change
from pocketleaf.content.revisions.comparing import edits_between
from pocketleaf.content.revisions.edits import Edit
from pocketleaf.content.revisions.statements import Shape, Statement
from pocketleaf.content.revisions.summary import DiffSummary
from pocketleaf.memory.review.states import UNDATED, ReviewEvent, next_state
from pocketleaf.model import Entry, Kind, Verdict

REVIEWED_KINDS = (Kind.MEMORY, Kind.REFLECTION, Kind.INSTRUCTIONS, Kind.SKILL)


@dataclass(frozen=True)
class Review:
    """This is the person's side of a tracked entry."""

    # False until they have accepted that the entry exists, and once they have accepted that it is gone.
    known: bool = True
    # The statements that they agreed to; None while those are the entry's own.
    accepted: Sequence[Statement] | None = None
    # Decisions that could not be written to the source, and so are applied to whatever is read from it.
    amendments: Sequence[Edit] = ()
    forgotten: bool = False
    verdict: Verdict = Verdict.UNREVIEWED
    decided: float | None = None

    @property
    def is_amended(self) -> bool:
        return self.forgotten or bool(self.amendments)


@dataclass(frozen=True)
class TrackedEntry:
    entry: Entry
    present: bool = True
    review: Review = field(default_factory=Review)
    diff_summary: DiffSummary | None = None

    @property
    def id(self) -> str:
        return self.entry.id

    @property
    def text(self) -> str:
        return self.entry.text

    @property
    def agent_text(self) -> AgentText:
        return agent_text(self.entry)

    @property
    def amended(self) -> AgentText:
        """Return its words with the decisions applied that its source does not hold."""
        return self.agent_text.amend(self.review.amendments)

    @property
    def is_under_review(self) -> bool:
        """Tell whether its page has anything to ask or to show."""
        return self.present and bool(is_reviewed(self.entry) or self.changes or self.review.is_amended)

    @property
    def digest(self) -> str:
        """Return the digest of the words that agents are given, which is what the verdict is about."""
        amended = self.amended
        return (amended if amended == self.agent_text else amended.mask()).digest

    @cached_property
    def statements(self) -> list[Statement]:
        return self.agent_text.statements if self.present else []

    @property
    def accepted(self) -> Sequence[Statement]:
        if not self.review.known:
            return []
        return self.statements if self.review.accepted is None else self.review.accepted

    @cached_property
    def changes(self) -> list[TextChange]:
        """Return the changes that wait for the person."""
        review = self.review
        if (review.known and review.accepted is None) or (review.forgotten and not self.present):
            return []
        if self.present and (review.known or self._is_list()):
            return changes_between(self.accepted, self.statements)
        return whole_change(self.accepted, self.statements)

    def with_review(self, **changes: Any) -> "TrackedEntry":
        return replace(self, review=replace(self.review, **changes))

    def after(self, event: ReviewEvent) -> "TrackedEntry":
        """Return the entry in the state that the event leads to."""
        decided = self.review.decided if event in UNDATED else time.time()
        return self.with_review(verdict=next_state(self.review.verdict, event), decided=decided)

    def with_accepted_copy(self) -> "TrackedEntry":
        """Store the accepted statements apart, so that they stay when the entry changes."""
        return self.with_review(accepted=self.accepted)

    def accept_all(self) -> "TrackedEntry":
        return self.with_review(known=self.present, accepted=None)

    def accept(self, made: Iterable[Edit]) -> "TrackedEntry":
        return self.with_review(known=True, accepted=edits.apply_edits(self.accepted, made))

    def after_own_edit(self, after: "TrackedEntry") -> "TrackedEntry":
        """Return `after`, the person's edit of this entry, with what they left alone still waiting."""
        if not (self.changes and after.present) or self.changes[0].whole:
            return after.accept_all()
        made = edits_between(self.statements, after.statements)
        return after.with_review(
            known=True, accepted=self.accept([*self._overtaken_by(made), *made]).accepted
        )

    def keep(self, changes: Sequence[TextChange]) -> "TrackedEntry":
        """Accept those of the changes that still wait, and drop the amendments that go against them."""
        digests = {change.digest for change in changes}
        kept = [change for change in self.changes if change.digest in digests]
        made = [edit for change in kept for edit in change.edits]
        agreed = self.accept_all() if len(kept) == len(self.changes) else self.accept(made)
        came, went = {edit.new.key for edit in made if edit.new}, {edit.old.key for edit in made if edit.old}
        amendments = tuple(
            edit
            for edit in self.review.amendments
            if (edit.old.key not in came if edit.old else edit.statement.key not in went)
        )
        forgotten = self.review.forgotten and not came
        # Decisions that the file does not hold may outlast the keeping.
        event = ReviewEvent.FORGET if forgotten else ReviewEvent.CORRECT if amendments else ReviewEvent.KEEP
        return agreed.with_review(amendments=amendments, forgotten=forgotten).after(event)

    def amend(self, made: Sequence[Edit]) -> "TrackedEntry":
        """Add edits that the source does not get. The changes that they answer no longer wait."""
        whole = any(change.whole for change in self.changes)
        answered = self.accept_all() if whole else self.accept(self._overtaken_by(made))
        return answered.with_review(amendments=(*self.review.amendments, *made))

    def _overtaken_by(self, made: Sequence[Edit]) -> list[Edit]:
        """Return the waiting edits whose statements these edits touch, one for each."""
        dropped = Counter(edit.old.key for edit in made if edit.old)
        brought = Counter(edit.new.key for edit in made if edit.new)
        found = []
        for edit in (edit for change in self.changes for edit in change.edits):
            for side, counts in ((edit.new, dropped), (edit.old, brought)):
                if side and counts[side.key]:
                    counts[side.key] -= 1
                    found.append(edit)
                    break
        return found

    def _is_list(self) -> bool:
        """Tell whether this is a file of many memories, which is reviewed line by line even when new."""
        entry = self.entry
        if entry.kind is not Kind.MEMORY or entry.key or entry.facts.is_topic_file:
            return False
        return all(statement.shape is not Shape.FIELD for statement in self.statements)


def is_reviewed(entry: Entry) -> bool:
    return not entry.part and (entry.kind in REVIEWED_KINDS or bool(entry.facts.remembered_by))
