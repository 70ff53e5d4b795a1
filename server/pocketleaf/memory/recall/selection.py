"""This module chooses the few memories worth knowing for a question or a prompt."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

from pocketleaf.library.access import Access
from pocketleaf.memory.recall import candidates, disputes, feedback
from pocketleaf.memory.recall.budget import (
    Recalled,
    in_force,
    with_short_runners_up,
    within_budget,
    without_repeats,
)
from pocketleaf.memory.recall.candidates import RecallFilter, gather, gather_notes
from pocketleaf.memory.recall.relevance import Question, Relevance, ends_of, terms_of
from pocketleaf.memory.recall.startup_files import loaded_digests
from pocketleaf.model import Entry, Kind
from pocketleaf.search import is_small_talk, stem_sequence

DEFAULT_BUDGET = 800
DEFAULT_LIMIT = 5
LEAST_FIT = 0.52
LEAST_FIT_ASKED_FOR = 0.4
# What fits this much less than the best is a distraction.
NEAR_BEST = 0.6
TRIGGER_FIT, WHOLE_CUE_FIT = 1.5, 0.7
# A prompt's similarity in meaning to an entry's cues raises its fit above the first, and lowers it below.
USUAL_SIMILARITY, SIMILARITY_WEIGHT = 0.3, 1.5
_COMPARED_BY_MEANING = 6


@dataclass(frozen=True)
class RecallRequest:
    text: str
    recall_filter: RecallFilter = field(default_factory=RecallFilter)
    budget: int = DEFAULT_BUDGET
    limit: int = DEFAULT_LIMIT
    # False for a prompt, whose author did not ask for memories.
    deliberate: bool = True
    # The agent, if it is known, whose own instructions are not to be repeated.
    agent: str = ""
    # Digests of what the conversation has had.
    known: Collection[str] = ()


def recall(access: Access, request: RecallRequest) -> Recalled:
    least = LEAST_FIT_ASKED_FOR if request.deliberate else LEAST_FIT
    memories = in_force(access, _fits(access, request, least))
    if memories:
        loaded = loaded_digests(access, request.recall_filter, request.agent)
        memories = list(without_repeats(memories, loaded))
    best = min(max((memory.fit.value for memory in memories), default=0), TRIGGER_FIT / NEAR_BEST)
    close = [memory for memory in memories if memory.fit.value >= NEAR_BEST * best]
    if not request.deliberate:
        # Notes are long and many, so a prompt gets only the best.
        notes = [memory for memory in close if memory.entry.kind is Kind.NOTE]
        close = with_short_runners_up([memory for memory in close if memory not in notes[1:]])
    patience = disputes.TOOL_PATIENCE if request.deliberate else disputes.HOOK_PATIENCE
    close[: request.limit] = disputes.with_disputes(
        access, close[: request.limit], request.recall_filter, patience
    )
    return within_budget(close, request.budget, request.limit, request.known)


def with_completeness(access: Access, found: Recalled) -> Recalled:
    """Note whether an empty answer can be relied on, for an asker who is told that nothing fits."""
    return found if found.memories else replace(found, complete=candidates.sees_all(access))


def _fits(access: Access, request: RecallRequest, least: float) -> list[tuple[Entry, Relevance]]:
    text, only = ends_of(request.text), request.recall_filter
    said, words = stem_sequence(text), list(terms_of(text).values())
    keywords = candidates.triggers_in_indexes(access, said)
    is_idle = not request.deliberate and is_small_talk(text)
    questions: dict[str, Question] = {}
    entries: dict[str, Entry] = {}
    for statistics, found in (
        gather_notes(access, words, only),
        gather(access, words, only, list(keywords), needs_index=request.deliberate),
    ):
        question = Question(text, statistics, deliberate=request.deliberate)
        questions |= {entry.id: question for entry in found}
        entries |= {entry.id: entry for entry in found}
    values = {one: 0.0 if is_idle else questions[one].measure(entry) for one, entry in entries.items()}
    values |= _with_meaning(access, text, list(entries.values()), values)
    factors = feedback.factors(access, list(entries), feedback.prompt_evidence(text))
    fits = []
    for one, entry in entries.items():
        keyword = keywords.get(one) or candidates.trigger_in_header(entry, said)
        by_cue = WHOLE_CUE_FIT if values[one] and candidates.has_cue_in(entry, said) else 0
        value = max(values[one], TRIGGER_FIT if keyword else by_cue) * factors.get(one, 1)
        if value >= least:
            fit = questions[one].explain(entry, value)
            fits.append((entry, replace(fit, words=[keyword]) if keyword else fit))
    return fits


def _with_meaning(
    access: Access, text: str, entries: Sequence[Entry], values: dict[str, float]
) -> dict[str, float]:
    """Judge the best entries' cues by meaning too. For their text, meaning does no better than words."""
    cued = [entry for entry in entries if entry.facts.when and values[entry.id]]
    cued = sorted(cued, key=lambda entry: -values[entry.id])[:_COMPARED_BY_MEANING]
    similarities = access.index.similarities(text, ["; ".join(entry.facts.when) for entry in cued])
    return {
        entry.id: values[entry.id] + SIMILARITY_WEIGHT * (similarity - USUAL_SIMILARITY)
        for entry, similarity in zip(cued, similarities, strict=False)
    }
