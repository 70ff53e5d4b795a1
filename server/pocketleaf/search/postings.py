"""One field of one segment: its terms in order, and where each of them occurs."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cache, cached_property

import numpy as np

from pocketleaf.search.arrays import Array, bounds_of, compact, joined, ranges
from pocketleaf.search.english import ENDING, roots, stem

_HEAD = 8
_NO_BREAKS = bytes.maketrans(b"\n\0", b"  ")


@dataclass(frozen=True)
class Postings:
    """A posting is one term in one document. Terms that start alike have their postings side by side."""

    # The terms in UTF-8, with a line break before each and after the last, and where those breaks are.
    spelling: Array
    breaks: Array
    # Each term's first bytes as a number, so that most of a look-up needs no Python.
    heads: Array
    # For each term, where its postings start.
    term_bounds: Array
    # For each posting, its document and where its positions start.
    docs: Array
    posting_bounds: Array
    positions: Array

    @classmethod
    def of(
        cls, terms: Sequence[bytes], term: Array, doc: Array, count: Array, positions: Array
    ) -> "Postings":
        """From postings in order of term and document. Terms without any are dropped."""
        frequency = np.bincount(term, minlength=len(terms))
        used = [terms[number] for number in np.flatnonzero(frequency).tolist()]
        spelling = np.frombuffer(b"\n".join([b"", *used, b""]), np.uint8)
        return cls(
            spelling,
            compact(np.flatnonzero(spelling == ord("\n"))),
            np.array(used, f"S{_HEAD}").view(">u8").astype(np.uint64),
            compact(bounds_of(frequency[frequency > 0])),
            compact(doc),
            compact(bounds_of(count)),
            compact(positions),
        )

    @classmethod
    def merged(cls, sources: Sequence[tuple["Postings", Array]]) -> "Postings":
        """Each source comes with its documents' new numbers, which are -1 for deleted ones."""
        vocabularies = [source.terms() for source, _ in sources]
        terms = list(dict.fromkeys(sorted(term for vocabulary in vocabularies for term in vocabulary)))
        numbers = {term: number for number, term in enumerate(terms)}
        term = joined(
            [
                np.fromiter(map(numbers.__getitem__, vocabulary), np.int32).repeat(
                    np.diff(source.term_bounds)
                )
                for vocabulary, (source, _) in zip(vocabularies, sources, strict=True)
            ]
        )
        doc = joined([renumbered[source.docs] for source, renumbered in sources])
        count = joined([np.diff(source.posting_bounds).astype(np.int32) for source, _ in sources])
        order = np.argsort(term, kind="stable")
        order = order[doc[order] >= 0]
        positions = joined([source.positions for source, _ in sources])
        positions = positions[ranges(bounds_of(count)[order], count[order])]
        return cls.of(terms, term[order], doc[order], count[order], positions)

    @classmethod
    def named(cls, field: str, arrays: Mapping[str, Array]) -> "Postings":
        return cls(*(arrays[f"{field}.{part.name}"] for part in fields(cls)))

    def arrays(self, field: str) -> dict[str, Array]:
        return {f"{field}.{part.name}": getattr(self, part.name) for part in fields(self)}

    def __len__(self) -> int:
        return len(self.breaks) - 1

    def term(self, number: int) -> bytes:
        breaks = self._breaks
        return self._spelling[breaks[number] + 1 : breaks[number + 1]].tobytes()

    def terms(self, numbers: range | None = None) -> list[bytes]:
        numbers = range(len(self)) if numbers is None else numbers
        return self._stretch(numbers).split(b"\n")[1:-1]

    def exactly(self, term: str) -> range:
        """The term's number, as a range that is empty if it is absent."""
        wanted = encoded(term)
        number = self._place(wanted)
        return range(number, number + (number < len(self) and self.term(number) == wanted))

    def starting(self, prefix: str) -> range:
        wanted = encoded(prefix)
        return range(self._place(wanted), self._place(wanted + b"\xff"))

    def containing(self, text: str, among: range, skip: int) -> Array:
        """The terms that have the text anywhere after their first `skip` bytes."""
        wanted = re.escape(encoded(text))
        found = re.finditer(b"%b(?<=.{%d}%b).*" % (wanted, skip, wanted), self._stretch(among))
        places = np.array([match.end() for match in found], np.int64) + self._breaks[among.start]
        return np.searchsorted(self.breaks, places) - 1

    def other_forms(self, word: str) -> Iterator[int]:
        """The terms that share the word's stem."""
        if not (word.isascii() and word.isalpha()):
            return
        wanted = stem(word)
        for root in roots(word):
            if among := self.starting(root):
                start = self._breaks[among.start]
                for match in _with_ending(len(root)).finditer(self._stretch(among)):
                    if (form := match[1].decode()) != word and stem(form) == wanted:
                        yield bisect_left(self._breaks, start + match.start(), among.start, among.stop)

    def postings_of(self, terms: range) -> slice:
        return slice(self._term_bounds[terms.start], self._term_bounds[terms.stop])

    def _place(self, term: bytes) -> int:
        heads, head = self._heads, int.from_bytes(term[:_HEAD].ljust(_HEAD, b"\0"))
        first = bisect_left(heads, head)
        if len(term) <= _HEAD:
            return first
        end = bisect_right(heads, head, first)
        return bisect_left(range(end), term, first, key=self.term)

    def _stretch(self, terms: range) -> bytes:
        return self._spelling[self._breaks[terms.start] : self._breaks[terms.stop] + 1].tobytes()

    # Single items come several times faster from a memoryview than from an array.

    @cached_property
    def _spelling(self) -> memoryview:
        return self.spelling.data

    @cached_property
    def _breaks(self) -> memoryview:
        return self.breaks.data

    @cached_property
    def _heads(self) -> memoryview:
        return self.heads.data

    @cached_property
    def _term_bounds(self) -> memoryview:
        return self.term_bounds.data


def encoded(term: str) -> bytes:
    return term.encode(errors="replace").translate(_NO_BREAKS)


@cache
def _with_ending(root_length: int) -> re.Pattern[bytes]:
    return re.compile(rf"\n(.{{{root_length}}}(?=[a-z]{{0,12}}\n){ENDING})(?=\n)".encode())
