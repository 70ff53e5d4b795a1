"""These functions score the documents that match a query, and put them in order.

A document's tier says how much of the query it has, and whether the query describes it or is its name. Scores
decide only within a tier.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import timedelta

import numpy as np

from pocketleaf.model import Kind
from pocketleaf.search.arrays import Array
from pocketleaf.search.bm25 import Bm25Scorer, WordScores
from pocketleaf.search.context import Described, described_by
from pocketleaf.search.filters import day_number, local_days
from pocketleaf.search.names import name_tiers
from pocketleaf.search.periods import Period
from pocketleaf.search.phrases import find_phrase
from pocketleaf.search.proximity import best_passages
from pocketleaf.search.query import Clause, Query, Variant

SCORE_PER_TIER = 10_000.0
# In tiers: a typed word, only its parts, and the period that it names.
WORD_TIER, PARTS_TIER, PERIOD_TIER = 4, 3, 3

# What a word counts for that names an entry's project or kind, and one that it writes in another way.
CONTEXT_WEIGHT, VARIANT_WEIGHT = 1.5, 0.7
PASSAGE_WEIGHT = 1.5
PERIOD_WEIGHT = 4.0
# People write of things some days after they happen, and a little before.
DAYS_AFTER, DAYS_BEFORE = 7.0, 2.0
# The most that being new adds to a score, and the age in days at which half of that is left.
RECENCY, RECENCY_DAYS = 0.02, 30
# So many of the best are reranked by their passages.
RERANKED = 40


@dataclass
class Matches:
    docs: Array
    tiers: Array
    scores: Array

    def only(self, chosen: Array) -> "Matches":
        return Matches(self.docs[chosen], self.tiers[chosen], self.scores[chosen])

    @property
    def rank(self) -> Array:
        rank: Array = self.tiers * SCORE_PER_TIER + self.scores
        return rank


def score_matches(scorer: Bm25Scorer, query: Query, allowed: Array) -> Matches:
    snapshot = scorer.snapshot
    scores, tiers = np.zeros(snapshot.size, np.float32), np.zeros(snapshot.size, np.int16)
    for word in query.words:
        found = scorer.score_word(word)
        scores[found.docs] += found.scores
    earned = {clause: _clause_tiers(scorer, clause) for clause in query.clauses if not clause.period}
    for variant in query.variants:
        _count_variant(scorer, variant, earned, scores)
    described = list(described_by(snapshot, scorer.projects, query))
    _count_context(scorer, query, described, earned, scores)
    tiers += sum(earned.values(), np.int16(0))
    nearness = [_count_period(scorer, query, period, scores, tiers) for period in query.periods]
    if query.question:
        tiers = np.minimum(tiers, 1)
    if query.clauses:
        tiers += name_tiers(scorer, query, described, nearness) * (tiers > 0)
    docs = (allowed & (tiers > 0) if query.clauses else allowed).nonzero()[0]
    return Matches(docs, tiers[docs], scores[docs] * _boosts(scorer, query)[docs])


def collapse(scorer: Bm25Scorer, matches: Matches) -> Matches:
    """Keep only the best of each file's parts."""
    file_groups = scorer.snapshot.file_groups[matches.docs]
    members = (file_groups >= 0).nonzero()[0]
    if not len(members):
        return matches
    snapshot, docs = scorer.snapshot, matches.docs[members]
    # A part opens at the match, so the whole file stands for its parts only if it is far better, or in a tie.
    is_whole = snapshot.column("key")[docs] == snapshot.column("parent")[docs]
    rank = matches.rank[members] + np.where(is_whole, 1e-6 - matches.scores[members].astype(float) / 2, 0)
    group = file_groups[members]
    best = np.full(group.max() + 1, -1.0)
    np.maximum.at(best, group, rank)
    winners = np.full(len(best), -1)
    winners[group[rank == best[group]]] = members[rank == best[group]]
    keep = file_groups < 0
    keep[winners[winners >= 0]] = True
    return matches.only(keep)


def keep_kinds(scorer: Bm25Scorer, matches: Matches, kinds: Collection[Kind]) -> Matches:
    """Keep the matches of these kinds, or all if no kind is named."""
    return matches.only(scorer.snapshot.kind_mask(kinds)[matches.docs]) if kinds else matches


def top_by_relevance(
    scorer: Bm25Scorer, query: Query, matches: Matches, count: int
) -> tuple[Matches, dict[int, int]]:
    """Return the best `count` in order, and the best passage's position in those that were reranked."""
    top = top_by(scorer, matches, matches.rank, max(count, RERANKED))
    words = key_terms(scorer, query)
    if len(words) < 2:
        return top.only(np.arange(min(count, len(top.docs)))), {}
    docs = top.docs[:RERANKED]
    passages = best_passages(scorer, docs, words)
    top.scores[:RERANKED] += PASSAGE_WEIGHT * passages.scores * _boosts(scorer, query)[docs]
    positions = dict(zip(docs.tolist(), passages.positions.tolist(), strict=True))
    return top_by(scorer, top, top.rank, count), positions


def top_by_time(scorer: Bm25Scorer, query: Query, matches: Matches, count: int) -> Matches:
    return top_by(scorer, matches, local_days(scorer.snapshot, query.now)[matches.docs], count)


