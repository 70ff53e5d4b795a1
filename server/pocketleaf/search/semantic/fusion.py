"""Fusion joins the ranking by meaning to the ranking by words.

The passages nearest to the query, and the best ones of the entries that lead by words, are compared with the
query token by token: each of its tokens looks for its closest counterpart in the passage.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import log, sqrt
from typing import NamedTuple

import numpy as np

from pocketleaf.search.arrays import Array, bounds_of, concat
from pocketleaf.search.bm25 import Bm25Scorer
from pocketleaf.search.formulas import K1
from pocketleaf.search.query import Query
from pocketleaf.search.ranking import WORD_TIER, Matches
from pocketleaf.search.semantic.model import Embedding, EmbeddingModel
from pocketleaf.search.semantic.sketches import Sketches, smallest

# How many entries that lead by words are compared, and how many passages of each.
TOP_BY_WORDS, PASSAGES_PER_DOC = 16, 4
# How many passages the sketches put forward, and how many of those are kept.
CANDIDATES, NEAREST = 128, 20
# The cosines of unrelated texts: their mean and their spread.
CHANCE_MEAN, CHANCE_SPREAD = 0.08, 0.065
# An entry without any of the words has to beat chance and this cosine, and not be far behind the best.
MIN_SIMILARITY, MAX_BEHIND = 0.24, 0.15
# What meaning counts for beside words. A few words are more often meant to the letter.
WEIGHT_IN_QUESTION, WEIGHT_IN_FEW_WORDS = 3.0, 1.0
# What the vector of the whole passage counts for beside those of its tokens: most in a passage of so few
# tokens that it makes a single statement.
MEAN_SHARE, SHORT_PASSAGE_TOKENS = (0.3, 0.7), 6
# Keeping only a vector's signs leaves this much of a cosine.
_SIGN_LOSS = 0.8
# An offset lies about so many characters before its match.
_OFFSET_LEAD = 20


class WordRanking(NamedTuple):
    matches: Matches
    # The best of them in order, scored with their passages, and where those passages are.
    top: Matches
    offsets: Mapping[int, int | None]


@dataclass(frozen=True)
class FusedRanking:
    matches: Matches
    # Where the passage starts, in documents that are better shown by it than by their words.
    offsets: Mapping[int, int] = field(default_factory=dict)


def is_embeddable(scorer: Bm25Scorer, query: Query, model: EmbeddingModel) -> bool:
    """Tell whether the query has a meaning, unlike an identifier, half a word or random letters."""
    clauses = [clause for clause in query.clauses if not clause.period]
    words = [word for clause in clauses for word in clause.words]
    if not query.question and any(word.prefix and not model.could_be_word(word.text) for word in words):
        return False
    if len(clauses) == 1 and not query.question:
        return (
            not clauses[0].compound and len(words[0].text.encode()) > 2 and model.could_be_word(words[0].text)
        )
    plausible = sum(
        bool(len(scorer.score_word(word).docs)) or model.could_be_word(word.text) for word in words
    )
    return 2 * plausible > len(words)


def fuse(
    scorer: Bm25Scorer,
    query: Query,
    embedding: Embedding,
    sketches: Sketches,
    words: WordRanking,
    masks: Sequence[Array],
) -> FusedRanking | None:
    """Rank by both. Each mask gets its own nearest passages, so that a few memories are not crowded out."""
    distances = sketches.distances(embedding.mean)
    near, matching = zip(
        *(_nearest(sketches, embedding.mean, distances, mask) for mask in masks), strict=True
    )
    top_docs = words.top.docs[:TOP_BY_WORDS]
    own, embedded = _passages_of(scorer, sketches, distances, top_docs, words.offsets)
    passages = np.unique(concat([*near, own]))
    if not len(passages):
        return None

    similarity, docs = _similarities(sketches, passages, embedding), sketches.docs[passages]
    semantic = np.zeros(scorer.snapshot.size, np.float32)
    np.maximum.at(semantic, docs, similarity)
    # What has not been embedded is taken to be as close as is usual at its place.
    usual = np.sort(semantic[top_docs[embedded]] if embedded.any() else similarity)[::-1]
    places = (~embedded).nonzero()[0]
    np.maximum.at(semantic, top_docs[places], usual[np.minimum(places, len(usual) - 1)])

    scores, tiers = _word_scores(scorer, query, words)
    added = sketches.docs[concat(matching)]
    tiers[added] = np.maximum(tiers[added], 1)
    kept = tiers.nonzero()[0]
    weight = WEIGHT_IN_QUESTION if query.question else WEIGHT_IN_FEW_WORDS
    # The closest passage of each document comes last, and so stays.
    order = similarity.argsort()
    order = order[~np.isin(docs[order], top_docs) if query.question else scores[docs[order]] == 0]
    offsets = dict(zip(docs[order].tolist(), sketches.places["start"][passages[order]].tolist(), strict=True))
    return FusedRanking(Matches(kept, tiers[kept], scores[kept] + weight * semantic[kept]), offsets)


def _word_scores(scorer: Bm25Scorer, query: Query, words: WordRanking) -> tuple[Array, Array]:
    """Return every document's score by words, from 0 to 1, and its tier."""
    found, top = words.matches, words.top
    scores, tiers = np.zeros(scorer.snapshot.size, np.float32), np.zeros(scorer.snapshot.size, np.int16)
    scores[found.docs] = found.scores
    scores[top.docs] = top.scores
    # Words count for less when even the best entry lacks the rare ones.
    attainable = (K1 + 1) * sum(scorer.score_word(word).idf for word in query.words)
    # Having all of the words still comes first. Lacking one is no better than being close in meaning.
    tiers[found.docs] = np.where(found.tiers > WORD_TIER * (len(query.clauses) - 1), found.tiers, 1)
    return scores / max(float(scores.max()), attainable), tiers


