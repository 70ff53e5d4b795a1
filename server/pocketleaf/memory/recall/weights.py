"""An entry's weight comes from its trust, importance, recency and outcomes, whatever was asked."""

import math
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum

from pocketleaf.content.revisions.agent_text import agent_text
from pocketleaf.facts import SuccessCount
from pocketleaf.library.access import Access
from pocketleaf.memory.recall import outcomes
from pocketleaf.memory.recall.outcomes import OutcomeHistory, origin_of
from pocketleaf.memory.recall.passages import Passage, body_of, digest_of
from pocketleaf.memory.recall.tables import Confirmations, Outcomes, Repetitions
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
class Weight:
    trust: Trust
    # In how many an agent has said this.
    conversations: int
    confirmed: float
    importance: float
    recency: float
    never_decays: bool
    origin: str
    accuracy: SuccessCount
    record: OutcomeHistory
    awaits_review: bool

    @property
    def factors(self) -> dict[str, float]:
        """Return the factors of the weight. Each is 1 for a new entry that nothing is known of."""
        return {
            "trust": _TRUST_FACTORS[self.trust],
            "importance": 0.5 + self.importance,
            "recency": self.recency,
            "record": _factor(self.record.tally),
            "origin": _factor(self.accuracy),
        }

    @property
    def total(self) -> float:
        return math.prod(self.factors.values())


class WeightLookup:
    """It looks up what is known of some entries, all at once."""

    def __init__(self, access: Access, entries: Sequence[Entry]) -> None:
        ids = [entry.id for entry in entries]
        self._standings = review_statuses(access, ids)
        self._confirmations = Confirmations(access.grant).of(ids)
        self._outcomes = Outcomes(access.grant).of(ids)
        self._accuracies = outcomes.accuracies(access)
        self._decay = access.settings.recall_decay
        # Only of these does the text matter.
        self.said_again = list(self._confirmations)

    def of(self, entry: Entry, passages: Sequence[Passage] = ()) -> Weight:
        """Weigh these passages of an entry, or else the whole entry."""
        review = self._standings[entry.id]
        said = _said(entry, passages, self._confirmations.get(entry.id, {}))
        record = OutcomeHistory.of(entry, self._outcomes.get(entry.id, []))
        helped = [outcome.time for outcome in record.outcomes if outcome.success]
        # The catalog may hold words that review has yet to see. A list's entries come without their text.
        vouched = all(review.confirms(each.text) for each in passages) if passages else review.confirms()
        vouched = vouched and (not entry.full_text or agent_text(entry).digest == review.digest)
        decided = review.decided if vouched else None
        # A date that lies ahead, such as a deadline, confirms nothing.
        written = min(outcomes.timestamp(entry), entry.changed)
        confirmed = max(written, said.last, decided or 0, *helped)
        never_decays = entry.kind is Kind.INSTRUCTIONS or entry.facts.type.lower() == "feedback"
        days = 0 if never_decays else max(time.time() - confirmed, 0) / (24 * 3600)
        repeated = Trust.TRUSTED if said.conversations >= CONVERSATIONS_FOR_TRUST else Trust.UNCONFIRMED
        return Weight(
            Trust.AUTHORITATIVE if vouched else repeated,
            said.conversations,
            confirmed,
            importance_of(entry),
            1 / (1 + self._decay * days),
            never_decays,
            origin_of(entry),
            self._accuracies.get(origin_of(entry), SuccessCount()),
            record,
            bool(review.waiting),
        )


def weights_of(access: Access, entries: Sequence[Entry]) -> dict[str, Weight]:
    """Weigh the entries of a list, which come without their text."""
    lookup = WeightLookup(access, entries)
    loaded = access.catalog.entries.load(lookup.said_again)
    return {entry.id: lookup.of(loaded.get(entry.id, entry)) for entry in entries}


def importance_of(entry: Entry) -> float:
    return USUAL_IMPORTANCE if entry.facts.importance is None else entry.facts.importance


def _said(entry: Entry, passages: Sequence[Passage], confirmations: Mapping[str, Repetitions]) -> Repetitions:
    if not confirmations:
        return Repetitions()
    whole = confirmations.get(digest_of(body_of(entry)), Repetitions())
    return max(
        whole,
        min(
            (confirmations.get(passage.digest, Repetitions()) for passage in passages), default=Repetitions()
        ),
    )


def _factor(tally: SuccessCount) -> float:
    """Map successes to between 0.5 and 1.5. Two imagined ones of each sort soften the first real outcome."""
    return 0.5 + (tally.successes + 2) / (tally.total + 4)
