"""What a Markdown note says about itself: title, date, tags and first words."""

import re
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import pairwise
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.token import Token

from pocketleaf.content import front_matter
from pocketleaf.content.dates import parse_date
from pocketleaf.content.text import one_line

MARKDOWN_SUFFIXES = frozenset({".md", ".markdown", ".mdown", ".mkd", ".mdc", ".mdx"})
MAX_TITLE_LENGTH = 140

_OPENING_LENGTH = 3000
_PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
_CODE = re.compile(r"^ *(```|~~~).*?(?:^ *\1|\Z)|`[^`\n]*`", re.DOTALL | re.MULTILINE)
_TAG = re.compile(r"(?<!\S)#(?![0-9a-fA-F]{6}\b|[\d/-]+(?![\w/-]))(\w[\w/-]*)")
_WIKI_LINK = re.compile(r"!?\[\[(?:[^\[\]|]*\|)?([^\[\]]*)\]\]")
_LEADING_MARK = re.compile(r"^\[(?:[ xX]|![\w-]+)\][+-]?\s*")


@dataclass(frozen=True)
class Note:
    header: dict[str, Any]
    body: str

    @classmethod
    def parse(cls, text: str) -> "Note":
        return cls(*front_matter.split(text))

    def field(self, *names: str) -> str:
        """The first of these header fields that holds text, in any letter case."""
        fields = {name.lower(): value for name, value in self.header.items()}
        return next((value for name in names if isinstance(value := fields.get(name), str) and value), "")

    @property
    def title(self) -> str:
        """From the header, else from a heading that comes before any prose; else empty."""
        tag, text = self._opening[0] if self._opening else ("", "")
        return one_line(self.field("title") or (text if tag in ("h1", "h2") else ""), MAX_TITLE_LENGTH)

    @property
    def snippet(self) -> str:
        prose = " ".join(text for tag, text in self._opening if not tag.startswith("h"))
        return one_line(self.field("description", "summary") or prose)

    @property
    def time(self) -> datetime | None:
        return parse_date(self.field("date", "created"))

    @property
    def tags(self) -> tuple[str, ...]:
        declared = next((value for name, value in self.header.items() if name.lower() in ("tags", "tag")), "")
        listed = re.split(r"[,\s\[\]]+", declared) if isinstance(declared, str) else declared
        found = [tag.lstrip("#") for tag in listed if isinstance(tag, str)]
        if "#" in self.body:
            found += _TAG.findall(_CODE.sub("", self.body))
        return tuple(dict.fromkeys(filter(None, found)))

    @cached_property
    def _opening(self) -> list[tuple[str, str]]:
        """The first blocks that hold words, each with its HTML tag."""
        tokens = _PARSER.parse(self.body.lstrip("\n")[:_OPENING_LENGTH])
        blocks = [(before.tag, _words(token)) for before, token in pairwise(tokens) if token.type == "inline"]
        return [(tag, text) for tag, text in blocks if text]


def _words(inline: Token) -> str:
    pieces = (
        " " if child.type.endswith("break") else child.content
        for child in inline.children or ()
        if child.type in ("text", "code_inline", "softbreak", "hardbreak")
    )
    return _LEADING_MARK.sub("", _WIKI_LINK.sub(r"\1", "".join(pieces)).strip())
