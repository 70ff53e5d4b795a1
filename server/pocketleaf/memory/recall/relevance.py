"""Relevance measures whether an entry is about what was asked.

Search can always show its best results, and let a person judge them. Recall has to say "nothing", so it
scales BM25 to mean the same for every question and every size of library: a word that only one entry has
weighs 1, only the best few words count, and their sum is divided by the root of the question's length.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import sqrt

from pocketleaf.memory.recall import passages
from pocketleaf.memory.recall.passages import Passage
from pocketleaf.model import Entry, Kind
from pocketleaf.search import Candidates, TermCounter, count_words, idf, key_terms, saturation

# What a word adds by being in a title, a description, a tag or a heading, and by being in a `when` cue.
SUBJECT_WEIGHT = 0.5
CUE_WEIGHT = 1.5
# Cues are everyday phrases that share words with many prompts, so an entry that has them needs more.
WITH_CUES = 0.8
# Long texts share many weak words by chance, and any two texts may share one strong word.
BEST_WORDS = 3
LONE_WORD = 0.3
LONE_WORD_ASKED_FOR = 0.5
# A question counts as so many words longer, and a library as so many entries larger: few say little.
_UNSEEN_WORDS, _UNSEEN_ENTRIES = 2, 10
# Of a long prompt, the start and the end count: between them lies whatever was pasted.
END_LENGTH = 1500
MAX_WORDS = 120
_LONG_PROMPT_WORDS = 40
# A passage that fits this much less than the entry's best is left out.
NEAR_BEST = 0.8
_PASSAGE_WORDS = 60
_RULES = (Kind.MEMORY, Kind.INSTRUCTIONS, Kind.SKILL)


@dataclass(frozen=True)
class Relevance:
    value: float
    passages: Sequence[Passage]
    # The words that match, as the question spelled them, or else the cue.
    words: Sequence[str] = ()


def ends_of(text: str) -> str:
    return text if len(text) <= 2 * END_LENGTH else f"{text[:END_LENGTH]}\n{text[-END_LENGTH:]}"


def terms_of(text: str) -> dict[str, str]:
    """Return a question's words by their stems."""
    terms = list(key_terms(ends_of(text)).items())
    return dict(terms if len(terms) <= MAX_WORDS else terms[: MAX_WORDS // 2] + terms[-MAX_WORDS // 2 :])


class Question:
    """A prompt has to share more with an entry than a `deliberate` question does."""

    def __init__(self, text: str, statistics: Candidates, *, deliberate: bool) -> None:
        self._terms = terms_of(text)
        self._count = TermCounter(self._terms).count
        self._statistics = statistics
        self._deliberate = deliberate
        self._readings = [set(self._terms)]
        if len(self._terms) > _LONG_PROMPT_WORDS:
            # What is asked about a pasted log stands above or below it.
            lines = ends_of(text).strip().splitlines()
            self._readings += (self._terms.keys() & key_terms(line) for line in (lines[0], lines[-1]))
        self._weights = self._rarities(Counter(), 0)

    def measure(self, entry: Entry) -> float:
        if passages.is_collection(entry):
            # Masking a note takes far longer than judging it, so only those that fit are masked.
            values = self._passage_values(entry, passages.passages_of(entry, masked=False))
            return max([*values, self._value(entry, {}, self._weights, {})])
        body, subject = passages.body_of(entry), self._count(passages.subject_of(entry))
        # With few entries, the average says little about whether this one is long.
        length, total = count_words(body), self._statistics.total
        usual = (total * self._statistics.average_length + length + 1) / (total + 1)
        found = {
            root: saturation(count, length / usual) for root, count in (self._count(body) + subject).items()
        }
        # However long the reasons below it are, the statement itself is short.
        if any(worth < 1 for worth in found.values()):
            found |= {root: max(found.get(root, 0), 1) for root in self._in(passages.statement_of(entry))}
        return self._value(entry, found, self._weights, subject)

    def explain(self, entry: Entry, value: float) -> Relevance:
        """Return the passages to give of an entry that fits, with the words that made it fit."""
        found = passages.passages_of(entry)
        values = self._passage_values(entry, found)
        ranked = sorted(zip(values, found, strict=True), key=lambda pair: -pair[0])
        best = [passage for fit, passage in ranked if fit and fit >= NEAR_BEST * ranked[0][0]]
        if statement := passages.statement_of(entry):
            # More than the statement comes only where it has words of the question that the statement lacks.
            said = self._in(statement) | self._count(entry.title).keys()
            best = [passage for passage in best if self._in([passage]) - said] or statement
        chosen = passages.excerpt(entry, best)
        matched = {*self._in(chosen), *self._cues(entry), *self._count(passages.subject_of(entry))}
        return Relevance(value, chosen, [typed for root, typed in self._terms.items() if root in matched])

    def _in(self, found: Iterable[Passage]) -> set[str]:
        return {root for each in found for text in (each.heading, each.text) for root in self._count(text)}

    def _cues(self, entry: Entry) -> Counter[str]:
        return self._count("\n".join(entry.facts.when))

    def _passage_values(self, entry: Entry, found: Sequence[Passage]) -> list[float]:
        shared = [self._in([passage]) for passage in found]
        # Each passage counts as an entry, so a word that is all over this file says little.
        weights = self._rarities(
            Counter(root for passage in found for root in self._count(passage.text)), len(found)
        )
        # Every passage of a note is about what the note's name says.
        is_note = entry.kind is Kind.NOTE
        named = self._count(passages.subject_of(entry)).keys() if is_note else set()
        weights |= {root: self._weights[root] for root in named}
        values = []
        for passage, roots in zip(found, shared, strict=True):
            subject = dict.fromkeys([*named, *self._count(passage.heading)], 1)
            # Among thousands of notes, some passage holds a few words of any prompt.
            is_chance = is_note and not self._deliberate and not named and len(subject) < 2
            if is_chance or not (roots or named):
                values.append(0.0)
                continue
            once = saturation(1, max(count_words(passage.text) / _PASSAGE_WORDS, 1))
            values.append(self._value(entry, dict.fromkeys([*roots, *named], once), weights, subject))
        return values

    def _rarities(self, in_passages: Counter[str], passage_count: int) -> dict[str, float]:
        total = self._statistics.total + passage_count + _UNSEEN_ENTRIES
        frequencies = {
            root: max(self._statistics.frequencies.get(typed, 0), 1) + max(in_passages[root] - 1, 0)
            for root, typed in self._terms.items()
        }
        return {root: idf(frequency, total) / idf(1, total) for root, frequency in frequencies.items()}

    def _value(
        self,
        entry: Entry,
        found: Mapping[str, float],
        weights: Mapping[str, float],
        subject: Mapping[str, int],
    ) -> float:
        """Return the fit, given what each word of the question is worth in the entry's text."""
        cues = self._cues(entry)
        worths = {
            root: weights[root]
            * (
                found.get(root, 0)
                + SUBJECT_WEIGHT * saturation(subject.get(root, 0), 1)
                + CUE_WEIGHT * saturation(cues[root], 1)
            )
            for root in (*found, *cues)
        }
        # The title of a rule says when it applies. That of a decision or a note may be any common word.
        naming = {*cues, *(subject if entry.kind in _RULES else ())}
        best = 0.0
        for asked in filter(None, self._readings):
            first, *others = sorted((worths.get(root, 0.0) for root in asked), reverse=True)[:BEST_WORDS]
            if self._deliberate and asked <= worths.keys():
                # However common the words are, they are all that the agent asked for.
                worth = (first + sum(others)) / max(weights[root] for root in asked)
            else:
                # The more of a question names the entry, the less its best word is chance.
                lone = max(
                    len(asked & naming) / len(asked), LONE_WORD_ASKED_FOR if self._deliberate else LONE_WORD
                )
                worth = lone * first + sum(others)
            best = max(best, worth / sqrt(len(asked) + _UNSEEN_WORDS))
        return best * (WITH_CUES if entry.facts.when and not self._deliberate else 1)
