"""Postings hold one field of one segment: its terms in order, and where each of them occurs."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cache

import numpy as np

from pocketleaf.search.arrays import Array, bounds_of, compact, concat, ranges
from pocketleaf.search.english import ENDING, roots, stem

_PREFIX_BYTES = 8
_NO_BREAKS = bytes.maketrans(b"\n\0", b"  ")


@dataclass
class Postings:
    """A posting is one term in one document. Terms that start alike have their postings side by side."""

    # The terms in UTF-8, with a line break before each and after the last, and where those breaks are.
    term_bytes: Array
    term_breaks: Array
    # Each term's first bytes as a number, so that most of a look-up needs no Python.
    term_prefixes: Array
    # For each term, where its postings start.
    term_bounds: Array
    # For each posting, its document and where its positions start.
    docs: Array
    posting_bounds: Array
    positions: Array

    def __post_init__(self) -> None:
        # Single items come several times faster from a memoryview than from an array.
        self._term_bytes, self._term_breaks = self.term_bytes.data, self.term_breaks.data
        self._term_prefixes, self._term_bounds = self.term_prefixes.data, self.term_bounds.data

    @classmethod
    def build(
        cls, terms: Sequence[bytes], term: Array, doc: Array, count: Array, positions: Array
    ) -> "Postings":
        """Build from postings sorted by term and document. Terms without any are dropped."""
        frequency = np.bincount(term, minlength=len(terms))
        used = [terms[number] for number in np.flatnonzero(frequency).tolist()]
        term_bytes = np.frombuffer(b"\n".join([b"", *used, b""]), np.uint8)
        return cls(
            term_bytes,
            compact(np.flatnonzero(term_bytes == ord("\n"))),
            np.array(used, f"S{_PREFIX_BYTES}").view(">u8").astype(np.uint64),
            compact(bounds_of(frequency[frequency > 0])),
            compact(doc),
            compact(bounds_of(count)),
            compact(positions),
        )

    @classmethod
    def merge(cls, sources: Sequence[tuple["Postings", Array]]) -> "Postings":
        """Merge postings. Each comes with its documents' new numbers, which are -1 for deleted ones."""
        vocabularies = [source.terms() for source, _ in sources]
        terms = list(dict.fromkeys(sorted(term for vocabulary in vocabularies for term in vocabulary)))
        numbers = {term: number for number, term in enumerate(terms)}
        term = concat(
            np.fromiter(map(numbers.__getitem__, vocabulary), np.int32).repeat(np.diff(source.term_bounds))
            for vocabulary, (source, _) in zip(vocabularies, sources, strict=True)
        )
        doc = concat(renumbered[source.docs] for source, renumbered in sources)
        count = concat(np.diff(source.posting_bounds).astype(np.int32) for source, _ in sources)
        order = np.argsort(term, kind="stable")
        order = order[doc[order] >= 0]
        positions = concat(source.positions for source, _ in sources)
        positions = positions[ranges(bounds_of(count)[order], count[order])]
        return cls.build(terms, term[order], doc[order], count[order], positions)

    @classmethod
    def from_arrays(cls, field: str, arrays: Mapping[str, Array]) -> "Postings":
        return cls(*(arrays[f"{field}.{part.name}"] for part in fields(cls)))

    def arrays(self, field: str) -> dict[str, Array]:
        return {f"{field}.{part.name}": getattr(self, part.name) for part in fields(self)}

    def __len__(self) -> int:
        return len(self.term_breaks) - 1

    def term(self, number: int) -> bytes:
        term_breaks = self._term_breaks
        return self._term_bytes[term_breaks[number] + 1 : term_breaks[number + 1]].tobytes()

    def terms(self, numbers: range | None = None) -> list[bytes]:
        numbers = range(len(self)) if numbers is None else numbers
        return self._term_slice(numbers).split(b"\n")[1:-1]

    def exactly(self, term: str) -> range:
        """Return the term's number, as a range that is empty if the term is absent."""
        wanted = encode_term(term)
        number = self._find(wanted)
        present = number < len(self) and self.term(number) == wanted
        return range(number, number + 1 if present else number)

    def starting(self, prefix: str) -> range:
        wanted = encode_term(prefix)
        return range(self._find(wanted), self._find(wanted + b"\xff"))

    def containing(self, text: str, start: str) -> Array:
        """Return those of the terms with this start that have the text anywhere after it."""
        # A folder's path mostly starts its files' terms, which then need no look.
        within, direct = self.starting(start), self.starting(start + text)
        wanted = re.escape(encode_term(text))
        pattern = re.compile(b"%b(?<=.{%d}%b).*" % (wanted, len(start), wanted))
        found = [np.arange(direct.start, direct.stop)]
        for others in (range(within.start, direct.start), range(direct.stop, within.stop)):
            if encode_term(text) in (terms := self._term_slice(others)):
                places = np.array([match.end() for match in pattern.finditer(terms)], np.int64)
                found.append(np.searchsorted(self.term_breaks, places + self._term_breaks[others.start]) - 1)
        return np.sort(concat(found))

    def other_forms(self, word: str) -> Iterator[int]:
        """Yield the other terms that share the word's stem."""
        if word.isdecimal():
            yield from (term for form in roots(word)[1:] for term in self.exactly(form))
        if not (word.isascii() and word.isalpha()):
            return
        wanted = stem(word)
        for root in roots(word):
            if within := self.starting(root):
                start = self._term_breaks[within.start]
                for match in _with_ending(len(root)).finditer(self._term_slice(within)):
                    if (form := match[1].decode()) != word and stem(form) == wanted:
                        yield bisect_left(self._term_breaks, start + match.start(), within.start, within.stop)

    def postings_of(self, terms: range) -> slice:
        return slice(self._term_bounds[terms.start], self._term_bounds[terms.stop])

    def _find(self, term: bytes) -> int:
        term_prefixes, prefix = (
            self._term_prefixes,
            int.from_bytes(term[:_PREFIX_BYTES].ljust(_PREFIX_BYTES, b"\0")),
        )
        first = bisect_left(term_prefixes, prefix)
        if len(term) <= _PREFIX_BYTES:
            return first
        end = bisect_right(term_prefixes, prefix, first)
        return bisect_left(range(end), term, first, key=self.term)

    def _term_slice(self, terms: range) -> bytes:
        return self._term_bytes[self._term_breaks[terms.start] : self._term_breaks[terms.stop] + 1].tobytes()


def encode_term(term: str) -> bytes:
    return term.encode().translate(_NO_BREAKS)


@cache
def _with_ending(root_length: int) -> re.Pattern[bytes]:
    return re.compile(rf"\n(.{{{root_length}}}(?=[a-z]{{0,12}}\n){ENDING})(?=\n)".encode())
