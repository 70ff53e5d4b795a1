"""A document of any length, in parts that a phone lays out quickly."""

import re
from dataclasses import replace

from pocketleaf.content.html import html_to_text
from pocketleaf.previews.markup.prose import Prose
from pocketleaf.previews.paging import best_match
from pocketleaf.previews.preview import Pager, View, Viewing

PART_LENGTH = 200_000

_BLOCK = re.compile(r"<(/?)(table|ul|ol|pre|script|style)\b|<(?:p|h[1-6]|div)\b", re.IGNORECASE)


def long_html(viewing: Viewing, html: str) -> View:
    parts = _parts(html)
    asked = viewing.number("part")
    found = best_match(viewing, map(html_to_text, parts)) if not asked and len(parts) > 1 else None
    number = min(asked or (found or 0) + 1, len(parts))
    prose = Prose(viewing)
    view = prose.view("previews/document.html", html=prose.html(parts[number - 1]))
    if len(parts) == 1:
        return view
    previous = viewing.url(part=number - 1) if number > 1 else None
    following = viewing.url(part=number + 1) if number < len(parts) else None
    return replace(view, pager=Pager(f"Part {number} of {len(parts)}", previous, following))


def _parts(html: str) -> list[str]:
    """Cut between blocks, and inside a table or list only if it is very long."""
    cuts, depth = [0], 0
    for block in _BLOCK.finditer(html):
        if not block[1] and block.start() - cuts[-1] > PART_LENGTH * (4 if depth else 1):
            cuts.append(block.start())
        if block[2]:
            depth = max(depth + (-1 if block[1] else 1), 0)
    return [html[start:end] for start, end in zip(cuts, [*cuts[1:], len(html)], strict=True)]
