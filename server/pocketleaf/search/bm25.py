"""The scorer computes BM25 for single words, over the sources that one search may see.

Every statistic is taken from those sources alone, so the others can't even change the order.
"""

from collections.abc import Collection, Sequence
from functools import partial
from math import expm1
from typing import NamedTuple

import numpy as np

from pocketleaf.search.analyzer import fold
from pocketleaf.search.arrays import Array, concat
from pocketleaf.search.context import ProjectLookup
from pocketleaf.search.documents import WORD_FIELDS
from pocketleaf.search.formulas import K1, B, idf
from pocketleaf.search.postings import Postings
from pocketleaf.search.query import Word
from pocketleaf.search.snapshot import IndexSnapshot

FIELD_WEIGHTS = {"text": 1.0, "title": 1.0, "path": 0.3}
# What `planning` counts for when `plan` was typed, and what `planet` does while that is unfinished.
OTHER_FORM = 0.7
COMPLETION = 0.6
PASSAGE_WORDS = 60


class WordScores(NamedTuple):
    docs: Array
    scores: Array
    idf: float
    # A few long texts may all have a word that few of their passages have.
    passage_idf: float
    # Its postings in the text: each one's document, and its number within its segment.
    text_docs: Array
    text_postings: Array


class _PostingRange(NamedTuple):
    """These postings lie side by side in one field of one segment."""

    field: str
    segment: int
    postings: slice
    weight: float


class Bm25Scorer:
    def __init__(
        self,
        snapshot: IndexSnapshot,
        sources: Collection[str],
        excluded: Collection[str] = (),
        projects: ProjectLookup | None = None,
    ) -> None:
        """`excluded` names folders to leave out, each as `source/path`."""
        self.snapshot = snapshot
        self.sources = frozenset(sources)
        self.projects = projects or ProjectLookup()
        self._excluded = frozenset(excluded)
        # What is cached for one asker must not answer another.
        self.cache_key = self.sources, self._excluded
        statistics = snapshot.cache.get(self.cache_key, self._statistics)
        self.mask, self.count, self._passages, self._norms = statistics

    def idf(self, frequency: int) -> float:
        return idf(frequency, self.count)

    def score_word(self, word: Word) -> WordScores:
        return self.snapshot.cache.get((self.cache_key, word), lambda: self._word(word))

    def docs_with(self, word: Word, field: str) -> Array:
        """Return the documents that have a form of the word in one field, hidden ones included."""
        return self._docs(
            [
                _PostingRange(field, number, postings, 1.0)
                for number, segment in enumerate(self.snapshot.segments)
                for found, postings, _ in segment.forms(word.text)
                if found == field
            ]
        )

    def _statistics(self) -> tuple[Array, int, float, dict[str, Array]]:
        """Return the visible documents, their number, their passages' number, and the length norms."""
        snapshot = self.snapshot
        mask = snapshot.live & snapshot.mask(*(snapshot.with_label(f"source:{s}") for s in self.sources))
        for folder in self._excluded:
            mask[snapshot.docs("label", partial(Postings.starting, prefix=f"path:{fold(folder)}/"))] = False
        norms = {}
        for field in WORD_FIELDS:
            lengths = snapshot.column(f"{field}.length").astype(np.float32)
            # Photos and the like have no text, and must not make every note seem long.
            average = float(lengths @ mask) / max(int(np.count_nonzero(lengths * mask)), 1) or 1.0
            norms[field] = K1 * (1 - B + B / average * lengths)
        passages = 1 + int(snapshot.column("text.length")[mask].sum()) / PASSAGE_WORDS
        return mask, int(np.count_nonzero(mask)), passages, norms

    def _word(self, word: Word) -> WordScores:
        ranges = [
            _PostingRange(field, number, postings, 1.0 if typed else OTHER_FORM)
            for number, segment in enumerate(self.snapshot.segments)
            for field, postings, typed in segment.forms(word.text)
        ]
        scores, word_idf, occurrences = self._bm25(ranges)
        if word.prefix and (longer := self._completions(word.text, ranges)):
            completed, prefix_idf, more = self._bm25(longer)
            # A rare completion must not outrank the word itself.
            completed *= COMPLETION * min(1.0, word_idf / prefix_idf)
            scores, word_idf = np.maximum(scores, completed), min(word_idf, prefix_idf)
            ranges += longer
            occurrences += more
        docs = (scores > 0).nonzero()[0]
        text = [part for part in ranges if part.field == "text"]
        postings = concat(np.arange(part.postings.start, part.postings.stop, dtype=np.int32) for part in text)
        # The passages that have the word, were it spread over them by chance.
        having = -self._passages * expm1(-occurrences / self._passages)
        passage_idf = (word_idf + idf(having, self._passages)) / 2
        return WordScores(docs, scores[docs], word_idf, passage_idf, self._docs(text), postings)

    def _completions(self, prefix: str, known: list[_PostingRange]) -> list[_PostingRange]:
        """Return the postings of terms with this prefix, apart from the word's own forms."""
        ranges = []
        for field in WORD_FIELDS:
            for number, (postings, _) in enumerate(self.snapshot.field(field)):
                span = postings.postings_of(postings.starting(prefix))
                taken = [part.postings for part in known if part.segment == number and part.field == field]
                gaps = sorted((one.start, one.stop) for one in taken if span.start <= one.start < span.stop)
                start = span.start
                for stop, after in (*gaps, (span.stop, span.stop)):
                    if start < stop:
                        ranges.append(_PostingRange(field, number, slice(start, stop), 1.0))
                    start = after
        return ranges

    def _bm25(self, ranges: Sequence[_PostingRange]) -> tuple[Array, float, float]:
        """Return each document's score, the word's IDF, and how often it occurs."""
        total, occurrences = np.zeros(self.snapshot.size, np.float32), 0.0
        for field, weight in FIELD_WEIGHTS.items():
            if here := [part for part in ranges if part.field == field]:
                counts = np.bincount(self._docs(here), self._counts(here), len(total)).astype(np.float32)
                total += weight * (K1 + 1) * counts / (counts + self._norms[field])
                occurrences += float((counts * self.mask).sum())
        total *= self.mask
        word_idf = self.idf(int(np.count_nonzero(total > 0)))
        return total * word_idf, word_idf, occurrences

    def _docs(self, ranges: Sequence[_PostingRange]) -> Array:
        segments, starts = self.snapshot.segments, self.snapshot.starts
        return concat(
            np.add(segments[segment].fields[field].docs[postings], starts[segment], dtype=np.intp)
            for field, segment, postings, _ in ranges
        )

    def _counts(self, ranges: Sequence[_PostingRange]) -> Array:
        counts = []
        for part in ranges:
            bounds = self.snapshot.segments[part.segment].fields[part.field].posting_bounds
            counts.append((bounds[1:][part.postings] - bounds[part.postings]) * part.weight)
        return concat(counts)
