"""Finds erased words in a text by their digest, as the words themselves are kept nowhere.

Letter case, accents, spacing and punctuation make no difference. A running sum over the characters picks the
few places whose digest is worth computing.
"""

import re
import secrets
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from hashlib import blake2b
from typing import TYPE_CHECKING, Any, Self

from pocketleaf.errors import BadInput

if TYPE_CHECKING:
    from numpy.typing import NDArray

Span = tuple[int, int]

MIN_LENGTH, MAX_LENGTH = 7, 10_000
# Shorter words could be part of others by chance, so they count only where they stand alone.
_LONG = 12
_SPACE = ord(" ")
_ACCENTS = re.compile("[\u0300-\u036f]")
# As JSON writes a character, also within JSON.
_ESCAPE = re.compile(r"\\++(?:[nrt]|u([0-9a-fA-F]{4}))")
_IGNORED = "\u200b"
_CHARACTERS_AT_ONCE = 2**20


@dataclass(frozen=True)
class Erasure:
    """This is all that is kept of erased words. `length` and `checksum` are of their folded characters."""

    salt: str
    length: int
    checksum: int
    digest: str

    @classmethod
    def of(cls, words: str) -> Self:
        import numpy as np

        folded = fold(words).text.strip()
        if len(words) > MAX_LENGTH:
            raise BadInput(f"At most {MAX_LENGTH:,} characters can be erased at once.")
        if len(folded) < MIN_LENGTH:
            raise BadInput(
                f"Give at least {MIN_LENGTH} letters or digits, as fewer would be found in other places too. "
                "Add the words around them."
            )
        salt = secrets.token_hex(16)
        return cls(
            salt, len(folded), int(_weights(_codes(folded)).sum(dtype=np.uint32)), _digest(folded, salt)
        )


@dataclass(frozen=True)
class FoldedText:
    """This is a text in lower case and without accents, with one space for all that parts two words."""

    codes: "NDArray[Any]"
    # For each character of the original, whether it is among those.
    taken: "NDArray[Any]"

    @property
    def text(self) -> str:
        return self.piece(0, len(self.codes))

    def piece(self, start: int, end: int) -> str:
        return self.codes[start:end].astype("<u2").tobytes().decode("utf-16-le")

    def original(self, spans: Iterable[Span]) -> Iterator[Span]:
        """Yield where these spans lie in the original."""
        places = None
        for start, end in spans:
            places = self.taken.nonzero()[0] if places is None else places
            yield int(places[start]), int(places[end]) if end < len(places) else len(self.taken)


class Finder:
    """It finds the words of some erasures. `hint`, which all of them hold, lets it skip most texts."""

    def __init__(self, erasures: Iterable[Erasure] = (), hint: str = "") -> None:
        self.erasures = tuple(erasures)
        self._hint = hint
        self._shortest = min((each.length for each in self.erasures), default=0)

    def __bool__(self) -> bool:
        return bool(self.erasures)

    def may_be_in(self, data: bytes) -> bool:
        """Tell quickly whether bytes are worth decoding. UTF-16 has NUL bytes between the letters."""
        return bool(self) and self._hint.encode() in data.replace(b"\0", b"").lower()

    def spans(self, text: str) -> list[Span]:
        """Return where the words stand, in order and without overlaps."""
        if not self or len(text) < self._shortest or (self._hint and self._hint not in text.lower()):
            return []
        unescaped = _ESCAPE.sub(_unescape, text) if "\\" in text else text
        found = (
            (offset + start, offset + end)
            for spelling in {text, unescaped}
            for offset in range(0, len(text), _CHARACTERS_AT_ONCE)
            for folded in [fold(spelling[offset : offset + _CHARACTERS_AT_ONCE + 4 * MAX_LENGTH])]
            for start, end in folded.original(self._matches(folded))
        )
        return joined(found)

    def _matches(self, folded: FoldedText) -> Iterator[Span]:
        import numpy as np

        sums = np.zeros(len(folded.codes) + 1, np.uint32)
        np.cumsum(_weights(folded.codes), out=sums[1:])
        for each in self.erasures:
            for start in (sums[each.length :] - sums[: -each.length] == each.checksum).nonzero()[0].tolist():
                end = start + each.length
                is_inside_a_word = each.length < _LONG and any(
                    re.fullmatch("[a-z0-9]{2}", folded.piece(max(edge - 1, 0), edge + 1))
                    for edge in (start, end)
                )
                if not is_inside_a_word and _digest(folded.piece(start, end), each.salt) == each.digest:
                    yield start, end


