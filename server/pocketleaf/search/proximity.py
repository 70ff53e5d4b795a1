"""Proximity scoring finds the passage of each text where a query's words stand closest together."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pocketleaf.search.arrays import Array, concat
from pocketleaf.search.bm25 import Bm25Scorer, WordScores

# A word this many words away counts for half.
REACH = 30
# Of one term in one text. Bounds the work that a huge file makes.
MAX_OCCURRENCES = 100
# A word alone needs only enough of them to get past a note's header.
ALONE_OCCURRENCES = 8
# Words that follow each other in the query are a pair in the text if they are at most so far apart.
PAIR_REACH = 2
PAIR_WEIGHT = 0.33
_FAR = 1 << 32


class BestPassages(NamedTuple):
    scores: Array
    # The word that each passage centres on; -1 where the text has none of the words.
    positions: Array


def best_passages(scorer: Bm25Scorer, docs: Array, words: Sequence[WordScores]) -> BestPassages:
    """Score each document's best passage, in which every word counts by its IDF and its nearness."""
    snapshot = scorer.snapshot
    slots = np.full(snapshot.size, -1, np.int16)
    slots[docs] = np.arange(len(docs))
    chosen = [(slots[word.text_docs] >= 0).nonzero()[0] for word in words]
    holders = concat(word.text_docs[found] for word, found in zip(words, chosen, strict=True))
    postings = concat(word.text_postings[found] for word, found in zip(words, chosen, strict=True))
    best = BestPassages(np.zeros(len(docs)), np.full(len(docs), -1))
    if not len(holders):
        return best
    positions, origins = snapshot.positions(
        holders, postings, MAX_OCCURRENCES if len(words) > 1 else ALONE_OCCURRENCES
    )
    slot = slots[holders][origins].astype(np.intp)
    places = slot * _FAR + positions
    order = places.argsort()
    slot, places, positions = slot[order], places[order], positions[order]
    which = np.arange(len(words)).repeat([len(found) for found in chosen])[origins[order]]

    is_word = which == np.arange(len(words))[:, None]
    before = np.maximum.accumulate(np.where(is_word, places, -_FAR), axis=1)
    after = np.minimum.accumulate(np.where(is_word, places, places[-1] + _FAR)[:, ::-1], axis=1)[:, ::-1]
    distance = np.minimum(places - before, after - places).astype(np.float32)
    idfs = np.array([word.passage_idf for word in words], np.float32)
    scores = (idfs[:, None] * REACH / (REACH + distance)).sum(axis=0, dtype=np.float64)

    np.maximum.at(best.scores, slot, scores)
    pair, at = (is_word[:-1] & (distance[1:] <= PAIR_REACH)).nonzero()
    paired = np.zeros((len(words) - 1, len(docs)), np.float32)
    paired[pair, slot[at]] = 1
    # Only these few texts were read, so the words' own IDF has to bound the pair's.
    pair_idfs = [scorer.idf(count) for count in np.count_nonzero(paired, axis=1).tolist()]
    best.scores[:] += PAIR_WEIGHT * np.minimum(pair_idfs, idfs[:-1] + idfs[1:]) @ paired

    # A match in a note's header is shown only if the rest has none.
    scores[positions < snapshot.column("header")[docs][slot]] *= 0.01
    shown = np.zeros(len(docs))
    np.maximum.at(shown, slot, scores)
    winners = (scores == shown[slot]).nonzero()[0][::-1]
    best.positions[slot[winners]] = positions[winners]
    return best
