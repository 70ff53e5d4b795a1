"""Joins the ranking by meaning to the ranking by words.

The passages nearest to the query, and the best ones of the entries that lead by words, are compared with
the query token by token: each of its tokens looks for its closest counterpart in the passage.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import log, sqrt
from typing import NamedTuple

import numpy as np

from pocketleaf.search.arrays import Array, bounds_of, joined
from pocketleaf.search.meaning.model import Embedding, Model
from pocketleaf.search.meaning.sketches import Sketches, least
from pocketleaf.search.query import Query
from pocketleaf.search.ranking import HAS, Matches
from pocketleaf.search.scope import K1, Scope

# How many entries that lead by words are compared, and how many passages of each.
LEADERS, PASSAGES_PER_LEADER = 16, 4
# How many passages the sketches put forward, and how many of those are kept.
SKETCHED, NEAREST = 128, 20
# The cosines of unrelated texts: their mean and their spread.
CHANCE_MEAN, CHANCE_SPREAD = 0.08, 0.065
# An entry without any of the words has to beat chance and this cosine, and not be far behind the best.
MIN_SIMILARITY, MAX_BEHIND = 0.24, 0.15
# What meaning counts for beside words. A few words are more often meant to the letter.
WEIGHT_IN_QUESTION, WEIGHT_IN_FEW_WORDS = 3.0, 1.0
# What the vector of the whole passage counts for beside those of its tokens: most in a passage of so few
# tokens that it makes a single statement.
WHOLE_SHARE, ONE_THOUGHT = (0.3, 0.7), 6
# Keeping only a vector's signs leaves this much of a cosine.
_SIGN_LOSS = 0.8
# An offset lies about so many characters before its match.
_OFFSET_LEAD = 20


class ByWords(NamedTuple):
    matches: Matches
    # The best of them in order, scored with their passages, and where those passages are.
    leaders: Matches
    offsets: Mapping[int, int | None]


@dataclass(frozen=True)
class Fused:
    matches: Matches
    # Where the passage starts, in documents that are better shown by it than by their words.
    offsets: Mapping[int, int] = field(default_factory=dict)


def has_meaning(scope: Scope, query: Query, model: Model) -> bool:
    """Not so for an identifier, half a word or random letters, though the model gives them a vector too."""
    clauses = [clause for clause in query.clauses if not clause.period]
    words = [word for clause in clauses for word in clause.words]
    if not query.question and any(word.prefix and not model.could_be_word(word.text) for word in words):
        return False
    if len(clauses) == 1 and not query.question:
        return not clauses[0].whole and len(words[0].text.encode()) > 2 and model.could_be_word(words[0].text)
    sound = sum(bool(len(scope.word(word).docs)) or model.could_be_word(word.text) for word in words)
    return 2 * sound > len(words)


def fuse(
    scope: Scope, query: Query, asked: Embedding, sketches: Sketches, words: ByWords, masks: Sequence[Array]
) -> Fused | None:
    """Each of the `masks` gets its own nearest passages, so that a few memories are not crowded out."""
    distances = sketches.distances(asked.whole)
    near, convincing = zip(*(_nearest(sketches, asked.whole, distances, mask) for mask in masks), strict=True)
    leading = words.leaders.docs[:LEADERS]
    own, embedded = _passages_of(scope, sketches, distances, leading, words.offsets)
    passages = np.unique(joined([*near, own]))
    if not len(passages):
        return None

    closeness, docs = _closeness(sketches, passages, asked), sketches.docs[passages]
    meaning = np.zeros(scope.snapshot.size, np.float32)
    np.maximum.at(meaning, docs, closeness)
    # What has not been embedded is taken to be as close as is usual at its place.
    usual = np.sort(meaning[leading[embedded]] if embedded.any() else closeness)[::-1]
    places = (~embedded).nonzero()[0]
    np.maximum.at(meaning, leading[places], usual[np.minimum(places, len(usual) - 1)])

    scores, tiers = _by_words(scope, query, words)
    added = sketches.docs[joined(convincing)]
    tiers[added] = np.maximum(tiers[added], 1)
    kept = tiers.nonzero()[0]
    weight = WEIGHT_IN_QUESTION if query.question else WEIGHT_IN_FEW_WORDS
    # The closest passage of each document comes last, and so stays.
    order = closeness.argsort()
    order = order[~np.isin(docs[order], leading) if query.question else scores[docs[order]] == 0]
    offsets = dict(zip(docs[order].tolist(), sketches.places["start"][passages[order]].tolist(), strict=True))
    return Fused(Matches(kept, tiers[kept], scores[kept] + weight * meaning[kept]), offsets)


def _by_words(scope: Scope, query: Query, words: ByWords) -> tuple[Array, Array]:
    """Every document's score, from 0 to 1, and its tier."""
    found, leaders = words.matches, words.leaders
    scores, tiers = np.zeros(scope.snapshot.size, np.float32), np.zeros(scope.snapshot.size, np.int16)
    scores[found.docs] = found.scores
    scores[leaders.docs] = leaders.scores
    # Words count for less when even the best entry lacks the rare ones.
    attainable = (K1 + 1) * sum(scope.word(word).rarity for word in query.words)
    # Having all of the words still comes first. Lacking one is no better than being close in meaning.
    tiers[found.docs] = np.where(found.tiers > HAS * (len(query.clauses) - 1), found.tiers, 1)
    return scores / max(float(scores.max()), attainable), tiers


