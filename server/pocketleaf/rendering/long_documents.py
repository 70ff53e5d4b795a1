"""Shows an HTML document of any length in parts that a phone lays out quickly."""

import re
from dataclasses import replace

from pocketleaf.content.html import html_to_text
from pocketleaf.rendering.prose import Prose
from pocketleaf.rendering.view import Pager, View, ViewRequest

PART_LENGTH = 200_000

_BLOCK = re.compile(r"<(/?)(table|ul|ol|pre|script|style)\b|<(?:p|h[1-6]|div)\b", re.IGNORECASE)


def show_document(request: ViewRequest, html: str) -> View:
    parts = _parts(html)
    asked = request.number("part")
    found = request.best_match(map(html_to_text, parts)) if not asked and len(parts) > 1 else 0
    number = min(asked or found + 1, len(parts))
    prose = Prose(request)
    view = prose.view("previews/document.html", html=prose.html(parts[number - 1]))
    if len(parts) == 1:
        return view
    previous = request.url(part=number - 1) if number > 1 else None
    following = request.url(part=number + 1) if number < len(parts) else None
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
