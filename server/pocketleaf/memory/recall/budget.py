"""This module drops the memories that no longer hold or are known already, and fits the rest in a budget."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from pocketleaf.library.access import Access
from pocketleaf.memory.conflicts.pairs import Pair
from pocketleaf.memory.recall import passages
from pocketleaf.memory.recall.obsolete import find_obsolete
from pocketleaf.memory.recall.outcomes import SkillStage
from pocketleaf.memory.recall.passages import Passage
from pocketleaf.memory.recall.relevance import Relevance
from pocketleaf.memory.recall.weights import Trust, Weight, WeightLookup
from pocketleaf.model import Entry

# Tokenizers differ. Most get more than this out of English, and about this out of code and other scripts.
BYTES_PER_TOKEN = 3.5
# The most that the frame around all memories takes, and the line above each without its names.
_FRAME_BYTES, _HEAD_BYTES = 240, 140
_LEAST_TEXT_BYTES = 60
# A description is left out if the text has this share of its words.
_SAID_ALREADY = 0.6
_MAX_DESCRIPTION_LENGTH = 300


@dataclass(frozen=True)
class Dispute:
    """This is another memory that disagrees with one that an agent is told of."""

    pair: Pair
    # Whether the person stands behind the other memory.
    is_confirmed: bool


@dataclass(frozen=True)
class RecalledMemory:
    entry: Entry
    fit: Relevance
    weight: Weight
    # Its title, and its description if that says more.
    title: str = ""
    text: str = ""
    disputes: Sequence[Dispute] = ()

    @property
    def score(self) -> float:
        # Squared, so that being new or important does not make up for being beside the point.
        return self.fit.value**2 * self.weight.total

    @property
    def is_one_thought(self) -> bool:
        return not passages.is_collection(self.entry)

    @property
    def digests(self) -> list[str]:
        """Return what a conversation knows once it has been given this."""
        if self.is_one_thought:
            return [passages.digest_of(passages.body_of(self.entry))]
        return [passage.digest for passage in self.fit.passages]

    @property
    def is_partial(self) -> bool:
        return self.is_one_thought and len(self.fit.passages) < len(passages.passages_of(self.entry))


@dataclass(frozen=True)
class Recalled:
    memories: list[RecalledMemory]
    # How many more would have fitted the question, but not the budget or the limit.
    left_out: int = 0
    # False if nothing was found while the index is damaged or far behind, which proves nothing.
    complete: bool = True


def in_force(access: Access, fits: Sequence[tuple[Entry, Relevance]]) -> list[RecalledMemory]:
    """Weigh the entries, and return those that still hold, the best first."""
    entries = [entry for entry, fit in fits if fit.passages]
    if not entries:
        return []
    outdated = {*find_obsolete(access, entries), *awaits_keeping(access, entries)}
    lookup = WeightLookup(access, entries)
    memories = (
        RecalledMemory(entry, fit, lookup.of(entry, fit.passages))
        for entry, fit in fits
        if fit.passages and entry.id not in outdated
    )
    active = (memory for memory in memories if memory.weight.record.stage is not SkillStage.RETIRED)
    return sorted(active, key=lambda memory: (-memory.score, memory.entry.id))


def awaits_keeping(access: Access, entries: Sequence[Entry]) -> set[str]:
    """Return the ids of the entries that a language model wrote, and that the person has not kept."""
    if not (written := [entry for entry in entries if is_by_model(entry)]):
        return set()
    lookup = WeightLookup(access, written)
    return {entry.id for entry in written if lookup.of(entry).trust is not Trust.AUTHORITATIVE}


def is_by_model(entry: Entry) -> bool:
    return bool(entry.facts.other.get("written_by_model"))


def confirmed(access: Access, memories: Sequence[RecalledMemory]) -> list[RecalledMemory]:
    """Keep those that the person has confirmed in full, as a header's `always` and `before` count too."""
    lookup = WeightLookup(access, [memory.entry for memory in memories])
    return [memory for memory in memories if lookup.of(memory.entry).trust is Trust.AUTHORITATIVE]


def without_repeats(memories: Iterable[RecalledMemory], known: Collection[str]) -> Iterator[RecalledMemory]:
    said = set(known)
    for memory in memories:
        if said.issuperset(memory.digests):
            continue
        if not memory.is_one_thought:
            new = [passage for passage in memory.fit.passages if passage.digest not in said]
            memory = replace(memory, fit=replace(memory.fit, passages=new))
        said.update(memory.digests)
        yield memory


def with_short_runners_up(ranked: Sequence[RecalledMemory]) -> list[RecalledMemory]:
    """Cut all but the best down to their statement, if they are long. Nobody asked for them."""
    return [
        replace(memory, fit=replace(memory.fit, passages=statement))
        if place and (statement := passages.statement_of(memory.entry))
        else memory
        for place, memory in enumerate(ranked)
    ]


def within_budget(
    ranked: Sequence[RecalledMemory], tokens: int, limit: int, known: Collection[str] = ()
) -> Recalled:
    chosen: list[RecalledMemory] = []
    room, left_out = int(tokens * BYTES_PER_TOKEN) - _FRAME_BYTES, 0
    # The limit comes first, or a prompt said twice would be given the runners-up.
    for memory in without_repeats(ranked[:limit], known):
        text = _joined(memory.fit.passages)
        title = _title(memory.entry, text)
        names = f"{title}{memory.weight.origin}{memory.entry.project_name}"
        for_text = room - _HEAD_BYTES - len(names.encode())
        for_text -= sum(_HEAD_BYTES + _size(each.pair.theirs.sentence) for each in memory.disputes)
        # Half a memory can mislead, so only the best is cut rather than left out.
        if _size(text) > for_text and (chosen or for_text < _LEAST_TEXT_BYTES):
            left_out += 1
            continue
        while _size(text) > for_text:
            text = text[: len(text) * 9 // 10 - 2] + "…"
        room = for_text - _size(text)
        chosen.append(replace(memory, title=title, text=text))
    return Recalled(chosen, left_out + len(ranked[limit:]))


def _title(entry: Entry, text: str) -> str:
    title = passages.own_title(entry)
    title = "" if text.startswith("# ") or f"## {title}\n" in text else title
    # Some memories state their rule only here, and give nothing but reasons below.
    description = "" if passages.is_collection(entry) else passages.description_of(entry)
    words = set(passages.plain_words_of(description))
    if len(words.intersection(passages.plain_words_of(f"{title}\n{text}"))) >= _SAID_ALREADY * len(words):
        return title
    return ": ".join(filter(None, (title, " ".join(description.split())[:_MAX_DESCRIPTION_LENGTH])))


def _joined(chosen: Sequence[Passage]) -> str:
    text = "\n".join(
        "\n".join(([f"## {heading}"] if heading else []) + [passage.text for passage in under])
        for heading, under in groupby(chosen, lambda passage: passage.heading)
    )
    return re.sub(r"\n\s*\n", "\n", text) if "```" not in text else text


def _size(text: str) -> int:
    """Count a text's bytes once every line is marked as a quotation."""
    return len(text.encode()) + 2 * len(text.splitlines())
