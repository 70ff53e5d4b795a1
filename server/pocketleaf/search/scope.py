"""BM25 for single words, over the sources that one search may see.

Every statistic is taken from those sources alone, so the others can't even change the order.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from math import expm1, log
from typing import NamedTuple

import numpy as np

from pocketleaf.search.arrays import Array, joined
from pocketleaf.search.documents import WORD_FIELDS
from pocketleaf.search.query import Word
from pocketleaf.search.snapshot import Snapshot

K1 = 1.2
B = 0.75
FIELD_WEIGHTS = {"text": 1.0, "title": 1.0, "place": 0.3}
# What `planning` counts for when `plan` was typed, and what `planet` does while that is unfinished.
OTHER_FORM = 0.7
COMPLETION = 0.6
PASSAGE_WORDS = 60


@dataclass(frozen=True)
class WordScores:
    docs: Array
    scores: Array
    rarity: float
    # A few long texts may all have a word that few of their passages have.
    passage_rarity: float
    # Its postings in the text: each one's document, and its number within its segment.
    text_docs: Array
    text_postings: Array

    @property
    def nbytes(self) -> int:
        return self.docs.nbytes + self.scores.nbytes + self.text_docs.nbytes + self.text_postings.nbytes


@dataclass(frozen=True)
class _Run:
    """Postings that lie side by side in a segment."""

    field: str
    segment: int
    postings: slice
    weight: float


class Scope:
    def __init__(self, snapshot: Snapshot, sources: Collection[str]) -> None:
        self.snapshot = snapshot
        self.sources = frozenset(sources)
        self.mask, self.count, self._passages, self._norms = snapshot.cache.get(self.sources, self._measure)

    def rarity(self, frequency: int) -> float:
        return _rarity(frequency, self.count)

    def word(self, word: Word) -> WordScores:
        return self.snapshot.cache.get((self.sources, word), lambda: self._word(word))

    def _measure(self) -> "_Statistics":
        snapshot = self.snapshot
        mask = snapshot.live & snapshot.mask(joined([snapshot.labelled(f"source:{s}") for s in self.sources]))
        norms = {}
        for field in WORD_FIELDS:
            lengths = snapshot.column(f"{field}.length").astype(np.float32)
            # Photos and the like have no text, and must not make every note seem long.
            average = float(lengths @ mask) / max(int(np.count_nonzero(lengths * mask)), 1) or 1.0
            norms[field] = K1 * (1 - B + B / average * lengths)
        passages = 1 + int(snapshot.column("text.length")[mask].sum()) / PASSAGE_WORDS
        return _Statistics(mask, int(np.count_nonzero(mask)), passages, norms)

    def _word(self, word: Word) -> WordScores:
        runs = [
            _Run(field, number, postings, weight)
            for number, segment in enumerate(self.snapshot.segments)
            for field, forms in segment.forms(word.text).items()
            for found, weight in ((forms.typed, 1.0), (forms.others, OTHER_FORM))
            for postings in found
        ]
        scores, rarity, occurrences = self._bm25(runs)
        if word.prefix and (longer := self._completions(word.text, runs)):
            completed, common, more = self._bm25(longer)
            # A rare completion must not outrank the word itself.
            completed *= COMPLETION * min(1.0, rarity / common)
            scores, rarity = np.maximum(scores, completed), min(rarity, common)
            runs += longer
            occurrences += more
        docs = (scores > 0).nonzero()[0]
        text = [run for run in runs if run.field == "text"]
        postings = joined([np.arange(run.postings.start, run.postings.stop, dtype=np.int32) for run in text])
        # The passages that have the word, were it spread over them by chance.
        having = -self._passages * expm1(-occurrences / self._passages)
        passage_rarity = (rarity + _rarity(having, self._passages)) / 2
        return WordScores(docs, scores[docs], rarity, passage_rarity, self._docs(text), postings)

    def _completions(self, prefix: str, known: list[_Run]) -> list[_Run]:
        """The terms that start so, apart from the word's own forms."""
        runs = []
        for field in WORD_FIELDS:
            for number, (postings, _) in enumerate(self.snapshot.field(field)):
                span = postings.postings_of(postings.starting(prefix))
                taken = [run.postings for run in known if run.segment == number and run.field == field]
                gaps = sorted((one.start, one.stop) for one in taken if span.start <= one.start < span.stop)
                start = span.start
                for stop, after in (*gaps, (span.stop, span.stop)):
                    if start < stop:
                        runs.append(_Run(field, number, slice(start, stop), 1.0))
                    start = after
        return runs

    def _bm25(self, runs: Sequence[_Run]) -> tuple[Array, float, float]:
        """Each document's score, the word's rarity, and how often it occurs."""
        total, occurrences = np.zeros(self.snapshot.size, np.float32), 0.0
        for field, weight in FIELD_WEIGHTS.items():
            if here := [run for run in runs if run.field == field]:
                counts = np.bincount(self._docs(here), self._counts(here), len(total)).astype(np.float32)
                total += weight * (K1 + 1) * counts / (counts + self._norms[field])
                occurrences += float((counts * self.mask).sum())
        total *= self.mask
        rarity = self.rarity(int(np.count_nonzero(total > 0)))
        return total * rarity, rarity, occurrences

    def _docs(self, runs: Sequence[_Run]) -> Array:
        segments, starts = self.snapshot.segments, self.snapshot.starts
        return joined(
            [
                np.add(
                    segments[run.segment].fields[run.field].docs[run.postings],
                    starts[run.segment],
                    dtype=np.intp,
                )
                for run in runs
            ]
        )

    def _counts(self, runs: Sequence[_Run]) -> Array:
        counts = []
        for run in runs:
            bounds = self.snapshot.segments[run.segment].fields[run.field].posting_bounds
            counts.append((bounds[1:][run.postings] - bounds[run.postings]) * run.weight)
        return joined(counts)


def _rarity(frequency: float, among: float) -> float:
    return log(1 + (among - frequency + 0.5) / (frequency + 0.5))


class _Statistics(NamedTuple):
    mask: Array
    documents: int
    passages: float
    norms: dict[str, Array]

    @property
    def nbytes(self) -> int:
        return self.mask.nbytes + sum(norm.nbytes for norm in self.norms.values())
