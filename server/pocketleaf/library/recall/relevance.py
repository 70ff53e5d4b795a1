"""Whether an entry is about what was asked.

Search can always show its best results, and let a person judge them. Recall has to say "nothing", so
it needs a measure that means the same for every question: the weight of the words that the two share,
over the square root of the weight of all the question's words. One rare word asked and found gives 1.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import log, sqrt

from pocketleaf.library.recall.passages import WHOLE_LENGTH, Passage, holds_many, passages_of
from pocketleaf.library.recall.words import Term, telling
from pocketleaf.model import Entry

# A name, an opening word, or one in a title, a tag or a heading says what the text is about.
SUBJECT_WEIGHT = 1.3
# A passage with more distinct words than this shares some with anything.
USUAL_WORDS = 25
# A passage that fits this much less than the entry's best is left out.
NEAR_BEST = 0.8
# As if there were so many more entries, as a handful says little about how rare a word is.
_UNSEEN = 20


@dataclass(frozen=True)
class Fit:
    value: float
    passages: Sequence[Passage]
    # As the question spelled them.
    words: Sequence[str]


class Question:
    def __init__(self, terms: Mapping[str, Term], frequencies: Mapping[str, int], among: int) -> None:
        self._terms = terms
        self._weights = {
            root: term.weight * _rarity(frequencies.get(term.typed, 0), among) for root, term in terms.items()
        }

    def fit(self, entry: Entry, *, deliberate: bool) -> Fit | None:
        """A `deliberate` question may consist of nothing but everyday words."""
        weights = dict(self._weights)
        # A project's name says where, not what.
        for root in weights.keys() & telling(entry.facts.get("project", "")).keys():
            weights[root] *= 0.4
        total = sum(weights.values())
        scale = min(total, sqrt(total)) if deliberate else sqrt(max(total, 1.5))
        subject = weights.keys() & _subject(entry).keys()

        def shared(passage: Passage) -> dict[str, float]:
            dilution = min(1.0, USUAL_WORDS / max(len(passage.stems), 1)) ** 0.2
            named = subject | (weights.keys() & passage.subject)
            found = {root: weights[root] * dilution for root in weights.keys() & passage.stems}
            return found | {
                root: weights[root] * SUBJECT_WEIGHT * (1 if root in subject else dilution) for root in named
            }

        passages = passages_of(entry)
        found = list(map(shared, passages))
        values = [sum(each.values()) for each in found]
        if not any(values):
            return None
        order = sorted(range(len(passages)), key=lambda number: -values[number])
        chosen, room = list[int](), WHOLE_LENGTH
        for number in order:
            room -= len(passages[number].text)
            if chosen and (room < 0 or values[number] < NEAR_BEST * values[order[0]]):
                break
            chosen.append(number)
        words = [term.typed for root, term in self._terms.items() if root in found[order[0]]]
        return Fit(values[order[0]] / scale, [passages[number] for number in sorted(chosen)], words)


def opening(entry: Entry) -> list[Passage]:
    """For an entry that was not chosen by its words."""
    chosen, room = [], WHOLE_LENGTH
    for passage in passages_of(entry):
        if (room := room - len(passage.text)) < 0:
            break
        chosen.append(passage)
    return chosen


def own_title(entry: Entry) -> str:
    """Empty if it only repeats the first words, or names a file of many subjects."""
    first = next(iter(passages_of(entry)), Passage(""))
    title = list(telling(entry.title))[:-1] if entry.title.endswith("…") else list(telling(entry.title))
    repeats = list(telling(first.text[: len(entry.title) * 3]))[: len(title)] == title
    return "" if holds_many(entry) or (repeats and not first.text.startswith("#")) else entry.title


def _subject(entry: Entry) -> dict[str, Term]:
    # A file of many subjects has the words of all of them in the index's line.
    described = [] if holds_many(entry) else [own_title(entry), *entry.tags, *entry.keywords]
    return telling("\n".join(described))


def _rarity(frequency: int, among: int) -> float:
    """1 for a word that at most one entry has; towards 0.3 for one that they all have."""
    size = among + _UNSEEN
    return 0.3 + 0.7 * log(size / max(frequency, 1)) / log(size)