def top_by(scorer: Bm25Scorer, matches: Matches, values: Array, count: int) -> Matches:
    """Return the matches with the highest values. Ties fall the same way however segments were merged."""
    if len(values) > count > 0:
        chosen = (values >= np.partition(values, -count)[-count]).nonzero()[0]
        matches, values = matches.only(chosen), values[chosen]
    return matches.only(np.lexsort((scorer.snapshot.column("key")[matches.docs], -values))[:count])


def key_terms(scorer: Bm25Scorer, query: Query) -> Sequence[WordScores]:
    """Return the words that a visible text has. Counting others would let a snippet betray them."""
    stand_ins = (
        variant.words[0]
        for variant in query.variants
        if not variant.phrase
        and not all(len(scorer.score_word(each.words[0]).docs) for each in variant.clauses)
    )
    words = dict.fromkeys([*query.words, *stand_ins])
    return [found for word in words if scorer.mask[(found := scorer.score_word(word)).text_docs].any()]


def _clause_tiers(scorer: Bm25Scorer, clause: Clause) -> Array:
    held = np.zeros(scorer.snapshot.size, np.int16)
    for word in clause.words:
        held[scorer.score_word(word).docs] += 1
    if not clause.compound:
        return held * np.int16(WORD_TIER)
    earned = np.where(held == len(clause.words), np.int16(PARTS_TIER), 0)
    earned[scorer.score_word(clause.compound).docs] = WORD_TIER
    return earned


def _count_variant(scorer: Bm25Scorer, variant: Variant, earned: dict[Clause, Array], scores: Array) -> None:
    """Count another spelling in place of the typed one, where that is worth more. It never adds to it."""
    if variant.phrase:
        docs = np.unique(find_phrase(scorer.snapshot, variant.phrase).docs)
        docs = docs[scorer.mask[docs]]
        worth = np.full(len(docs), scorer.idf(len(docs)))
    else:
        docs, worth, *_ = scorer.score_word(variant.words[0])
    typed = np.zeros(len(scores), np.float32)
    for word in (word for clause in variant.clauses for word in (*clause.words, clause.compound) if word):
        found = scorer.score_word(word)
        typed[found.docs] += found.scores
    scores[docs] += np.maximum(VARIANT_WEIGHT * worth - typed[docs], 0)
    for clause in variant.clauses:
        earned[clause][docs] = np.maximum(earned[clause][docs], PARTS_TIER)


def _count_context(
    scorer: Bm25Scorer,
    query: Query,
    described: Sequence[Described],
    earned: dict[Clause, Array],
    scores: Array,
) -> None:
    """Count a word for the entries of the project or kind that it names, if they match in some other way."""
    naming = {clause for each in described for clause in each.clauses}
    others = [tiers > 0 for clause, tiers in earned.items() if clause not in naming]
    for each in described:
        mask = each.mask & scorer.mask
        weight = CONTEXT_WEIGHT * scorer.idf(int(np.count_nonzero(mask)))
        mask = mask & np.logical_or.reduce(others) if others else mask
        scores[mask] += weight
        for clause in each.clauses:
            tier = WORD_TIER if len(query.clauses) > len(each.clauses) else PARTS_TIER
            earned[clause][mask] = np.maximum(earned[clause][mask], tier)


def _count_period(scorer: Bm25Scorer, query: Query, period: Period, scores: Array, tiers: Array) -> Array:
    """Favour the documents from a period, and return how near to it each one is, which is 1 within it."""
    first, last = period.hours or (0, 24 * (period.end - period.first).days)
    start, length = day_number(period.first) + first / 24, (last - first) / 24
    # A conversation that went on into the period counts from its start.
    began, until = (local_days(scorer.snapshot, query.now, column) for column in ("time", "until"))
    past_start = np.maximum(began, np.minimum(until, start)) - start
    if period.yearly:
        past_start = (past_start + 90) % 365.25 - 90
    outside = np.maximum((past_start - length) / DAYS_AFTER, -past_start / DAYS_BEFORE)
    nearness: Array = 1 / (1 + np.maximum(outside, 0) ** 2)
    scores += PERIOD_WEIGHT * scorer.idf(int(np.count_nonzero(scorer.mask & (outside < 1)))) * nearness

    # The date alone makes a match only if nothing else was asked for, as in "what did I do yesterday?".
    alone = all(clause.period for clause in query.clauses)
    brief = period.end - period.first <= timedelta(7)
    dated = (past_start >= 0) & (past_start < length) & ((tiers > 0) | (alone and (query.question or brief)))
    for clause in query.clauses:
        if clause.period == period:
            tiers += np.maximum(_clause_tiers(scorer, clause), np.where(dated, np.int16(PERIOD_TIER), 0))
    return nearness


def _boosts(scorer: Bm25Scorer, query: Query) -> Array:
    """Return the factor, from weight and age, by which each document's score is multiplied."""
    snapshot, today = scorer.snapshot, day_number(query.now.date())

    def compute() -> Array:
        age = np.abs(today + 1 - local_days(snapshot, query.now))
        factor: Array = snapshot.column("weight") * (1 + RECENCY * RECENCY_DAYS / (RECENCY_DAYS + age))
        return factor

    return snapshot.cache.get(("boosts", today, query.now.utcoffset()), compute)
