"""The analyzer turns text into terms, in the same way for prose, code and paths.

A token is a run of text such as `config.yaml`, `@sam` or `getUserById`. Each word in it takes one position,
and its compounds and camelCase parts share those positions. Terms are not stemmed: a search looks up every
form of a word, so it can tell the typed form from the others.
"""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Callable
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

MAX_TERM_LENGTH = 64

# `\w` leaves out the marks that many scripts spell with.
_MARKS = (
    "\u0300-\u036f\u0483-\u0489\u0591-\u05bd\u05bf-\u05c7\u0610-\u061a\u064b-\u065f\u0670\u0900-\u0963"
    "\u0966-\u0dff\u0e31-\u0e3a\u0e47-\u0e4e\u0eb1-\u0ecd\u102b-\u103e\u17b6-\u17d3\u1ab0-\u1aff"
    "\u1dc0-\u1dff\u3099\u309a\u00ad"
)
# Scripts that put no space between words, and Korean, which joins particles to them.
_UNSPACED = (
    "\u0e01-\u0eff\u1000-\u109f\u1780-\u17d3\u3005\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7af"
    "\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003ffff"
)
_SYMBOLS = "£¥€\u2600-\u27bf\u2b50\U0001f300-\U0001f3fa\U0001f400-\U0001faff"
_RUN = rf"[\w{_MARKS}]++"

TOKEN = re.compile(rf"([@#$]?{_RUN}(?:[-./@'’]{_RUN})*+(?:(?:\+\+|#)(?!\w))?|[{_SYMBOLS}])")
UNSPACED = re.compile(f"[{_UNSPACED}]")

_WORD = re.compile(rf"[{_UNSPACED}{_SYMBOLS}]|(?:[^\W_{_UNSPACED}]|(?![{_UNSPACED}])[{_MARKS}])++")
_ASCII_WORD = re.compile(r"[A-Za-z0-9]+")
# Ever smaller compounds: `app/my_config.yaml`, `my_config.yaml`, `my_config`.
_COMPOUNDS = (re.compile(r"[^/]+"), re.compile(r"[@#$]?[^-./@']+"), re.compile(r"[^./@#$']+"))
_CAMEL_PART = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+")
_ONE_CAMEL_PART = re.compile(r"[A-Z]?[a-z]+|[A-Z]+|[0-9]+")
_MAX_CAMEL_PARTS = 8
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u00ad]")
_PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th", "’": "'"}
)
_CLITIC = re.compile(r"(?<=\w)'(?:s|d|m|ll|re|ve)$", re.IGNORECASE)


class AnalyzedTerm(NamedTuple):
    text: str
    # Counted in words from the start of the token.
    position: int
    # Where it stands in `strip_accents(token)`.
    start: int
    end: int


class Analysis(NamedTuple):
    # One for each position.
    words: tuple[AnalyzedTerm, ...]
    # The camelCase parts of words, and pairs of neighbouring letters in unspaced scripts.
    parts: tuple[AnalyzedTerm, ...] = ()
    # Forms that span punctuation, the widest first.
    compounds: tuple[AnalyzedTerm, ...] = ()

    @property
    def terms(self) -> tuple[AnalyzedTerm, ...]:
        return self.words + self.parts + self.compounds


def strip_accents(text: str) -> str:
    """Remove accents, ligatures and width variants, but keep the letter case."""
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text)))


def fold(text: str) -> str:
    """Return the spelling in which texts are compared: without case or accents."""
    return text.lower() if text.isascii() else strip_accents(text).casefold().translate(_PLAIN_LETTERS)


def split_words(text: str) -> list[str]:
    if text.isascii() and "'" not in text:
        return [word[:MAX_TERM_LENGTH] for word in _ASCII_WORD.findall(text.lower())]
    return [word.text for token in TOKEN.findall(text) for word in analyze(token).words]


def count_words(text: str) -> int:
    """Return a text's length as the index has it, near enough, without analyzing the text."""
    return len((_ASCII_WORD if text.isascii() else _WORD).findall(text))


def analyze(token: str) -> Analysis:
    return _analyze_cached(token) if len(token) <= MAX_TERM_LENGTH else analyze_uncached(token)


def analyze_uncached(token: str) -> Analysis:
    """Analyze a token without the cache, for callers that see each token only once."""
    if _ONE_CAMEL_PART.fullmatch(token):
        return Analysis((AnalyzedTerm(token[:MAX_TERM_LENGTH].lower(), 0, 0, len(token)),))
    token = strip_accents(token).replace("’", "'")
    if "'" in token:
        token = _CLITIC.sub("", token)
    is_ascii, words, parts = token.isascii(), [], []
    folded = str.lower if is_ascii else fold
    for position, match in enumerate((_ASCII_WORD if is_ascii else _WORD).finditer(token)):
        words.append(word := AnalyzedTerm(folded(match[0])[:MAX_TERM_LENGTH], position, *match.span()))
        if not _ONE_CAMEL_PART.fullmatch(match[0]):
            parts += _camel_parts(word, match[0])
    if not is_ascii:
        parts += _bigrams(words)
    return Analysis(tuple(words), tuple(parts), _compounds(token, words, folded))


_analyze_cached = lru_cache(maxsize=8192)(analyze_uncached)


def _camel_parts(word: AnalyzedTerm, written: str) -> list[AnalyzedTerm]:
    if len(written) > MAX_TERM_LENGTH or not written.isascii():
        return []
    pieces = list(_CAMEL_PART.finditer(written))
    # Hashes and keys fall into many short pieces that nobody looks for.
    if not 1 < len(pieces) <= _MAX_CAMEL_PARTS or (len(pieces) > 3 and len(written) < 2.5 * len(pieces)):
        return []
    return [
        AnalyzedTerm(piece[0].lower(), word.position, word.start + piece.start(), word.start + piece.end())
        for piece in pieces
    ]


def _bigrams(words: list[AnalyzedTerm]) -> list[AnalyzedTerm]:
    return [
        AnalyzedTerm(first.text + second.text, first.position, first.start, second.end)
        for first, second in pairwise(words)
        if first.end == second.start and UNSPACED.match(first.text) and UNSPACED.match(second.text)
    ]


def _compounds(
    token: str, words: list[AnalyzedTerm], folded: Callable[[str], str]
) -> tuple[AnalyzedTerm, ...]:
    if not words or token.isalnum():
        return ()
    spans = {(0, len(token)): None}
    for pattern in _COMPOUNDS if len(words) > 1 else ():
        for piece in pattern.finditer(token):
            spans[piece.span()] = None
    for word in words:
        spans.pop(word[2:], None)
    starts = [word.start for word in words[:-1]]
    return tuple(
        [
            AnalyzedTerm(folded(token[start:end]), bisect_left(starts, start), start, end)
            for start, end in spans
            if end - start <= MAX_TERM_LENGTH
        ]
    )
