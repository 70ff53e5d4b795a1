"""Reads JSON as programs leave it: one document or a value on each line, perhaps torn, of any shape."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from pocketleaf.content.file import File
from pocketleaf.content.text import clean, decode_damaged
from pocketleaf.facts import Position
from pocketleaf.formats.format import Notice
from pocketleaf.formats.reading.locators import RepairedText

_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")
_LAST_COMMA = re.compile(r",(?=\s*(?:[\]}]|\Z))")
_STRING_OR_LAST_COMMA = re.compile(rf'("(?:[^"\\]++|\\.)*+"?)|{_LAST_COMMA.pattern}', re.DOTALL)
_OBJECT_START = re.compile(r'\{\s*"')
# Each failed attempt may read on to the end of the text.
_MAX_ATTEMPTS = 20
_decoded_head = lru_cache(maxsize=1)(decode_damaged)


class _CleaningDecoder(json.JSONDecoder):
    def raw_decode(self, s: str, idx: int = 0) -> tuple[Any, int]:
        value, end = super().raw_decode(s, idx)
        return clean(value, RepairedText) if _SURROGATE_ESCAPE.search(s, idx, end) else value, end


# It gives up on nesting at Python's recursion limit, which is far beyond what any reader looks at.
DECODER = _CleaningDecoder(strict=False)


@dataclass
class SkipCounts:
    """SkipCounts count the records that a format had to leave out."""

    unreadable: int = 0
    unknown: int = 0

    def notices(self) -> Iterator[Notice]:
        if self.unreadable:
            yield Notice(f"{_records(self.unreadable)} could not be read.")
        if self.unknown:
            verb = "is" if self.unknown == 1 else "are"
            yield Notice(f"{_records(self.unknown)} of an unknown type {verb} not shown.")


def head_text(file: File) -> str:
    return _decoded_head(file.head)


def values_in(text: str, skipped: SkipCounts) -> Iterator[Any]:
    """Yield the document, or each line's value, or the whole objects of a damaged text."""
    return (value for value, _ in values_with_places(text, skipped))


def values_with_places(text: str, skipped: SkipCounts) -> Iterator[tuple[Any, Position]]:
    if document := _decoded(text):
        yield document[0], Position(pointer="")
        return
    lines = text.split("\n")
    # A document's inner lines are indented, and its first is a lone bracket.
    by_line = lines[0].strip() not in ("{", "[") and sum(line.startswith("{") for line in lines) > 1
    for number, piece in enumerate(lines if by_line else [text], start=1):
        values, whole = line_values(piece)
        if not whole:
            skipped.unreadable += 1
        place = Position((number, number) if by_line else None, "" if whole and len(values) == 1 else None)
        yield from ((value, place) for value in values)


def line_values(line: str) -> tuple[list[Any], bool]:
    """Return a line's values and whether they were all of it. Two writers can leave `}{` or half a record."""
    if document := _decoded(line):
        return document, True
    values, position, failures, whole = [], 0, 0, True
    while failures < _MAX_ATTEMPTS and (start := _OBJECT_START.search(line, position)):
        whole = whole and not line[position : start.start()].strip()
        try:
            value, position = DECODER.raw_decode(line, start.start())
            values.append(value)
        except (ValueError, RecursionError):
            position, failures, whole = start.end(), failures + 1, False
    return values, whole and not line[position:].strip()


def _decoded(text: str) -> list[Any]:
    """Return a list of the text's one value, or an empty list if the text is no JSON."""
    with suppress(ValueError, RecursionError):
        try:
            return [DECODER.decode(text)]
        except json.JSONDecodeError as error:
            # Python's versions differ in whether they point at the comma or after it.
            if text[: error.pos + 1].rstrip("]}").rstrip().endswith(","):
                return [DECODER.decode(without_trailing_commas(text))]
    return []


def without_trailing_commas(text: str) -> str:
    """Put a space for the comma that people leave after a last item, so that all positions stay the same."""
    return (
        _STRING_OR_LAST_COMMA.sub(lambda match: match[1] or " ", text) if _LAST_COMMA.search(text) else text
    )


def text_in(value: Any) -> str:
    return str(value) if isinstance(value, str) else ""


def map_in(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def list_in(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def words_in(content: Any) -> str:
    """Return the text of a message's content, which is a string or a list of blocks."""
    blocks = content if isinstance(content, list) else [content]
    return "\n\n".join(
        filter(None, (text_in(block) or text_in(map_in(block).get("text")) for block in blocks))
    )


def _records(count: int) -> str:
    return "1 record" if count == 1 else f"{count:,} records"
