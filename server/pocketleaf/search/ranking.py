"""Puts the documents that match a query in order.

A document's tier says how much of the query it has, and whether the query is its name. Scores decide
only within a tier.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import timedelta

import numpy as np

from pocketleaf.model import Kind
from pocketleaf.search.analyzer import fold
from pocketleaf.search.arrays import Array
from pocketleaf.search.documents import KINDS, name_label
from pocketleaf.search.filters import day_number, local_days, with_path
from pocketleaf.search.passages import best_passages
from pocketleaf.search.periods import Period
from pocketleaf.search.query import Clause, Query
from pocketleaf.search.scope import Scope, WordScores

TIER = 10_000.0
# In tiers: a typed word, only its parts, the period that it names, and the whole query as a name.
HAS, HAS_PARTS, HAS_PERIOD, IS_NAMED = 4, 3, 3, 1000

PASSAGE_WEIGHT = 1.5
PERIOD_WEIGHT = 4.0
# People write of things some days after they happen, and a little before.
DAYS_AFTER, DAYS_BEFORE = 7.0, 2.0
# The most that being new adds to a score, and the age in days at which half of that is left.
RECENCY, RECENCY_DAYS = 0.02, 30
# So many of the best are read for their passages.
REREAD = 40


@dataclass
class Matches:
    docs: Array
    tiers: Array
    scores: Array

    def only(self, chosen: Array) -> "Matches":
        return Matches(self.docs[chosen], self.tiers[chosen], self.scores[chosen])

    @property
    def merit(self) -> Array:
        merit: Array = self.tiers * TIER + self.scores
        return merit


def match(scope: Scope, query: Query, allowed: Array) -> Matches:
    snapshot = scope.snapshot
    scores, tiers = np.zeros(snapshot.size, np.float32), np.zeros(snapshot.size, np.int16)
    for word in query.words:
        found = scope.word(word)
        scores[found.docs] += found.scores
    for clause in query.clauses:
        if not clause.period:
            _count_clause(scope, clause, tiers)
    for period in query.periods:
        _count_period(scope, query, period, scores, tiers)
    if query.question:
        tiers = np.minimum(tiers, 1)
    if query.clauses:
        tiers[snapshot.labelled(name_label(query.wording))] += IS_NAMED
        tiers[_files_called(scope, fold(query.wording))] += IS_NAMED
    docs = (allowed & (tiers > 0) if query.clauses else allowed).nonzero()[0]
    return Matches(docs, tiers[docs], scores[docs] * _standing(scope, query)[docs])


def collapse(scope: Scope, matches: Matches) -> Matches:
    """Keeps only the best of each file's parts."""
    families = scope.snapshot.families[matches.docs]
    members = (families >= 0).nonzero()[0]
    if not len(members):
        return matches
    snapshot, docs = scope.snapshot, matches.docs[members]
    # A part opens at the match, so the whole file stands for its parts only if it is far better, or in a tie.
    is_whole = snapshot.column("key")[docs] == snapshot.column("whole")[docs]
    merit = matches.merit[members] + is_whole * (1e-6 - matches.scores[members].astype(np.float64) / 2)
    family = families[members]
    best = np.full(family.max() + 1, -1.0)
    np.maximum.at(best, family, merit)
    winners = np.full(len(best), -1)
    winners[family[merit == best[family]]] = members[merit == best[family]]
    keep = families < 0
    keep[winners[winners >= 0]] = True
    return matches.only(keep)


def of_kinds(scope: Scope, matches: Matches, kinds: Collection[Kind]) -> Matches:
    """All of them, if no kind is named."""
    return matches.only(kind_mask(scope, kinds)[matches.docs]) if kinds else matches


def kind_mask(scope: Scope, kinds: Collection[Kind]) -> Array:
    mask: Array = np.array([one in kinds for one in KINDS])[scope.snapshot.column("kind")]
    return mask


