"""Words are written together, apart or with a hyphen. This module finds the ways that the library has."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import pairwise

from pocketleaf.search.bm25 import Bm25Scorer
from pocketleaf.search.english import STOP_WORDS
from pocketleaf.search.phrases import find_phrase
from pocketleaf.search.query import Clause, Query, Variant, Word

MIN_SPLIT_LENGTH, MAX_SPLIT_LENGTH = 4, 30
# An unknown word of this length may be the start of a longer one, as `unban` is of `unbanip`.
MIN_START_LENGTH = 5
_PARTICLES = ("in", "on")


def with_variants(scorer: Bm25Scorer, query: Query) -> Query:
    """Return the query with the other ways in which visible entries write its words."""
    quoted = {word for phrase in query.phrases for word in phrase}
    clauses = [each for each in query.clauses if not each.period and each.words[0].text not in quoted]
    variants = [*_joined(scorer, clauses)]
    for clause in clauses:
        word = clause.compound or clause.words[0]
        if not (word.text.isalnum() and word.text.isascii()):
            continue
        is_known = _is_known(scorer, word)
        # Trying every split of a long question's words would cost more than the search.
        if MIN_SPLIT_LENGTH <= len(word.text) <= MAX_SPLIT_LENGTH and not (query.question and is_known):
            splits = scorer.snapshot.cache.get(
                ("splits", scorer.cache_key, word.text), partial(_splits, scorer, word.text)
            )
            variants += (Variant((clause,), words) for words in splits)
        start = Word(word.text, prefix=True)
        if not is_known and len(word.text) >= MIN_START_LENGTH and _is_known(scorer, start):
            variants.append(Variant((clause,), (start,)))
    return replace(query, variants=tuple(variants)) if variants else query


def _joined(scorer: Bm25Scorer, clauses: list[Clause]) -> Iterator[Variant]:
    runs = [*((clause,) for clause in clauses if len(clause.words) > 1), *pairwise(clauses)]
    for run in runs:
        texts = [word.text for clause in run for word in clause.words]
        joined = Word("".join(texts))
        # `1.2` is not 12.
        if joined.text.isascii() and not joined.text.isdigit() and joined.text not in STOP_WORDS:
            is_typed = run[0].compound and run[0].compound.text == joined.text
            if not is_typed and _has_term(scorer, joined.text) and _is_known(scorer, joined):
                yield Variant(run, (joined,))


def _splits(scorer: Bm25Scorer, word: str) -> list[tuple[Word, ...]]:
    found: list[tuple[Word, ...]] = []
    for first, second in ((word[:at], word[at:]) for at in range(1, len(word))):
        if word.isdigit() or not (_has_term(scorer, first) and _has_term(scorer, second)):
            continue
        compounds = (Word(f"{first}{mark}{second}") for mark in "-_")
        found += [(each,) for each in compounds if _has_term(scorer, each.text) and _is_known(scorer, each)]
        # `therapist` is not `the rapist`.
        are_words = first not in STOP_WORDS and (second not in STOP_WORDS or second in _PARTICLES)
        is_plausible = are_words and min(len(first), len(second)) > 1
        if is_plausible and scorer.mask[find_phrase(scorer.snapshot, (first, second)).docs].any():
            found.append((Word(first), Word(second)))
    return found


def _has_term(scorer: Bm25Scorer, term: str) -> bool:
    """Tell cheaply whether any entry has a term, be it a hidden one."""
    fields = (segment.fields[name] for segment in scorer.snapshot.segments for name in ("text", "title"))
    return any(postings.exactly(term) for postings in fields)


def _is_known(scorer: Bm25Scorer, word: Word) -> bool:
    return bool(len(scorer.score_word(word).docs))
