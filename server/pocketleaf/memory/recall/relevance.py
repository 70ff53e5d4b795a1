"""Relevance measures whether an entry is about what was asked.

Search can always show its best results, and let a person judge them. Recall has to say "nothing", so it needs
a measure that means the same for every question: the weight of the words that the two share, over the square
root of the weight of all the question's words. One rare word asked and found gives 1.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import log, sqrt

from pocketleaf.content.revisions.agent_text import agent_text
from pocketleaf.memory.recall.passages import (
    WHOLE_LENGTH,
    Passage,
    description_of,
    has_many_statements,
    passages_of,
)
from pocketleaf.memory.recall.words import EVERYDAY_WEIGHT, Term, any_form, key_terms
from pocketleaf.model import Entry

# A name, an opening word, or one in a title, a tag or a heading says what the text is about.
SUBJECT_WEIGHT = 1.3
# A passage with more distinct words than this shares some with anything.
USUAL_WORDS = 25
# A passage that fits this much less than the entry's best is left out.
NEAR_BEST = 0.8
# A project's name says where, not what.
PROJECT_WEIGHT = 0.4
# For a prompt that shares a single word, which the passage is not about.
IN_PASSING = 0.75
# A passage that has this much of a question's weight answers it, however short the question is.
NEARLY_ALL = 0.8
# As if there were so many more entries, as a handful says little about how rare a word is.
_UNSEEN = 20
# Letters of text for each key term.
_LETTERS_PER_WORD = 12


@dataclass(frozen=True)
class Relevance:
    value: float
    passages: Sequence[Passage]
    # As the question spelled them.
    words: Sequence[str]


class Question:
    def __init__(self, terms: Mapping[str, Term], frequencies: Mapping[str, int], entry_count: int) -> None:
        self._terms = terms
        self._weights = {
            root: term.weight * _idf(frequencies.get(term.typed, 0), entry_count)
            for root, term in terms.items()
        }
        self._everyday = {root for root, term in terms.items() if term.weight <= EVERYDAY_WEIGHT}
        self._any_word = any_form(terms.values())
        self._any_rare_word = any_form(term for root, term in terms.items() if root not in self._everyday)

    def fit(self, entry: Entry, *, deliberate: bool) -> Relevance | None:
        """Measure an entry's relevance. A prompt has to share more with it than a `deliberate` question."""
        project, passages = key_terms(entry.facts.project), passages_of(entry)
        weights = {
            root: weight * (PROJECT_WEIGHT if root in project else 1)
            for root, weight in self._weights.items()
        }
        subject = weights.keys() & _subject(entry).keys()
        # A long text has one word of any question somewhere. Only a second beside it is no accident.
        chance = (
            0 if subject - self._everyday else 1 - _dilution(len(entry.full_text) // _LETTERS_PER_WORD) ** 2
        )
        # Taking a passage apart costs far more than seeing that it has none of the words.
        hint = self._any_word if deliberate or subject - self._everyday else self._any_rare_word
        otherwise = self._value(Passage(""), weights, subject, chance, deliberate)
        values = [
            self._value(passage, weights, subject, chance, deliberate)
            if hint.search(passage.folded)
            else otherwise
            for passage in passages
        ]
        if not any(values):
            return None
        chosen = _best(passages, values)
        shared = subject.union(*(passage.stems | passage.subject for passage in chosen))
        return Relevance(
            max(values), chosen, [term.typed for root, term in self._terms.items() if root in shared]
        )

    def _value(
        self,
        passage: Passage,
        weights: Mapping[str, float],
        subject: set[str],
        chance: float,
        deliberate: bool,
    ) -> float:
        shared = subject | (weights.keys() & (passage.stems | passage.subject))
        rare = shared - self._everyday
        if not (shared if deliberate else rare):
            return 0.0
        named, dilution, total = (
            subject | passage.subject,
            _dilution(len(passage.stems)),
            sum(weights.values()),
        )
        worth = [
            weights[root] * (SUBJECT_WEIGHT if root in named else 1) * (1 if root in subject else dilution)
            for root in shared
        ]
        if sum(weights[root] for root in shared) >= NEARLY_ALL * total:
            return sum(worth) / min(total, sqrt(total))
        in_passing = not deliberate and len(shared) == 1 and rare.isdisjoint(named)
        return (sum(worth) - chance * max(worth)) * (IN_PASSING if in_passing else 1) / sqrt(max(total, 1.5))


def _best(passages: Sequence[Passage], values: Sequence[float]) -> list[Passage]:
    """Return the best passages that fit the length limit together, in the text's order."""
    chosen, room, least = list[int](), WHOLE_LENGTH, NEAR_BEST * max(values)
    for number in sorted(range(len(passages)), key=lambda number: -values[number]):
        room -= len(passages[number].text)
        if chosen and (room < 0 or values[number] < least):
            break
        chosen.append(number)
    return [passages[number] for number in sorted(chosen)]


def opening(entry: Entry) -> list[Passage]:
    """Return the first passages, for an entry that was not chosen by its words."""
    chosen, room = [], WHOLE_LENGTH
    for passage in passages_of(entry):
        if (room := room - len(passage.text)) < 0:
            break
        chosen.append(passage)
    return chosen


def own_title(entry: Entry) -> str:
    """Return the title, unless it only repeats the first words or names a file of many subjects."""
    first = next(iter(passages_of(entry)), Passage(""))
    title = list(key_terms(entry.title))[:-1] if entry.title.endswith("…") else list(key_terms(entry.title))
    repeats = list(key_terms(first.text[: len(entry.title) + 40]))[: len(title)] == title
    return (
        ""
        if has_many_statements(entry) or (repeats and not first.text.startswith("#"))
        else agent_text(entry).title
    )


def _subject(entry: Entry) -> dict[str, Term]:
    # A file of many subjects has the words of all of them in the index's line.
    described = (
        []
        if has_many_statements(entry)
        else [own_title(entry), description_of(entry), *entry.tags, *entry.keywords]
    )
    return key_terms("\n".join(described))


def _dilution(words: int) -> float:
    return float(min(1.0, USUAL_WORDS / max(words, 1)) ** 0.2)


def _idf(frequency: int, entry_count: int) -> float:
    """Return 1 for a word that at most one entry has, and towards 0.3 for one that they all have."""
    size = entry_count + _UNSEEN
    return 0.3 + 0.7 * log(size / max(frequency, 1)) / log(size)
