"""On which lines of a text an entry stands."""

import re
from bisect import bisect_left

from pocketleaf.facts import Position


class Lines:
    def __init__(self, text: str) -> None:
        self._text = text
        self._ends = [match.start() for match in re.finditer("\n", text)]

    def position(self, start: int, end: int) -> Position:
        """For the text between two positions, without the empty lines at its end."""
        last = start + max(len(self._text[start:end].rstrip()) - 1, 0)
        return Position(lines=(bisect_left(self._ends, start) + 1, bisect_left(self._ends, last) + 1))
