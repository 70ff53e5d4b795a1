"""Highlights in plain text."""

from collections.abc import Iterable

from markupsafe import Markup


def marked(text: str, spans: Iterable[tuple[int, int]]) -> Markup:
    pieces: list[str] = []
    done = 0
    for start, end in spans:
        pieces += (text[done:start], Markup("<mark>{}</mark>").format(text[start:end]))
        done = end
    return Markup().join([*pieces, text[done:]])
