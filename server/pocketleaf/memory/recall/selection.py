"""This module chooses the few memories worth knowing for a question or a prompt."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

from pocketleaf.catalog.memory_queries import EntryFilter
from pocketleaf.library.access import Access
from pocketleaf.memory.recall import candidates
from pocketleaf.memory.recall.candidates import KINDS, RecallFilter, ends_of, gather, is_recalled
from pocketleaf.memory.recall.obsolete import find_obsolete
from pocketleaf.memory.recall.outcomes import SkillStage
from pocketleaf.memory.recall.passages import Passage
from pocketleaf.memory.recall.relevance import Question, Relevance, opening, own_title
from pocketleaf.memory.recall.tables import RecallLog
from pocketleaf.memory.recall.weights import Trust, Weight, WeightLookup, importance_of
from pocketleaf.memory.recall.words import stem_sequence
from pocketleaf.model import Entry, Kind

DEFAULT_BUDGET = 800
DEFAULT_LIMIT = 5
# One ordinary word in common is enough for a question of two such words, and not for one of three.
LEAST_FIT = 0.6
# What fits this much less than the best is a distraction.
NEAR_BEST = 0.6
TRIGGER_FIT = 1.5
# What is left of the fit of another project's memory.
ELSEWHERE = 0.7
BRIEFING_IMPORTANCE = 0.8

# Tokenizers differ. Most get more than this out of English, and about this out of code and other scripts.
BYTES_PER_TOKEN = 3.5
# The most that the frame around all memories takes, and the line above each without its names.
_FRAME_BYTES, _HEAD_BYTES = 240, 140
_LEAST_TEXT_BYTES = 60
_MAX_IMPORTANT = 200


@dataclass(frozen=True)
class RecallRequest:
    text: str
    recall_filter: RecallFilter = field(default_factory=RecallFilter)
    budget: int = DEFAULT_BUDGET
    limit: int = DEFAULT_LIMIT
    # False for a prompt, whose author did not ask for memories.
    deliberate: bool = True
    # The projects that the agent may be working in, if that is known.
    here: Sequence[str] = ()
    # Digests of passages that it has had.
    known: frozenset[str] = frozenset()


@dataclass(frozen=True)
class RecalledMemory:
    entry: Entry
    fit: Relevance
    weight: Weight
    title: str = ""
    text: str = ""

    @property
    def score(self) -> float:
        # Squared, so that being new or important does not make up for being beside the point.
        return self.fit.value**2 * self.weight.total


@dataclass(frozen=True)
class Recalled:
    memories: list[RecalledMemory]
    # How many more would have fitted the question, but not the budget or the limit.
    left_out: int = 0


def recall(access: Access, request: RecallRequest) -> Recalled:
    said = stem_sequence(ends_of(request.text))
    keywords = candidates.triggers_in_indexes(access, said)
    question, entries = gather(access, request.text, request.recall_filter, list(keywords))
    fits = [
        (entry, fit)
        for entry in entries
        if (fit := _fit(entry, request, question, said, keywords.get(entry.id, "")))
        and fit.value >= LEAST_FIT
    ]
    memories = _in_force(access, fits)
    best = min(max((memory.fit.value for memory in memories), default=0), TRIGGER_FIT / NEAR_BEST)
    return _within_budget((memory for memory in memories if memory.fit.value >= NEAR_BEST * best), request)


def briefing(access: Access, request: RecallRequest) -> Recalled:
    """Choose the memories for a conversation's start: those marked as important here, and confirmed."""
    entry_filter = EntryFilter(KINDS)
    heads = access.catalog.memory_queries.with_fact(entry_filter, "importance", _MAX_IMPORTANT)
    ids = [
        head.id
        for head in heads
        if importance_of(head) >= BRIEFING_IMPORTANCE and is_recalled(head) and _belongs(head, request.here)
    ]
    fits = [(entry, Relevance(1, opening(entry), ())) for entry in access.catalog.entries.load(ids).values()]
    confirmed = (memory for memory in _in_force(access, fits) if memory.weight.trust is not Trust.UNCONFIRMED)
    return _within_budget(confirmed, request)