def best(scope: Scope, query: Query, matches: Matches, count: int) -> tuple[Matches, dict[int, int]]:
    """The first `count` in order, and the position of the best passage in those that were read for it."""
    top = first(scope, matches, matches.merit, max(count, REREAD))
    words = telling_words(scope, query)
    if len(words) < 2:
        return top.only(np.arange(min(count, len(top.docs)))), {}
    docs = top.docs[:REREAD]
    passages = best_passages(scope, docs, words)
    top.scores[:REREAD] += PASSAGE_WEIGHT * passages.scores * _standing(scope, query)[docs]
    return first(scope, top, top.merit, count), dict(
        zip(docs.tolist(), passages.positions.tolist(), strict=True)
    )


def newest(scope: Scope, query: Query, matches: Matches, count: int) -> Matches:
    return first(scope, matches, local_days(scope.snapshot, query.now)[matches.docs], count)


def first(scope: Scope, matches: Matches, values: Array, count: int) -> Matches:
    """Those with the highest values. Ties fall the same way on every page, however segments were merged."""
    if len(values) > count > 0:
        chosen = (values >= np.partition(values, -count)[-count]).nonzero()[0]
        matches, values = matches.only(chosen), values[chosen]
    return matches.only(np.lexsort((scope.snapshot.column("key")[matches.docs], -values))[:count])


def telling_words(scope: Scope, query: Query) -> Sequence[WordScores]:
    """A word that only a hidden source has must not count, or a snippet would tell that it is there."""
    return [found for word in query.words if scope.mask[(found := scope.word(word)).text_docs].any()]


def _files_called(scope: Scope, path: str) -> Array:
    """By their name, or by the end of their path."""
    folder, _, name = path.removeprefix("./").rpartition("/")
    docs = scope.snapshot.labelled(f"file:{name}")
    if folder and len(docs):
        return np.intersect1d(docs, with_path(scope.snapshot, f"{folder}/{name}"))
    return docs


def _count_clause(scope: Scope, clause: Clause, tiers: Array) -> None:
    if not clause.whole:
        tiers[scope.word(clause.words[0]).docs] += HAS
        return
    held = np.zeros(len(tiers), np.int16)
    for word in clause.words:
        held[scope.word(word).docs] += 1
    earned = (held == len(clause.words)) * np.int16(HAS_PARTS)
    earned[scope.word(clause.whole).docs] = HAS
    tiers += earned


def _count_period(scope: Scope, query: Query, period: Period, scores: Array, tiers: Array) -> None:
    days = local_days(scope.snapshot, query.now)
    start, length = day_number(period.first), (period.end - period.first).days
    past_start = days - start
    if period.yearly:
        past_start = (past_start + 90) % 365.25 - 90
    outside = np.maximum((past_start - length) / DAYS_AFTER, -past_start / DAYS_BEFORE)
    nearness = 1 / (1 + np.maximum(outside, 0) ** 2)
    scores += PERIOD_WEIGHT * scope.rarity(int(np.count_nonzero(scope.mask & (outside < 1)))) * nearness

    # The date alone makes a match only if nothing else was asked for, as in "what did I do yesterday?".
    alone = all(clause.period for clause in query.clauses)
    brief = period.end - period.first <= timedelta(7)
    dated = (past_start >= 0) & (past_start < length) & ((tiers > 0) | (alone and (query.question or brief)))
    for clause in query.clauses:
        if clause.period == period:
            earned = np.zeros(len(tiers), np.int16)
            _count_clause(scope, clause, earned)
            tiers += np.maximum(earned, dated * np.int16(HAS_PERIOD))


def _standing(scope: Scope, query: Query) -> Array:
    """What each document's score is multiplied by, whatever the words."""
    snapshot, today = scope.snapshot, day_number(query.now.date())

    def standing() -> Array:
        age = np.abs(today + 1 - local_days(snapshot, query.now))
        factor: Array = snapshot.column("weight") * (1 + RECENCY * RECENCY_DAYS / (RECENCY_DAYS + age))
        return factor

    return snapshot.cache.get(("standing", today, query.now.utcoffset()), standing)