def _nearest(sketches: Sketches, vector: Array, distances: Array, allowed: Array) -> tuple[Array, Array]:
    """The closest passages of these documents, and those of them that are matches by themselves."""
    among = sketches.among(allowed)
    passages = least(distances, among, SKETCHED)
    cosines = sketches.similarities(passages, vector)
    best = np.argsort(-cosines, kind="stable")[:NEAREST]
    # The more passages there are, the closer the closest one comes by chance.
    chance = CHANCE_MEAN + CHANCE_SPREAD * sqrt(2 * log(1 + np.count_nonzero(among)))
    enough = max(MIN_SIMILARITY, chance, cosines.max(initial=0) - MAX_BEHIND)
    return passages[best], passages[best[cosines[best] >= enough]]


def _passages_of(
    scope: Scope, sketches: Sketches, distances: Array, docs: Array, offsets: Mapping[int, int | None]
) -> tuple[Array, Array]:
    """The documents' nearest passages and those with their words; and whether each is embedded that far."""
    theirs = sketches.among(scope.snapshot.mask(docs)).nonzero()[0]
    owners, chosen, embedded = sketches.docs[theirs], [], []
    for doc in docs.tolist():
        own, offset = theirs[owners == doc], offsets[doc] or 0
        ends = sketches.places["end"][own]
        embedded.append(bool(len(own)) and offset < ends[-1])
        chosen.append(own[ends > offset + _OFFSET_LEAD][:1])
        chosen.append(own[distances[own].argsort(kind="stable")[:PASSAGES_PER_LEADER]])
    return joined(chosen), np.array(embedded, bool)


def _closeness(sketches: Sketches, passages: Array, asked: Embedding) -> Array:
    width = len(asked.whole)
    signs, counts = sketches.store.tokens(sketches.places["passage"][passages], width)
    cosines = (2 * (signs.astype(np.float32) @ asked.tokens.T) - asked.tokens.sum(axis=1)) / (
        _SIGN_LOSS * width**0.5
    )
    best = np.maximum.reduceat(cosines, bounds_of(counts)[:-1])
    # A token that every passage has a counterpart for tells little.
    weights = np.maximum(1 - best.mean(axis=0), 0.05) ** 2
    by_tokens = best @ weights / weights.sum()
    share = np.clip(ONE_THOUGHT / np.array(counts), *WHOLE_SHARE)
    closeness: Array = (1 - share) * by_tokens + share * sketches.similarities(passages, asked.whole)
    return closeness