def log_recall(access: Access, recalled: Recalled, asker: str, hook_conversation: str | None = None) -> None:
    digests = {one.entry.id: [passage.digest for passage in one.fit.passages] for one in recalled.memories}
    if digests:
        RecallLog(access.grant).add(digests, asker, hook_conversation)


def _fit(
    entry: Entry, request: RecallRequest, question: Question, said: str, keyword: str
) -> Relevance | None:
    fit = question.fit(entry, deliberate=request.deliberate)
    if keyword := keyword or candidates.trigger_in_header(entry, said):
        by_words = fit and fit.value >= LEAST_FIT
        passages = fit.passages if fit and by_words else opening(entry)
        return Relevance(max(TRIGGER_FIT, fit.value if fit else 0), passages, [keyword])
    if not fit or not request.here or _belongs(entry, request.here):
        return fit
    if stem_sequence(entry.facts.project) in said:
        return fit
    # Another project's rules would mislead, however well their words fit.
    return None if entry.kind is Kind.INSTRUCTIONS else replace(fit, value=fit.value * ELSEWHERE)


def _belongs(entry: Entry, here: Sequence[str]) -> bool:
    project = entry.facts.project
    about_person = entry.facts.type.lower() in ("user", "preference")
    return not project or about_person or stem_sequence(project) in map(stem_sequence, here)


def _in_force(access: Access, fits: Sequence[tuple[Entry, Relevance]]) -> list[RecalledMemory]:
    if not fits:
        return []
    entries = [entry for entry, _ in fits]
    outdated, lookup = find_obsolete(access, entries), WeightLookup(access, entries)
    memories = (RecalledMemory(entry, fit, lookup.of(entry, fit.passages)) for entry, fit in fits)
    return [
        one
        for one in memories
        if one.entry.id not in outdated and one.weight.record.stage is not SkillStage.RETIRED
    ]


def _within_budget(memories: Iterable[RecalledMemory], request: RecallRequest) -> Recalled:
    chosen: list[RecalledMemory] = []
    room, left_out = int(request.budget * BYTES_PER_TOKEN) - _FRAME_BYTES, 0
    ranked = sorted(memories, key=lambda memory: (-memory.score, memory.entry.id))
    # The limit comes first, or a prompt said twice would be given the runners-up.
    distinct = list(_without_repeats(ranked, frozenset()))
    for memory in _without_repeats(distinct[: request.limit], request.known):
        title, text = own_title(memory.entry), _joined(memory.fit.passages)
        title = "" if text.startswith("# ") or f"## {title}\n" in text else title
        names = f"{title}{memory.weight.origin}{memory.entry.facts.project}"
        for_text = room - _HEAD_BYTES - len(names.encode())
        # Half a memory can mislead, so only the best is cut rather than left out.
        if _size(text) > for_text and (chosen or for_text < _LEAST_TEXT_BYTES):
            left_out += 1
            continue
        while _size(text) > for_text:
            text = text[: len(text) * 9 // 10 - 2] + "…"
        room = for_text - _size(text)
        chosen.append(replace(memory, title=title, text=text))
    return Recalled(chosen, left_out + len(distinct[request.limit :]))


def _without_repeats(memories: Iterable[RecalledMemory], known: frozenset[str]) -> Iterator[RecalledMemory]:
    said = set(known)
    for memory in memories:
        if passages := [passage for passage in memory.fit.passages if passage.digest not in said]:
            said.update(passage.digest for passage in passages)
            yield replace(memory, fit=replace(memory.fit, passages=passages))


def _joined(passages: Sequence[Passage]) -> str:
    text = "\n".join(
        "\n".join(([f"## {heading}"] if heading else []) + [passage.text for passage in under])
        for heading, under in groupby(passages, lambda passage: passage.heading)
    )
    return re.sub(r"\n\s*\n", "\n", text) if "```" not in text else text


def _size(text: str) -> int:
    """Count a text's bytes once every line is marked as a quotation."""
    return len(text.encode()) + 2 * len(text.splitlines())