def _nearest(sketches: Sketches, vector: Array, distances: Array, allowed: Array) -> tuple[Array, Array]:
    """Return the closest passages of the allowed documents, and those close enough to match alone."""
    eligible = sketches.of_docs(allowed)
    passages = smallest(distances, eligible, CANDIDATES)
    cosines = sketches.similarities(passages, vector)
    best = np.argsort(-cosines, kind="stable")[:NEAREST]
    # The more passages there are, the closer the closest one comes by chance.
    chance = CHANCE_MEAN + CHANCE_SPREAD * sqrt(2 * log(1 + np.count_nonzero(eligible)))
    enough = max(MIN_SIMILARITY, chance, cosines.max(initial=0) - MAX_BEHIND)
    return passages[best], passages[best[cosines[best] >= enough]]


def _passages_of(
    scorer: Bm25Scorer, sketches: Sketches, distances: Array, docs: Array, offsets: Mapping[int, int | None]
) -> tuple[Array, Array]:
    """Return the documents' nearest and matching passages, and whether each match was embedded."""
    theirs = sketches.of_docs(scorer.snapshot.mask(docs)).nonzero()[0]
    owners, chosen, embedded = sketches.docs[theirs], [], []
    for doc in docs.tolist():
        own, offset = theirs[owners == doc], offsets[doc] or 0
        ends = sketches.places["end"][own]
        embedded.append(bool(len(own)) and offset < ends[-1])
        chosen.append(own[ends > offset + _OFFSET_LEAD][:1])
        chosen.append(own[distances[own].argsort(kind="stable")[:PASSAGES_PER_DOC]])
    return concat(chosen), np.array(embedded, bool)


def _similarities(sketches: Sketches, passages: Array, embedding: Embedding) -> Array:
    width = len(embedding.mean)
    signs, counts = sketches.store.tokens(sketches.places["passage"][passages], width)
    cosines = (2 * (signs.astype(np.float32) @ embedding.tokens.T) - embedding.tokens.sum(axis=1)) / (
        _SIGN_LOSS * width**0.5
    )
    best = np.maximum.reduceat(cosines, bounds_of(counts)[:-1])
    # A token that every passage has a counterpart for tells little.
    weights = np.maximum(1 - best.mean(axis=0), 0.05) ** 2
    by_tokens = best @ weights / weights.sum()
    share = np.clip(SHORT_PASSAGE_TOKENS / np.array(counts), *MEAN_SHARE)
    similarity: Array = (1 - share) * by_tokens + share * sketches.similarities(passages, embedding.mean)
    return similarity
