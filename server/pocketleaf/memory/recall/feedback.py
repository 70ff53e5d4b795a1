"""A person marks a memory that a conversation was given as Helped or Wrong here, and recall learns from it.

The evidence for a recall is the cue that matched, or short digests of the prompt's key terms. A verdict
holds for later recalls of that memory on similar evidence.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import blake2b
from math import sqrt

from pocketleaf.errors import NotFound
from pocketleaf.library import files
from pocketleaf.library.access import Access
from pocketleaf.memory.recall.log import Evidence, Occasion, RecallLog, Verdicts
from pocketleaf.memory.recall.relevance import terms_of
from pocketleaf.model import Entry

# Two prompts are alike if they share this much of their key terms.
ALIKE = 0.5
HELPED_FACTOR = 2.0
_CUE = "cue:"


@dataclass(frozen=True)
class GivenMemory:
    entry: Entry
    occasion: Occasion
    time: float
    cue: str
    # A rule that every conversation starts with rests on no evidence, so no verdict could change it.
    can_be_judged: bool
    helped: bool | None


def prompt_evidence(prompt: str) -> Evidence:
    return frozenset(blake2b(root.encode(), digest_size=3).hexdigest() for root in terms_of(prompt))


def cue_evidence(cue: str) -> Evidence:
    return frozenset([_CUE + cue])


def factors(access: Access, entries: Sequence[str], evidence: Evidence) -> dict[str, float]:
    """Return a factor for the fit of each judged entry. The closest verdict counts, or else the latest."""
    closest: dict[str, tuple[float, bool]] = {}
    for entry, judged, helped in Verdicts(access.grant).of(entries):
        likeness = len(evidence & judged) / sqrt(len(evidence) * len(judged) or 1)
        if likeness >= closest.get(entry, (ALIKE,))[0]:
            closest[entry] = likeness, helped
    return {entry: HELPED_FACTOR if helped else 0.0 for entry, (_, helped) in closest.items()}


def given_in(access: Access, session: str) -> list[GivenMemory]:
    """Return what the hook gave a conversation, by the agent's own id for it. Each memory comes once."""
    records = RecallLog(access.grant).given_to(session)
    heads = access.catalog.entries.heads(list({record.entry for record in records}))
    verdicts = Verdicts(access.grant).in_session(session)
    given: dict[str, GivenMemory] = {}
    for record in records:
        if record.entry in heads and record.entry not in given:
            cue = next((each.removeprefix(_CUE) for each in record.evidence if each.startswith(_CUE)), "")
            can_be_judged = bool(record.evidence) and record.occasion is not Occasion.STOP
            given[record.entry] = GivenMemory(
                heads[record.entry],
                record.occasion,
                record.time,
                cue,
                can_be_judged,
                verdicts.get(record.entry),
            )
    return list(given.values())


def judge(access: Access, wanted: str, session: str, helped: bool | None) -> None:
    """Record a verdict on the first time that a conversation was given a memory. None takes it back."""
    entry = files.entry(access, wanted)
    records = [each for each in RecallLog(access.grant).given_to(session) if each.entry == entry.id]
    if not records or not records[0].evidence:
        raise NotFound("This memory was not added to a prompt or a tool call of that conversation.")
    Verdicts(access.grant).set(entry.id, session, records[0].evidence, helped)
