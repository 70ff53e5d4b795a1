"""On which lines of a text an entry stands."""

import re
from bisect import bisect_left
from typing import Any


class Lines:
    def __init__(self, text: str) -> None:
        self._text = text
        self._ends = [match.start() for match in re.finditer("\n", text)]

    def fact(self, start: int, end: int) -> dict[str, Any]:
        """For the text between two positions, without the empty lines at its end."""
        last = start + max(len(self._text[start:end].rstrip()) - 1, 0)
        return {"_at": {"lines": [bisect_left(self._ends, position) + 1 for position in (start, last)]}}
