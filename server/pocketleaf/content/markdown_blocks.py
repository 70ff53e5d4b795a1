"""Gives the plain words of Markdown's blocks, from which titles and snippets are made.

Every note is parsed for these, so the parser is pulldown-cmark, which is much faster than that of pages.
"""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import pyromark

from pocketleaf.content.cjk_emphasis import is_beside_cjk
from pocketleaf.content.html_tags import closed_tags, is_markup, starts_block
from pocketleaf.content.text import clean

_PARSER = pyromark.Markdown(options=pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_STRIKETHROUGH)
_INLINE = frozenset({"Emphasis", "Strong", "Strikethrough", "Link"})
_WITHOUT_WORDS = frozenset({"Image", "CodeBlock"})
# No text has this character. The parser takes it for a letter, which makes it read marks as pages do.
_LETTER = "\ufdd0"
_BEFORE_TAG = re.compile(r"^[ \t>*+\d.)-]*+(?=<)", re.MULTILINE)
_STARS = re.compile(r"\*(?<![\\*]\*)\**+")


class Block(NamedTuple):
    words: str
    is_heading: bool
    # Whether it is a heading of the top level that is in no list or quote, and follows no code.
    may_be_title: bool


def blocks_of(markdown: str) -> Iterator[Block]:
    """Yield the blocks that hold words, and parse no more of them than is asked for."""
    pieces: list[str] = []
    level, depth, unshown, after_code = "", 0, 0, False
    markdown = clean(markdown).replace("\0", "\ufffd")
    closed = closed_tags(markdown)
    for name, value in map(_named, _PARSER.events(_as_pages_read(markdown))):
        if name in ("Start", "End"):
            tag, details = _named(value)
            unshown += (1 if name == "Start" else -1) if tag in _WITHOUT_WORDS else 0
            if tag in _INLINE or tag == "Image":
                continue
            if words := "".join(pieces).replace(_LETTER, "").strip():
                yield Block(words, bool(level), level == "H1" and depth == 1 and not after_code)
            pieces, depth = [], depth + (1 if name == "Start" else -1)
            level = details["level"] if (name, tag) == ("Start", "Heading") else ""
            after_code = after_code or tag == "CodeBlock"
        elif unshown or name == "Html":
            continue
        elif name != "InlineHtml" or not is_markup(value, closed):
            pieces.append(value or " ")


def _named(event: Any) -> tuple[str, Any]:
    return (event, None) if isinstance(event, str) else next(iter(event.items()))


def _as_pages_read(markdown: str) -> str:
    """Keep a typed tag from starting a block of HTML, and let `**` work beside Chinese and the like."""

    def before_tag(found: re.Match[str]) -> str:
        return found[0] if starts_block(markdown, found.end()) else found[0] + _LETTER

    def stars(found: re.Match[str]) -> str:
        before, after = markdown[found.start() - 1 : found.start()], markdown[found.end() : found.end() + 1]
        if not is_beside_cjk(before, after):
            return found[0]
        return (_LETTER if before.strip() else "") + found[0] + (_LETTER if after.strip() else "")

    markdown = _BEFORE_TAG.sub(before_tag, markdown) if "<" in markdown else markdown
    return markdown if markdown.isascii() else _STARS.sub(stars, markdown)
