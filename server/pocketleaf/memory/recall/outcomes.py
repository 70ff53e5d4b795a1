"""Agents report whether memories and skills helped, which promotes or retires skills."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC
from enum import StrEnum

from pocketleaf.content.revisions.agent_text import agent_text
from pocketleaf.content.secrets import mask
from pocketleaf.facts import SuccessCount
from pocketleaf.library import files
from pocketleaf.library.access import Access
from pocketleaf.memory.recall.tables import Outcome, Outcomes
from pocketleaf.model import Entry, Kind

OUTCOMES_TO_PROVE = 5
PERCENT_TO_PROVE = 60


class SkillStage(StrEnum):
    CANDIDATE = "candidate"
    ACTIVE = "active"
    RETIRED = "retired"


@dataclass(frozen=True)
class OutcomeHistory:
    outcomes: Sequence[Outcome]
    tally: SuccessCount
    # Only skills have one.
    stage: SkillStage | None

    @classmethod
    def of(cls, entry: Entry, outcomes: Sequence[Outcome]) -> "OutcomeHistory":
        counts = [entry.facts.success_count or SuccessCount()]
        for outcome in outcomes:
            counts.append(SuccessCount(counts[-1].successes + outcome.success, counts[-1].total + 1))
        proven = [
            tally.total >= OUTCOMES_TO_PROVE and tally.successes * 100 > PERCENT_TO_PROVE * tally.total
            for tally in counts
        ]
        stage = (
            SkillStage.ACTIVE if proven[-1] else SkillStage.RETIRED if any(proven) else SkillStage.CANDIDATE
        )
        return cls(outcomes, counts[-1], stage if entry.kind is Kind.SKILL else None)


def report(access: Access, wanted: str, success: bool, note: str, context: str, reporter: str) -> Entry:
    entry = files.entry(access, wanted)
    outcome = Outcome(success, mask(note), mask(context), reporter, time.time())
    Outcomes(access.grant).add(entry, origin_of(entry), outcome)
    return entry


def records(access: Access, entries: Sequence[Entry]) -> dict[str, OutcomeHistory]:
    found = Outcomes(access.grant).of([entry.id for entry in entries])
    return {entry.id: OutcomeHistory.of(entry, found.get(entry.id, [])) for entry in entries}


def accuracies(access: Access) -> dict[str, SuccessCount]:
    return Outcomes(access.grant).by_origin()


def origin_of(entry: Entry) -> str:
    """Return who or what an entry came from, as well as that is known."""
    words = agent_text(entry)
    return words.origin or words.agent or entry.location.source


def timestamp(entry: Entry) -> float:
    return entry.time.replace(tzinfo=entry.time.tzinfo or UTC).timestamp()
