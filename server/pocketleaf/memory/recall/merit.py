"""What an entry is worth, whatever was asked: trust, importance, recency and its record."""

import math
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum

from pocketleaf.content.revisions.agent_text import agent_text
from pocketleaf.library.access import Access
from pocketleaf.memory.recall import outcomes
from pocketleaf.memory.recall.outcomes import Record, origin_of
from pocketleaf.memory.recall.passages import Passage, body_of, digest_of
from pocketleaf.memory.recall.tables import Outcomes, Said, Sayings, Tally
from pocketleaf.memory.review.queue import review_statuses
from pocketleaf.model import Entry, Kind

CONVERSATIONS_FOR_TRUST = 3
USUAL_IMPORTANCE = 0.5


class Trust(StrEnum):
    AUTHORITATIVE = "authoritative"
    TRUSTED = "trusted"
    UNCONFIRMED = "unconfirmed"


_TRUST_FACTORS = {Trust.AUTHORITATIVE: 1.5, Trust.TRUSTED: 1.25, Trust.UNCONFIRMED: 1.0}


@dataclass(frozen=True)
class Merit:
    trust: Trust
    # In how many an agent has said this.
    conversations: int
    confirmed: float
    importance: float
    recency: float
    standing: bool
    origin: str
    accuracy: Tally
    record: Record
    awaits_review: bool

    @property
    def factors(self) -> dict[str, float]:
        """Each is 1 for a new entry that nothing is known of."""
        return {
            "trust": _TRUST_FACTORS[self.trust],
            "importance": 0.5 + self.importance,
            "recency": self.recency,
            "record": _factor(self.record.tally),
            "origin": _factor(self.accuracy),
        }

    @property
    def weight(self) -> float:
        return math.prod(self.factors.values())


class Merits:
    """Looks up what is known of some entries, all at once."""

    def __init__(self, access: Access, entries: Sequence[Entry]) -> None:
        ids = [entry.id for entry in entries]
        self._standings = review_statuses(access, ids)
        self._sayings = Sayings(access.grant).of(ids)
        self._outcomes = Outcomes(access.grant).of(ids)
        self._accuracies = outcomes.accuracies(access)
        self._decay = access.settings.recall_decay
        # Only of these does the text matter.
        self.said_again = list(self._sayings)

    def of(self, entry: Entry, passages: Sequence[Passage] = ()) -> Merit:
        """Of these passages, else of the whole entry."""
        review = self._standings[entry.id]
        said = _said(entry, passages, self._sayings.get(entry.id, {}))
        record = Record.of(entry, self._outcomes.get(entry.id, []))
        helped = [outcome.time for outcome in record.outcomes if outcome.success]
        # The catalog may hold words that review has yet to see. A list's entries come without their text.
        vouched = review.confirmed and (not entry.full_text or agent_text(entry).digest == review.digest)
        decided = review.decided if vouched else None
        # A date that lies ahead, such as a deadline, confirms nothing.
        written = min(outcomes.timestamp(entry), entry.changed)
        confirmed = max(written, said.last, decided or 0, *helped)
        standing = entry.kind is Kind.INSTRUCTIONS or entry.facts.type.lower() == "feedback"
        days = 0 if standing else max(time.time() - confirmed, 0) / (24 * 3600)
        repeated = Trust.TRUSTED if said.conversations >= CONVERSATIONS_FOR_TRUST else Trust.UNCONFIRMED
        return Merit(
            Trust.AUTHORITATIVE if vouched else repeated,
            said.conversations,
            confirmed,
            importance_of(entry),
            1 / (1 + self._decay * days),
            standing,
            origin_of(entry),
            self._accuracies.get(origin_of(entry), Tally()),
            record,
            bool(review.waiting),
        )


def merits_of(access: Access, entries: Sequence[Entry]) -> dict[str, Merit]:
    """For a list, whose entries come without their text."""
    merits = Merits(access, entries)
    loaded = access.catalog.entries.load(merits.said_again)
    return {entry.id: merits.of(loaded.get(entry.id, entry)) for entry in entries}


def importance_of(entry: Entry) -> float:
    return USUAL_IMPORTANCE if entry.facts.importance is None else entry.facts.importance


def _said(entry: Entry, passages: Sequence[Passage], sayings: Mapping[str, Said]) -> Said:
    if not sayings:
        return Said()
    whole = sayings.get(digest_of(body_of(entry)), Said())
    return max(whole, min((sayings.get(passage.digest, Said()) for passage in passages), default=Said()))


def _factor(tally: Tally) -> float:
    """Between 0.5 and 1.5. Two imagined outcomes of each sort keep the first real one from deciding it."""
    return 0.5 + (tally.successes + 2) / (tally.total + 4)
