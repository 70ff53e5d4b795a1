"""An entry is split into passages, and each passage is embedded on its own."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from pocketleaf.model import Entry, Kind
from pocketleaf.search.documents import header_length

LENGTH = 450
# A stray word or two is close to too much.
MIN_LENGTH_IN_FILE = 20
# Embedding is a hundred times slower than indexing words, and code and data gain little from it.
MAX_PASSAGES, MAX_PASSAGES_OF_FILE = 400, 12

# Where to cut, the best first. Headings bring the cuts back into step after an edit above them.
_HEADING = re.compile(r"\n(?=#{1,6} )")
_BREAKS = ("\n\n", "\n", ". ", "。", " ")


class TextPassage(NamedTuple):
    start: int
    end: int
    text: str


def split_passages(entry: Entry) -> list[TextPassage]:
    # Tool output and the like.
    if entry.weight < 1:
        return []
    most = MAX_PASSAGES_OF_FILE if entry.kind is Kind.FILE else MAX_PASSAGES
    found = list(islice(_cut(entry.full_text, header_length(entry)), most))
    if entry.kind is Kind.FILE:
        found = [passage for passage in found if len(passage.text) >= MIN_LENGTH_IN_FILE]
    named = entry.title in (entry.location.name, entry.location.stem) and not header_length(entry)
    if entry.full_text and not entry.part and not named and entry.kind is not Kind.FILE:
        first = found[0] if found else TextPassage(0, len(entry.full_text), "")
        if entry.title.rstrip(" …") not in first.text:
            found[:1] = [first._replace(text=f"{entry.title}\n{first.text}")]
    return found


def _cut(text: str, start: int) -> Iterator[TextPassage]:
    while start < len(text):
        end = _end(text, start)
        piece = text[start:end]
        if any(map(str.isalpha, piece)):
            yield TextPassage(end - len(piece.lstrip()), end, " ".join(piece.split()))
        start = end


def _end(text: str, start: int) -> int:
    earliest, latest = start + LENGTH // 3, start + LENGTH
    if heading := _HEADING.search(text, earliest, latest):
        return heading.end()
    if latest >= len(text):
        return len(text)
    for mark in _BREAKS:
        if (at := text.rfind(mark, earliest, latest)) >= 0:
            return at + len(mark)
    return latest
