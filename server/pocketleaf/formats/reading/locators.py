"""An entry in a file of many has a key, which its neighbours can't change, and a position."""

import re
from bisect import bisect_left
from collections import Counter
from hashlib import blake2b

from pocketleaf.content import erased
from pocketleaf.facts import Position

# A key that is made from content looks like this, but so may a record's own id.
DIGEST = re.compile(r"[0-9a-f]{12}(?:~\d+)?")

_MAX_KEY_LENGTH = 120


class RepairedText(str):
    """A RepairedText held half a character, so it is no more fit to be a key than an unprintable name."""


class Keys:
    """Keys makes the keys of one file. Only entries that would share one are told apart by their order."""

    def __init__(self) -> None:
        self._seen: Counter[str] = Counter()

    def from_name(self, name: str) -> str:
        is_printable = name.isprintable() and not isinstance(name, RepairedText)
        is_plain = is_printable and "~" not in name and not erased.finder().spans(name)
        if not name or len(name) > _MAX_KEY_LENGTH or not is_plain:
            return self.from_content(name)
        self._seen[name] += 1
        return name if self._seen[name] == 1 else f"{name}~{self._seen[name]}"

    def from_content(self, text: str) -> str:
        return self.from_name(blake2b(text.encode(), digest_size=6).hexdigest())


class Lines:
    def __init__(self, text: str) -> None:
        self._text = text
        self._ends = [match.start() for match in re.finditer("\n", text)]

    def position(self, start: int, end: int) -> Position:
        """Return the lines of the text between two offsets, without the empty ones at its end."""
        last = start + max(len(self._text[start:end].rstrip()) - 1, 0)
        return Position(lines=(bisect_left(self._ends, start) + 1, bisect_left(self._ends, last) + 1))
