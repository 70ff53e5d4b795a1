"""Highlights code in the app's few colours. The language comes from a name, never from the content."""

import time
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from html import escape
from typing import Any

from pygments import lexers
from pygments.lexer import Lexer
from pygments.token import Token
from pygments.util import ClassNotFound

# A longer line is minified or data. Lexers crawl on it, and colours would not help.
MAX_LINE_LENGTH = 2000
MAX_SECONDS = 1.0

_CLASSES = {
    Token.Comment: "c-soft",
    Token.Comment.Preproc: "c-purple",
    Token.Keyword: "c-purple",
    Token.Operator.Word: "c-purple",
    Token.String: "c-green",
    Token.Number: "c-amber",
    Token.Keyword.Constant: "c-amber",
    Token.Name.Attribute: "c-amber",
    Token.Name.Decorator: "c-amber",
    Token.Name.Function: "c-blue",
    Token.Name.Class: "c-blue",
    Token.Name.Tag: "c-blue",
    Token.Name.Builtin: "c-teal",
    Token.Keyword.Type: "c-teal",
    Token.Generic.Heading: "c-bold",
    Token.Generic.Strong: "c-bold",
    Token.Generic.Subheading: "c-blue",
    Token.Generic.Prompt: "c-soft",
    Token.Generic.Inserted: "c-added",
    Token.Generic.Deleted: "c-removed",
    Token.Generic.Error: "c-red",
}


@lru_cache(maxsize=256)
def lexer_for_file(name: str) -> Lexer | None:
    found = lexers.find_lexer_class_for_filename(name) or lexers.find_lexer_class_for_filename(name.lower())
    return found() if found else None


@lru_cache(maxsize=256)
def lexer_for_language(name: str) -> Lexer | None:
    try:
        return lexers.get_lexer_by_name(name)
    except ClassNotFound:
        return lexer_for_file(f"code.{name}") if name else None


def highlight_lines(text: str, lexer: Lexer | None) -> list[str]:
    """Return the HTML of each line, with no element left open."""
    lines = text.split("\n")
    if lexer is None:
        return [escape(line, quote=False) for line in lines]
    short = "".join(f"{line}\n" if len(line) <= MAX_LINE_LENGTH else "\n" for line in lines)
    coloured = styled_lines(_pieces(short, lexer))
    if len(coloured) != len(lines) + 1:  # A few lexers drop or add text.
        return highlight_lines(text, None)
    return [html or escape(line, quote=False) for line, html in zip(lines, coloured, strict=False)]


def styled_lines(pieces: Iterable[tuple[str, str]]) -> list[str]:
    """Return lines of HTML for pieces of text, each of which comes with its classes."""
    html = []
    for classes, text in pieces:
        safe = escape(text, quote=False)
        if classes:
            parts = safe.split("\n")
            safe = "\n".join(part and f'<span class="{classes}">{part}</span>' for part in parts)
        html.append(safe)
    return "".join(html).split("\n")


def _pieces(text: str, lexer: Lexer) -> Iterator[tuple[str, str]]:
    deadline = time.thread_time() + MAX_SECONDS
    done = 0
    for count, (_, kind, piece) in enumerate(lexer.get_tokens_unprocessed(text)):
        yield _class_of(kind), piece
        done += len(piece)
        if count % 32 == 0 and time.thread_time() > deadline:
            break
    yield "", text[done:]


@cache
def _class_of(kind: Any) -> str:
    return "" if kind is None else _CLASSES.get(kind) or _class_of(kind.parent)