class Passage(Finder):
    """While words are being erased, they are known. That finds them faster, and also where they are cut."""

    def __init__(self, words: str) -> None:
        plain = (
            word for word in re.findall(r"[^\W_]+", unicodedata.normalize("NFC", words)) if word.isascii()
        )
        super().__init__([Erasure.of(words)], max(plain, key=len, default="").lower())
        self._folded = fold(words).text.strip()

    def pieces(self, excerpt: str) -> list[Span]:
        """Return the part of the words that an excerpt starts or ends with, or wholly consists of."""
        folded, words = fold(excerpt), self._folded
        text = folded.text.rstrip()
        first = len(text) - len(text.lstrip())
        if len(text) - first >= MIN_LENGTH and text[first:] in words:
            return list(folded.original([(first, len(text))]))
        lengths = range(min(len(words), len(text)), _LONG - 1, -1)
        ending = next(((len(text) - n, len(text)) for n in lengths if text.endswith(words[:n])), None)
        opening = next(((first, first + n) for n in lengths if text.startswith(words[-n:], first)), None)
        return joined(folded.original(filter(None, (opening, ending))))


_in_force = [Finder()]


def finder() -> Finder:
    """Return the finder of all that was erased in this process's data directory."""
    return _in_force[0]


def use(erasures: Iterable[Erasure]) -> None:
    _in_force[0] = Finder(erasures)


def fold(text: str) -> FoldedText:
    codes = _folding().take(_codes(text), mode="clip")
    taken = codes != 0
    codes = codes[taken]
    repeats = codes == _SPACE
    repeats[1:] &= codes[:-1] == _SPACE
    repeats[:1] = False
    taken[taken.copy()] = ~repeats
    return FoldedText(codes[~repeats], taken)


def joined(spans: Iterable[Span]) -> list[Span]:
    result: list[Span] = []
    for start, end in sorted(spans):
        if result and start < result[-1][1]:
            result[-1] = result[-1][0], max(end, result[-1][1])
        else:
            result.append((start, end))
    return result


def _unescape(escape: re.Match[str]) -> str:
    """Return the character, filled up to the escape's length so that all places stay."""
    return (chr(int(escape[1], 16)) if escape[1] else " ").ljust(len(escape[0]), _IGNORED)


def _codes(text: str) -> "NDArray[Any]":
    import numpy as np

    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")


def _weights(codes: "NDArray[Any]") -> "NDArray[Any]":
    import numpy as np

    mixed = codes.astype(np.uint32) * np.uint32(0x9E3779B1)
    mixed ^= mixed >> 15
    return mixed


def _digest(folded: str, salt: str) -> str:
    return blake2b(folded.encode(), digest_size=16, salt=bytes.fromhex(salt)).hexdigest()


@cache
def _folding() -> "NDArray[Any]":
    """Return what each character is folded to, or 0 if it is left out. Stored digests depend on this."""
    import numpy as np

    def folded(character: str) -> int:
        bare, category = (
            _ACCENTS.sub("", unicodedata.normalize("NFD", character)),
            unicodedata.category(character),
        )
        if not bare or category == "Cf":
            return 0
        letter = bare if len(bare) == 1 and ord(bare) < 2**16 else character
        return ord(letter.casefold()[0]) if category[0] in "LMN" else _SPACE

    return np.array([folded(chr(code)) for code in range(2**16)], np.uint16)
