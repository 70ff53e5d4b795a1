"""Marks what a search found."""

import re
from html import escape, unescape

from markupsafe import Markup

from pocketleaf.rendering.view import MatchFinder

MAX_MARKS = 1000

_TAG = re.compile(r"(<[^>]*>)")
_INLINE = re.compile(r"</?(?:span|a|b|i|em|strong|code|mark|s|u|del|ins)\b")


class Marker:
    """A Marker serves one page, as only the first match on a page gets the id `match`."""

    def __init__(self, find: MatchFinder | None) -> None:
        self._find = find
        self.found = 0

    def text(self, text: str) -> Markup:
        return self.html(Markup(escape(text)))

    def html(self, html: Markup) -> Markup:
        """Mark the matches in HTML. One may run across tags, as `config.yaml` does in highlighted code."""
        if not self._find or self.found >= MAX_MARKS:
            return html
        pieces = _TAG.split(str(html))
        texts = [
            ("" if _INLINE.match(piece) else "\n") if index % 2 else unescape(piece)
            for index, piece in enumerate(pieces)
        ]
        waiting = sorted(self._find("".join(texts)))[: MAX_MARKS - self.found][::-1]
        offset = 0
        for index, text in enumerate(texts):
            if index % 2 == 0 and waiting and waiting[-1][0] < offset + len(text):
                pieces[index] = self._mark(text, offset, waiting)
            offset += len(text)
        return Markup("".join(pieces))

    def _mark(self, text: str, offset: int, waiting: list[tuple[int, int]]) -> str:
        marked, done = [], 0
        while waiting and waiting[-1][0] < offset + len(text):
            start, end = max(waiting[-1][0] - offset, done), waiting[-1][1] - offset
            if start < min(end, len(text)):
                opening = "<mark>" if self.found else '<mark id="match">'
                marked += [escape(text[done:start]), opening, escape(text[start:end]), "</mark>"]
                self.found += 1
                done = end
            if end > len(text):
                break
            waiting.pop()
        return "".join(marked) + escape(text[done:])
