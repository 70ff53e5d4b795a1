"""Relevance measures whether an entry is about what was asked.

Search can always show its best results, and let a person judge them. Recall has to say "nothing", so it
scales BM25 to mean the same for every question and every size of library: a word that only one entry has
weighs 1, only the best few words count, and their sum is divided by the root of the question's length.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from math import sqrt

from pocketleaf.memory.recall import passages
from pocketleaf.memory.recall.passages import Passage
from pocketleaf.model import Entry, Kind
from pocketleaf.search import Candidates, count_terms, idf, key_terms, saturation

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
        self._statistics = statistics
        self._deliberate = deliberate
        self._readings = [set(self._terms)]
        if len(self._terms) > _LONG_PROMPT_WORDS:
            # What is asked about a pasted log stands above or below it.
            lines = ends_of(text).strip().splitlines()
            self._readings += (self._terms.keys() & key_terms(line) for line in (lines[0], lines[-1]))
        self._weights = self._rarities()

    def measure(self, entry: Entry) -> float:
        if passages.is_collection(entry):
            by_passage = max(self._passage_values(entry), default=0.0)
            return max(by_passage, self._value({}, self._weights, {}, _cues(entry)))
        body, length = _counts(passages.body_of(entry))
        subject = _counts(passages.subject_of(entry)).counts
        # With few entries, the average says little about whether this one is long.
        total, average = self._statistics.total, self._statistics.average_length
        usual = (total * average + length + 1) / (total + 1)
        # However long the reasons below it are, the statement itself is short.
        stated = {root for passage in passages.statement_of(entry) for root in passage.terms.counts}
        found = {
            root: max(saturation(count, length / usual), float(root in stated))
            for root in self._terms
            if (count := body[root] + subject[root])
        }
        return self._value(found, self._weights, subject, _cues(entry))

    def explain(self, entry: Entry, value: float) -> Relevance:
        """Return the passages to give of an entry that fits, with the words that made it fit."""
        values = self._passage_values(entry)
        least = NEAR_BEST * max(values, default=0.0)
        ranked = sorted(zip(values, passages.passages_of(entry), strict=True), key=lambda pair: -pair[0])
        best = [passage for fit, passage in ranked if fit and fit >= least]
        known = {*_cues(entry), *_counts(passages.subject_of(entry)).counts}
        if statement := passages.statement_of(entry):
            # More than the statement comes only where it has words of the question that the statement lacks.
            lacking = self._terms.keys() - set().union(*(passage.terms.counts for passage in statement))
            best = [passage for passage in best if not lacking.isdisjoint(passage.terms.counts)] or statement
        chosen = passages.excerpt(entry, best)
        known.update(*(passage.terms.counts for passage in chosen))
        return Relevance(value, chosen, [typed for root, typed in self._terms.items() if root in known])

    def _passage_values(self, entry: Entry) -> list[float]:
        found = passages.passages_of(entry)
        shared = [self._terms.keys() & passage.terms.counts.keys() for passage in found]
        # Each passage counts as an entry, so a word that is all over this file says little.
        weights = self._rarities(Counter(root for roots in shared for root in roots), len(found))
        # Every passage of a note is about what the note's name says.
        is_note = entry.kind is Kind.NOTE
        name = _counts(passages.subject_of(entry) if is_note else "").counts
        named = self._terms.keys() & name.keys()
        weights |= {root: self._weights[root] for root in named}
        values = []
        for passage, roots in zip(found, shared, strict=True):
            once = saturation(1, max(passage.terms.length / _PASSAGE_WORDS, 1))
            subject = dict.fromkeys(named | (roots & _counts(passage.heading).counts.keys()), 1)
            # Among thousands of notes, some passage holds a few words of any prompt.
            counts = subject if is_note and not self._deliberate else roots | named
            values.append(
                self._value(dict.fromkeys(roots | named, once), weights, subject, {}) if counts else 0.0
            )
        return values

    def _rarities(self, in_passages: Counter[str] | None = None, passage_count: int = 0) -> dict[str, float]:
        total = self._statistics.total + passage_count + _UNSEEN_ENTRIES
        frequencies = {
            root: max(self._statistics.frequencies.get(typed, 0), 1)
            + (max(in_passages[root] - 1, 0) if in_passages else 0)
            for root, typed in self._terms.items()
        }
        return {root: idf(frequency, total) / idf(1, total) for root, frequency in frequencies.items()}

    def _value(
        self,
        found: Mapping[str, float],
        weights: Mapping[str, float],
        subject: Mapping[str, int],
        cues: Mapping[str, int],
    ) -> float:
        best = 0.0
        for asked in self._readings:
            worths = {
                root: weights[root]
                * (
                    found.get(root, 0)
                    + SUBJECT_WEIGHT * saturation(subject.get(root, 0), 1)
                    + CUE_WEIGHT * saturation(cues.get(root, 0), 1)
                )
                for root in asked
                if root in found or root in cues
            }
            # The more of a question names the entry's subject, the less its best word is chance.
            named = len(asked & {*subject, *cues}) / max(len(asked), 1)
            is_exact = self._deliberate and asked and asked <= worths.keys()
            lone = 1 if is_exact else max(named, LONE_WORD_ASKED_FOR if self._deliberate else LONE_WORD)
            worth = _sum_of_best(worths.values(), lone) * (WITH_CUES if cues and not self._deliberate else 1)
            if is_exact:
                # However common the words are, they are all that the agent asked for.
                worth /= max(weights[root] for root in asked)
            best = max(best, worth / sqrt(len(asked) + _UNSEEN_WORDS))
        return best


def _sum_of_best(values: Iterable[float], lone: float) -> float:
    first, *others = sorted(values, reverse=True)[:BEST_WORDS] or [0.0]
    return lone * first + sum(others)


def _cues(entry: Entry) -> Counter[str]:
    return _counts("\n".join(entry.facts.when)).counts


_counts = lru_cache(maxsize=512)(count_terms)
