"""Holds the words of a page with their places, so that a match can be marked on a picture of the page."""

import re
from bisect import bisect_left, bisect_right
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from pocketleaf.content.secrets import MASK, find_secrets

# Left, top, right and bottom, in thousandths of the page.
Box = tuple[int, int, int, int]
Span = tuple[int, int]


@dataclass(frozen=True)
class PageWords:
    """The text is in pieces, each a word with the space after it or a single letter, and each has a box."""

    pieces: tuple[str, ...] = ()
    boxes: tuple[Box, ...] = ()

    def __add__(self, other: "PageWords") -> "PageWords":
        return PageWords(self.pieces + other.pieces, self.boxes + other.boxes)

    @property
    def text(self) -> str:
        return "".join(self.pieces)

    def boxes_of(self, span: Span) -> list[Box]:
        """Return a box for each line that a span of the text lies on."""
        lines: list[Box] = []
        is_new_line = True
        for at in self._pieces_in(span):
            if self.pieces[at].strip():
                box = self.boxes[at]
                lines.append(box if is_new_line else around(lines.pop(), box))
                is_new_line = False
            is_new_line = is_new_line or self.pieces[at].endswith(("\n", "\ufffe"))
        return lines

    def without(self, spans: list[Span]) -> "PageWords":
        """Return the page with a mask in the place of each word that lies in one of the spans."""
        pieces = list(self.pieces)
        for at in (at for span in spans for at in self._pieces_in(span)):
            pieces[at] = re.sub(r"\S+", MASK, pieces[at])
        return PageWords(tuple(pieces), self.boxes)

    def masked(self) -> "PageWords":
        return self.without([(secret.start, secret.end) for secret in find_secrets(self.text)])

    def _pieces_in(self, span: Span) -> range:
        return range(
            bisect_right(self._ends, span[0]), min(bisect_left(self._ends, span[1]) + 1, len(self.pieces))
        )

    @cached_property
    def _ends(self) -> list[int]:
        return list(accumulate(map(len, self.pieces)))


def around(one: Box, other: Box) -> Box:
    return min(one[0], other[0]), min(one[1], other[1]), max(one[2], other[2]), max(one[3], other[3])


def no_words(page: int) -> PageWords:
    return PageWords()
