"""Text to terms, the same way for prose, code and paths.

A chunk is a stretch such as `config.yaml`, `@sam` or `getUserById`. Each word in it takes one position,
and its whole forms and camelCase parts share those positions. Terms are not stemmed: a search looks up
every form of a word, so it can tell the typed form from the others.
"""

import re
import unicodedata
from bisect import bisect_left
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

CHUNK = re.compile(rf"([@#$]?{_RUN}(?:[-./@'’]{_RUN})*+(?:(?:\+\+|#)(?!\w))?|[{_SYMBOLS}])")
UNSPACED = re.compile(f"[{_UNSPACED}]")

_WORD = re.compile(rf"[{_UNSPACED}{_SYMBOLS}]|(?:[^\W_{_UNSPACED}]|(?![{_UNSPACED}])[{_MARKS}])++")
_ASCII_WORD = re.compile(r"[A-Za-z0-9]+")
# Ever smaller wholes: `app/my_config.yaml`, `my_config.yaml`, `my_config`.
_WHOLES = (re.compile(r"[^/]+"), re.compile(r"[@#$]?[^-./@']+"), re.compile(r"[^./@#$']+"))
_HUMP = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+")
_ONE_HUMP = re.compile(r"[A-Z]?[a-z]+|[A-Z]+|[0-9]+")
_MAX_HUMPS = 8
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u00ad]")
_PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th", "’": "'"}
)
_CLITIC = re.compile(r"(?<=\w)'(?:s|d|m|ll|re|ve)$", re.IGNORECASE)


class Term(NamedTuple):
    text: str
    # Counted in words from the start of the chunk.
    position: int
    # Where it stands in `plain(chunk)`.
    start: int
    end: int


class Analysis(NamedTuple):
    # One for each position.
    words: tuple[Term, ...]
    # The camelCase parts of words, and pairs of neighbouring letters in unspaced scripts.
    parts: tuple[Term, ...] = ()
    # Forms that span punctuation, the widest first.
    wholes: tuple[Term, ...] = ()

    @property
    def terms(self) -> tuple[Term, ...]:
        return self.words + self.parts + self.wholes


def plain(text: str) -> str:
    """Without accents, ligatures and width variants. Letter case stays."""
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFKD", text)))


def fold(text: str) -> str:
    """The spelling in which texts are compared."""
    return text.lower() if text.isascii() else plain(text).casefold().translate(_PLAIN_LETTERS)


def words_of(text: str) -> list[str]:
    return [word.text for chunk in CHUNK.findall(text) for word in analyze(chunk).words]


def analyze(chunk: str) -> Analysis:
    return _remembered(chunk) if len(chunk) <= MAX_TERM_LENGTH else analyze_once(chunk)


def analyze_once(chunk: str) -> Analysis:
    """For callers that see each chunk only once."""
    if chunk.isascii() and chunk.isalpha() and (chunk.islower() or chunk.istitle()):
        return Analysis((Term(chunk[:MAX_TERM_LENGTH].lower(), 0, 0, len(chunk)),))
    chunk = plain(chunk).replace("’", "'")
    if "'" in chunk:
        chunk = _CLITIC.sub("", chunk)
    found = list((_ASCII_WORD if chunk.isascii() else _WORD).finditer(chunk))
    words = tuple(
        Term(fold(word[0])[:MAX_TERM_LENGTH], position, *word.span()) for position, word in enumerate(found)
    )
    parts = [part for word, match in zip(words, found, strict=True) for part in _humps(word, match[0])]
    if not chunk.isascii():
        parts += _pairs(words)
    return Analysis(words, tuple(parts), _wholes(chunk, words))


_remembered = lru_cache(maxsize=8192)(analyze_once)


def _humps(word: Term, written: str) -> list[Term]:
    if len(written) > MAX_TERM_LENGTH or not written.isascii() or _ONE_HUMP.fullmatch(written):
        return []
    humps = list(_HUMP.finditer(written))
    # Hashes and keys fall into many short pieces that nobody looks for.
    if not 1 < len(humps) <= _MAX_HUMPS or (len(humps) > 3 and len(written) < 2.5 * len(humps)):
        return []
    return [
        Term(hump[0].lower(), word.position, word.start + hump.start(), word.start + hump.end())
        for hump in humps
    ]


def _pairs(words: tuple[Term, ...]) -> list[Term]:
    return [
        Term(first.text + second.text, first.position, first.start, second.end)
        for first, second in pairwise(words)
        if first.end == second.start and UNSPACED.match(first.text) and UNSPACED.match(second.text)
    ]


def _wholes(chunk: str, words: tuple[Term, ...]) -> tuple[Term, ...]:
    if not words or chunk.isalnum():
        return ()
    spans = dict.fromkeys([(0, len(chunk))])
    if len(words) > 1:
        spans |= dict.fromkeys(piece.span() for pattern in _WHOLES for piece in pattern.finditer(chunk))
    single = {(word.start, word.end) for word in words}
    starts = [word.start for word in words]
    return tuple(
        Term(fold(chunk[start:end]), min(bisect_left(starts, start), len(words) - 1), start, end)
        for start, end in spans
        if end - start <= MAX_TERM_LENGTH and (start, end) not in single
    )
