"""Replaces a word that no entry has with the likeliest one that some entry does have."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from string import ascii_lowercase

import numpy as np

from pocketleaf.search.analyzer import fold
from pocketleaf.search.arrays import Array
from pocketleaf.search.documents import WORD_FIELDS
from pocketleaf.search.phrases import find_phrase
from pocketleaf.search.postings import Postings
from pocketleaf.search.query import Query, parse, without_quotes
from pocketleaf.search.scope import Scope

MIN_LENGTH = 4
TWO_SLIPS_LENGTH = 8
MAX_LENGTH = 30
MAX_CORRECTIONS = 4
# Filters, exclusions and quotes are meant to the letter.
_LETTERS = re.compile(r"""["“][^"”]*["”]|(?<!\S)(?:[-#]|\w+:)(?:"[^"]*"|\S+)|([^\W\d_]+)""")


def corrected(scope: Scope, query: Query, is_word: Callable[[str], bool] | None = None) -> Query | None:
    """`is_word` knows sound words that the library may lack."""
    # In a question, quotes often just set off a title.
    if query.question and not all(
        scope.mask[find_phrase(scope.snapshot, phrase).docs].any() for phrase in query.phrases
    ):
        return without_quotes(query)
    unknown = [
        word
        for clause in query.clauses
        if not clause.period and not (clause.whole and len(scope.word(clause.whole).docs))
        for word in (*clause.words, clause.whole)
        if word and word.text.isalpha() and not len(scope.word(word).docs)
    ]
    better = {}
    for word in unknown[:MAX_CORRECTIONS]:
        if MIN_LENGTH + query.question <= len(word.text) <= MAX_LENGTH and not (
            is_word and is_word(word.text)
        ):
            key = ("nearest", scope.sources, word.text, query.question)
            find = partial(_nearest, scope, word.text, wary=query.question)
            better[word.text] = scope.snapshot.cache.get(key, find)
    if not any(better.values()):
        return None
    text = _LETTERS.sub(lambda found: better.get(fold(found[1] or "")) or found[0], query.text)
    return parse(text, query.now) if text != query.text else None


def _nearest(scope: Scope, word: str, *, wary: bool) -> str | None:
    slips = 1 if wary or len(word) < TWO_SLIPS_LENGTH else 2
    candidates = {
        term
        for field in WORD_FIELDS
        for postings, _ in scope.snapshot.field(field)
        for term in _similar(postings, word, slips)
    }
    ranked = []
    for term in candidates:
        if (away := distance(word, term)) <= slips and (not wary or _common_slip(word, term)):
            docs = [scope.snapshot.docs(field, partial(Postings.exactly, term=term)) for field in WORD_FIELDS]
            if frequency := sum(int(scope.mask[found].sum()) for found in docs):
                ranked.append((away, term[0] != word[0], -frequency, term))
    return min(ranked)[-1] if ranked else None


def _common_slip(typed: str, meant: str) -> bool:
    """Letters swapped, left out or doubled, or one vowel for another.

    A question often has a sound word that the library lacks, and `father` must not become `gather`.
    """
    if len(typed) != len(meant):
        return typed[0] == meant[0] and (len(typed) < len(meant) or _undoubled(typed) == _undoubled(meant))
    differing = {letter for pair in zip(typed, meant, strict=True) if pair[0] != pair[1] for letter in pair}
    return sorted(typed) == sorted(meant) or differing <= set("aeiou")


def _similar(postings: Postings, word: str, slips: int) -> Iterator[str]:
    """Terms of about the same length and letters."""
    among = postings.starting(word[0])
    breaks = postings.breaks[among.start : among.stop + 1].astype(np.intp)
    letters = _letter_sets(np.frombuffer(f"\n{word}".encode(), np.uint8), np.array([0]))
    differing = np.bitwise_count(
        letters ^ _letter_sets(postings.spelling[breaks[0] : breaks[-1]], breaks[:-1] - breaks[0])
    )
    lengths = np.diff(breaks) - 1
    width = len(word.encode()) // len(word)
    close = (differing <= 2 * slips) & (np.abs(lengths - len(word.encode())) <= slips * width)
    terms = [postings.term(among.start + number).decode() for number in close.nonzero()[0].tolist()]
    yield from filter(str.isalpha, terms)
    # A slip in the first letter.
    rest = word[1:]
    starts = [letter + tail for letter in ascii_lowercase for tail in (word, rest)]
    yield from (term for term in (rest, rest[0] + word[0] + rest[1:], *starts) if postings.exactly(term))


def _undoubled(word: str) -> str:
    return re.sub(r"(.)\1", r"\1", word)


def _letter_sets(spelling: Array, starts: Array) -> Array:
    return np.bitwise_or.reduceat(np.uint64(1) << (spelling & 63), starts)


def distance(one: str, other: str) -> int:
    """How many letters were added, dropped, changed or swapped with a neighbour."""
    older: list[int] = []
    above = list(range(len(other) + 1))
    for row, letter in enumerate(one, start=1):
        line = [row]
        for column, theirs in enumerate(other, start=1):
            cost = min(above[column] + 1, line[-1] + 1, above[column - 1] + (letter != theirs))
            if row > 1 and column > 1 and letter == other[column - 2] and theirs == one[row - 2]:
                cost = min(cost, older[column - 2] + 1)
            line.append(cost)
        older, above = above, line
    return above[-1]
