"""Names for the entries of one file, which stay the same when their neighbours change."""

from collections import Counter
from hashlib import blake2b

_MAX_KEY_LENGTH = 120


class RepairedText(str):
    """A RepairedText held half a character, so it is no more fit to be a key than an unprintable name."""


class Keys:
    """Only entries that would share a key are told apart by their order."""

    def __init__(self) -> None:
        self._seen: Counter[str] = Counter()

    def from_name(self, name: str) -> str:
        is_printable = name.isprintable() and not isinstance(name, RepairedText)
        if not name or len(name) > _MAX_KEY_LENGTH or not is_printable or "~" in name:
            return self.from_content(name)
        self._seen[name] += 1
        return name if self._seen[name] == 1 else f"{name}~{self._seen[name]}"

    def from_content(self, text: str) -> str:
        return self.from_name(blake2b(text.encode(), digest_size=6).hexdigest())
