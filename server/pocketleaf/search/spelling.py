"""Spelling correction replaces a word that no entry has with the likeliest one that some entry has."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from string import ascii_lowercase

import numpy as np
from whoosh.support.levenshtein import damerau_levenshtein

from pocketleaf.search.analyzer import fold
from pocketleaf.search.arrays import Array
from pocketleaf.search.bm25 import Bm25Scorer
from pocketleaf.search.context import described_by
from pocketleaf.search.documents import WORD_FIELDS
from pocketleaf.search.phrases import find_phrase
from pocketleaf.search.postings import Postings
from pocketleaf.search.query import Query, parse_query, remove_quotes

MIN_LENGTH = 4
TWO_EDITS_LENGTH = 8
MAX_LENGTH = 30
MAX_CORRECTIONS = 4
# Filters, exclusions and quotes are meant to the letter.
_LETTERS = re.compile(r"""["“][^"”]*["”]|(?<!\S)(?:[-#]|\w+:)(?:"[^"]*"|\S+)|([^\W\d_]+)""")


def correct_spelling(
    scorer: Bm25Scorer, query: Query, is_word: Callable[[str], bool] | None = None
) -> Query | None:
    """Return a corrected query, or None. `is_word` knows real words that the library may lack."""
    # In a question, quotes often just set off a title.
    if query.question and not all(
        scorer.mask[find_phrase(scorer.snapshot, phrase).docs].any() for phrase in query.phrases
    ):
        return remove_quotes(query)
    described = described_by(scorer.snapshot, scorer.projects, query)
    understood = {clause for each in described if scorer.mask[each.mask].any() for clause in each.clauses}
    understood |= {clause for each in query.variants for clause in each.clauses}
    unknown = [
        word
        for clause in query.clauses
        if not clause.period
        and clause not in understood
        and not (clause.compound and len(scorer.score_word(clause.compound).docs))
        for word in (*clause.words, clause.compound)
        if word and word.text.isalpha() and not len(scorer.score_word(word).docs)
    ]
    better = {}
    shortest = MIN_LENGTH + 1 if query.question else MIN_LENGTH
    for word in unknown[:MAX_CORRECTIONS]:
        if shortest <= len(word.text) <= MAX_LENGTH and not (is_word and is_word(word.text)):
            key = ("nearest", scorer.cache_key, word.text, query.question)
            find = partial(_nearest_term, scorer, word.text, strict=query.question)
            better[word.text] = scorer.snapshot.cache.get(key, find)
    if not any(better.values()):
        return None
    text = _LETTERS.sub(lambda found: better.get(fold(found[1] or "")) or found[0], query.text)
    return parse_query(text, query.now) if text != query.text else None


def _nearest_term(scorer: Bm25Scorer, word: str, *, strict: bool) -> str | None:
    edits = 1 if strict or len(word) < TWO_EDITS_LENGTH else 2
    candidates = {
        term
        for field in WORD_FIELDS
        for postings, _ in scorer.snapshot.field(field)
        for term in _similar_terms(postings, word, edits)
    }
    ranked = []
    for term in candidates:
        if (distance := damerau_levenshtein(word, term)) <= edits and (
            not strict or _is_common_typo(word, term)
        ):
            docs = [
                scorer.snapshot.docs(field, partial(Postings.exactly, term=term)) for field in WORD_FIELDS
            ]
            if frequency := sum(int(scorer.mask[found].sum()) for found in docs):
                ranked.append((distance, term[0] != word[0], -frequency, term))
    return min(ranked)[-1] if ranked else None


def _is_common_typo(typed: str, meant: str) -> bool:
    """Tell whether letters were swapped, left out or doubled, or one vowel stands for another.

    A question often has a real word that the library lacks, and `father` must not become `gather`.
    """
    if len(typed) != len(meant):
        return typed[0] == meant[0] and (len(typed) < len(meant) or _undoubled(typed) == _undoubled(meant))
    differing = {letter for pair in zip(typed, meant, strict=True) if pair[0] != pair[1] for letter in pair}
    return sorted(typed) == sorted(meant) or differing <= set("aeiou")


def _similar_terms(postings: Postings, word: str, edits: int) -> Iterator[str]:
    """Yield the terms with about the same length and letters as the word."""
    within = postings.starting(word[0])
    breaks = postings.term_breaks[within.start : within.stop + 1].astype(np.intp)
    letters = _letter_sets(np.frombuffer(f"\n{word}".encode(), np.uint8), np.array([0]))
    differing = np.bitwise_count(
        letters ^ _letter_sets(postings.term_bytes[breaks[0] : breaks[-1]], breaks[:-1] - breaks[0])
    )
    lengths = np.diff(breaks) - 1
    width = len(word.encode()) // len(word)
    close = (differing <= 2 * edits) & (np.abs(lengths - len(word.encode())) <= edits * width)
    terms = [postings.term(within.start + number).decode() for number in close.nonzero()[0].tolist()]
    yield from filter(str.isalpha, terms)
    # A typo in the first letter.
    rest = word[1:]
    starts = [letter + tail for letter in ascii_lowercase for tail in (word, rest)]
    yield from (term for term in (rest, rest[0] + word[0] + rest[1:], *starts) if postings.exactly(term))


def _undoubled(word: str) -> str:
    return re.sub(r"(.)\1", r"\1", word)


def _letter_sets(term_bytes: Array, starts: Array) -> Array:
    return np.bitwise_or.reduceat(np.uint64(1) << (term_bytes & 63), starts)
