"""Changes a file's text but keeps its encoding, byte order mark and line ends, and merges two changes."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from hashlib import blake2b
from itertools import takewhile
from operator import add, eq
from typing import Self

from pocketleaf.content.encodings import UNICODE, LegacyEncoding, name_of
from pocketleaf.content.file import File
from pocketleaf.content.text import byte_order_mark, encoding_of, is_legacy
from pocketleaf.errors import BadInput, Unreadable

_LINE_END = re.compile(r"\r\n|\r|\n")
_BEYOND_ASCII = re.compile(r"[^\0-\x7f]")


class NotEncodable(BadInput):
    """The new text has a character that the file's encoding lacks."""


class EncodingGuessed(BadInput):
    """The new text has a character whose bytes depend on an encoding that nobody has confirmed."""


@dataclass(frozen=True)
class Editable:
    data: bytes = b""
    # With `\n` line ends and no BOM.
    text: str = ""
    encoding: str = "utf-8"
    mark: bytes = b""
    # The end of each line but the last, which has none.
    ends: tuple[str, ...] = ()
    name: str = ""
    # The file is not Unicode, and nobody has chosen or confirmed its encoding.
    is_guess: bool = False

    @classmethod
    def of(cls, data: bytes, name: str, chosen: str = "") -> Self:
        """Decode a file, and refuse one that an unchanged save would not give back byte for byte."""
        mark, declared = byte_order_mark(data)
        encoding = declared or encoding_of(data)
        if not encoding:
            raise Unreadable(f"{name} is not text, so it can't be edited.")
        if is_legacy(data, encoding):
            found = cls(encoding=chosen or encoding, name=name, is_guess=not chosen).with_content(data)
        else:
            found = cls(encoding=encoding if encoding in UNICODE else "utf-8", mark=mark).with_content(data)
        if "\0" in found.text:
            raise Unreadable(f"{name} holds NUL characters, which a browser would not send back.")
        with suppress(NotEncodable):
            if found.encode(found.text) == data:
                return found
        raise Unreadable(
            f"{name} holds bytes that are not {name_of(found.encoding)} text. Editing would damage them."
        )

    @classmethod
    def of_file(cls, file: File) -> Self:
        return cls.of(file.read(0, file.size), file.location.name, file.chosen_encoding)

    @property
    def legacy_encoding(self) -> LegacyEncoding | None:
        return None if self.encoding in UNICODE else LegacyEncoding(self.encoding, not self.is_guess)

    def with_content(self, data: bytes) -> Self:
        """Return the file with other bytes in the same encoding."""
        raw = data[len(self.mark) :].decode(self.encoding, "replace")
        ends = _LINE_END.findall(raw) if "\r" in raw else ["\n"] * raw.count("\n")
        return replace(self, data=data, text=with_plain_ends(raw), ends=tuple(ends))

    def with_text(self, text: str) -> Self:
        return self.with_content(self.encode(text))

    @property
    def version(self) -> str:
        """Return a digest of the content, which survives a `touch` and sees what a coarse clock misses.

        The same bytes in another encoding are another text, so a draft of misread letters is out of date.
        """
        read_as = self.encoding.encode() if self.legacy_encoding else b""
        return blake2b(self.data + read_as, digest_size=12).hexdigest()

    def encode(self, text: str) -> bytes:
        """Return `text` in this file's encoding and with its line ends."""
        if self.is_guess and _beyond_ascii(text) - _beyond_ascii(self.text):
            raise EncodingGuessed(
                f"{self.name} is not Unicode, and {name_of(self.encoding)} is only a guess, so the new "
                "letters could come out wrong. Choose the encoding on the file's page, then try again."
            )
        raw, kinds = with_plain_ends(text), set(self.ends)
        if len(kinds) > 1:
            lines = raw.split("\n")
            raw = "".join(map(add, lines, [*self._ends_for(lines[:-1]), ""]))
        elif kinds:
            raw = raw.replace("\n", kinds.pop())
        try:
            return self.mark + raw.encode(self.encoding)
        except UnicodeEncodeError as error:
            character = raw[error.start].encode(errors="backslashreplace").decode()
            name = name_of(self.encoding)
            raise NotEncodable(f"This file is saved as {name}, which has no {character}.") from None

    def _ends_for(self, lines: list[str]) -> list[str]:
        """Return each line's end, where those are mixed. Old lines keep theirs, new ones get the usual."""
        ends = [Counter(self.ends).most_common(1)[0][0]] * len(lines)
        old = self.text.split("\n")[:-1]
        same = len(list(takewhile(bool, map(eq, old, lines))))
        ends[:same] = self.ends[:same]
        for _, start, stop, at, until in SequenceMatcher(None, old[same:], lines[same:]).get_opcodes():
            count = min(stop - start, until - at)
            ends[same + at : same + at + count] = self.ends[same + start : same + start + count]
        for number in range(1, len(lines)):
            # These two would be read as one.
            if not lines[number] and (ends[number - 1], ends[number]) == ("\r", "\n"):
                ends[number] = "\r"
        return ends


def _beyond_ascii(text: str) -> Counter[str]:
    return Counter(_BEYOND_ASCII.findall(text))


def with_plain_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def merge(start: str, theirs: str, mine: str) -> str | None:
    """Return the text with both changes, or None if they touch the same lines.

    Unlike in diff3, changes to adjacent lines don't conflict. Of two additions at one place, theirs is first.
    """
    lines = start.split("\n")
    edits = dict.fromkeys([*_edits(lines, theirs.split("\n")), *_edits(lines, mine.split("\n"))])
    merged: list[str] = []
    position = 0
    for first, last, replacement in sorted(edits, key=lambda edit: edit[:2]):
        if first < position:
            return None
        merged += [*lines[position:first], *replacement]
        position = last
    return "\n".join([*merged, *lines[position:]])


def changed_runs(text: str, other: str) -> list[tuple[bool, str]]:
    """Split `text` into runs of lines, and say of each whether `other` lacks it."""
    lines = text.split("\n")
    return [
        (kind != "equal", "\n".join(lines[first:last]))
        for kind, first, last, _, _ in SequenceMatcher(None, lines, other.split("\n")).get_opcodes()
        if first < last
    ]


def _edits(old: list[str], new: list[str]) -> list[tuple[int, int, tuple[str, ...]]]:
    """Return each range of old lines that changed, and what stands in its place."""
    steps = SequenceMatcher(None, old, new).get_opcodes()
    return [(first, last, tuple(new[at:until])) for kind, first, last, at, until in steps if kind != "equal"]
