"""An entry under review: what its source says, and what the person has agreed to."""

import json
import time
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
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
from pocketleaf.model import Entry, Kind, SourceName, Verdict
from pocketleaf.serialization import from_json, loads, to_json


@dataclass(frozen=True)
class Review:
    """The person's side."""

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
class Tracked:
    entry: Entry
    present: bool = True
    review: Review = field(default_factory=Review)
    glimpse: DiffSummary | None = None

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
        """What waits for the person."""
        review = self.review
        if (review.known and review.accepted is None) or (review.forgotten and not self.present):
            return []
        if self.present and (review.known or self._is_list()):
            return changes_between(self.accepted, self.statements)
        return whole_change(self.accepted, self.statements)

    def reviewed(self, **changes: Any) -> "Tracked":
        return replace(self, review=replace(self.review, **changes))

    def pinned(self) -> "Tracked":
        """With the accepted statements spelt out, so that they stay when the entry changes."""
        return self.reviewed(accepted=self.accepted)

    def settled(self) -> "Tracked":
        """With everything accepted."""
        return self.reviewed(known=self.present, accepted=None)

    def accepting(self, made: Iterable[Edit]) -> "Tracked":
        return self.reviewed(known=True, accepted=edits.apply_edits(self.accepted, made))

    def as_person_left_it(self, after: "Tracked") -> "Tracked":
        """`after` is this entry once the person has edited it. What they did not touch still waits."""
        if not (self.changes and after.present) or self.changes[0].whole:
            return after.settled()
        made = edits_between(self.statements, after.statements)
        return after.reviewed(
            known=True, accepted=self.accepting([*self._overtaken_by(made), *made]).accepted
        )

    def keeping(self, changes: Sequence[TextChange]) -> "Tracked":
        """Those that no longer wait are passed over. What is kept outweighs earlier decisions against it."""
        digests = {change.digest for change in changes}
        kept = [change for change in self.changes if change.digest in digests]
        made = [edit for change in kept for edit in change.edits]
        agreed = self.settled() if len(kept) == len(self.changes) else self.accepting(made)
        came, went = {edit.new.key for edit in made if edit.new}, {edit.old.key for edit in made if edit.old}
        amendments = tuple(
            edit
            for edit in self.review.amendments
            if (edit.old.key not in came if edit.old else edit.statement.key not in went)
        )
        forgotten = self.review.forgotten and not came
        verdict = Verdict.FORGOTTEN if forgotten else Verdict.CORRECTED if amendments else Verdict.KEPT
        return agreed.reviewed(
            amendments=amendments, forgotten=forgotten, verdict=verdict, decided=time.time()
        )

    def amending(self, made: Sequence[Edit]) -> "Tracked":
        """With edits that its source does not get. The changes that they answer no longer wait."""
        whole = any(change.whole for change in self.changes)
        answered = self.settled() if whole else self.accepting(self._overtaken_by(made))
        return answered.reviewed(amendments=(*self.review.amendments, *made))

    def _overtaken_by(self, made: Sequence[Edit]) -> list[Edit]:
        """The waiting edits whose statements these touch. Of two in the same words, one touches one."""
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
        """A new file of many memories is reviewed line by line; any other entry is one thought."""
        entry = self.entry
        if entry.kind is not Kind.MEMORY or entry.key or entry.facts.is_topic_file:
            return False
        return all(statement.shape is not Shape.FIELD for statement in self.statements)


def stored_entry(entry: Entry) -> str:
    """Return the entry as JSON, without what its row has in columns."""
    fields = to_json(entry)
    return json.dumps({name: fields[name] for name in fields if name not in ("location", "kind", "changed")})


def loaded(row: Mapping[str, Any], source: SourceName) -> Tracked:
    location = {"source": source, "path": row["path"]}
    columns = {"location": location, "kind": row["kind"], "changed": row["changed"]}
    entry = from_json(Entry, json.loads(row["entry"]) | columns)
    glimpse = loads(DiffSummary, row["glimpse"]) if row["glimpse"] else None
    return Tracked(entry, bool(row["present"]), loads(Review, row["review"]), glimpse)
