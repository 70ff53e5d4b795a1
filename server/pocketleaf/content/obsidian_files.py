"""Finds the links in Obsidian's canvases, which are JSON, and in its Bases, which are YAML."""

import json
import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import accumulate

from pocketleaf.content.file import File
from pocketleaf.content.note import MARKDOWN_SUFFIXES
from pocketleaf.content.text import clean
from pocketleaf.content.written_links import Syntax, WrittenLink, find_links
from pocketleaf.model import Link

CANVAS, BASE = ".canvas", ".base"
# The files whose links follow a move.
LINKING_SUFFIXES = MARKDOWN_SUFFIXES | {CANVAS, BASE}

_JSON_STRING = re.compile(r'(?:"(file|background|text)"\s*:\s*)?"((?:[^"\\]|\\.)*+)"')
_JSON_CHARACTER = re.compile(r"\\ud[89ab]..\\ud[c-f]..|\\u....|\\.|.", re.IGNORECASE)
_FORMULA_LINK = re.compile(r'(?:\blink|\.hasLink)\( *\\?"([^"\\\n#|\[\]]+)(?=[#|]|\\?")')


@dataclass(frozen=True)
class CanvasString:
    """This is a card's Markdown, or the path of a file from the vault's top."""

    is_path: bool
    value: str
    # Where it stands in the canvas, and how, with JSON's escapes.
    start: int
    written: str

    def positions(self) -> list[int]:
        """Return where in the canvas each character of the value starts, and where the last one ends."""
        return list(accumulate(map(len, _JSON_CHARACTER.findall(self.written)), initial=self.start))

    def address(self, vault_path: str) -> str:
        return posixpath.join("/", vault_path, self.value)


def canvas_strings(text: str) -> Iterator[CanvasString]:
    for found in _JSON_STRING.finditer(text):
        if found[1] and found[2]:
            with suppress(ValueError):
                value = clean(json.loads(f'"{found[2]}"'))
                yield CanvasString(found[1] != "text", value, found.start(2), found[2])


def base_links(text: str) -> list[WrittenLink]:
    """Return the notes that filters and formulas name, as in `categories.contains(link("Books"))`."""
    return [
        WrittenLink(found[1].replace("''", "'"), *found.span(1), Syntax.FORMULA)
        for found in _FORMULA_LINK.finditer(text)
    ]


def links_of(file: File) -> tuple[Link, ...]:
    """Return the links of a canvas or a Base. Any other file has none."""
    if file.location.suffix == BASE:
        return tuple(dict.fromkeys(Link(each.target, wiki=True) for each in base_links(file.text or "")))
    links = []
    for string in canvas_strings(file.text or "") if file.location.suffix == CANVAS else ():
        if string.is_path:
            links.append(Link(string.address(file.vault.path if file.vault else "")))
        else:
            links += (Link(each.target, each.by_name) for each in find_links(string.value))
    return tuple(dict.fromkeys(links))
