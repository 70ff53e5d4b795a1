"""Says how a file that is not Unicode is read, and shows some of its words in each other encoding."""

import re
from collections.abc import Iterable
from contextlib import suppress
from typing import NamedTuple

from pocketleaf.content.encodings import CHOICES, LegacyEncoding
from pocketleaf.content.file import File
from pocketleaf.content.text import one_line
from pocketleaf.content.text_parts import MAX_SEARCHED_BYTES
from pocketleaf.errors import Unreadable
from pocketleaf.filetypes.registry import type_of
from pocketleaf.previews.members import open_member

_SAMPLE_BYTES = 240
_SAMPLE_LENGTH = 90
# No byte up to the space is ever half of a character, so a sample can be cut at those.
_WORD_BEYOND_ASCII = re.compile(rb"(?<![!-\xff])[!-\x7f]*+[\x80-\xff][!-\xff]*")
_INVALID = re.compile(r"[\x80-\x9f\ufffd]")


class Sample(NamedTuple):
    codec: str
    name: str
    used_for: str
    text: str


def legacy_encoding(file: File) -> LegacyEncoding | None:
    if part := _guessed_part(file):
        return LegacyEncoding(part[1], bool(file.chosen_encoding)) if part[1] else None
    return None if type_of(file).never_text else file.legacy_encoding


def shown_file(file: File, member: str) -> File:
    """Return the file whose text a page shows, which may be packed in this one."""
    file = open_member(file, member)
    only_member = type_of(file).only_member
    return open_member(file, only_member(file) or "") if only_member else file


def samples(file: File) -> tuple[LegacyEncoding | None, list[Sample]]:
    """Return how the file is read, and its first words beyond ASCII in each encoding.

    The one in use is first, and those in which the words have invalid bytes are last.
    """
    part, current = _guessed_part(file), legacy_encoding(file)
    words = _first_words(part[:1] if part else file.stream(0, MAX_SEARCHED_BYTES))
    if not (current or part) and file.text_is_partial and file.text is not None:
        file.decode(words)  # Those of a large file may lie far from its start.
        current = legacy_encoding(file)
    found = [
        Sample(codec, name, used_for, one_line(words.decode(codec, "replace"), _SAMPLE_LENGTH))
        for codec, (name, used_for) in CHOICES.items()
    ]
    in_use = current and current.codec
    found.sort(key=lambda each: (each.codec != in_use, bool(_INVALID.search(each.text))))
    return current, found


def _guessed_part(file: File) -> tuple[bytes, str] | None:
    # A file that is not what its ending says may be shown as text.
    with suppress(Unreadable):
        return read(file) if (read := type_of(file).guessed_part) else None
    return None


def _first_words(blocks: Iterable[bytes]) -> bytes:
    words: dict[bytes, None] = {}
    for block in blocks:
        for word in () if block.isascii() else _WORD_BEYOND_ASCII.finditer(block):
            words[word[0]] = None
            if sum(map(len, words)) > _SAMPLE_BYTES:
                return b" ".join(words)
        if words:
            break
    return b" ".join(words)
