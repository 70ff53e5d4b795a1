"""A long file is shown in stretches. This module chooses the one in which a search's match is to be seen.

That is the one with the words of the result's snippet, which the option `near` holds. The arrows that step
through the matches go on to other stretches with `match_from` or `match_before`, a position in the file.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from os.path import commonprefix

from pocketleaf.rendering.view import MatchLinks, ViewRequest

# Yields a file's pieces from a position on, each with its own position. Earlier ones do no harm.
Pieces = Callable[[int], Iterable[tuple[int, str]]]

_NOT_LETTERS = re.compile(r"[\W_]+")
# The options by which views name a stretch.
_PLACES = (
    *("entry", "byte", "start", "end", "line", "heading", "page", "before", "chapter", "part"),
    *("sheet", "folder", "skip", "show", "role", "near", "match_from", "match_before"),
)


def is_stepping(request: ViewRequest) -> bool:
    return request.find is not None and not {"match_from", "match_before"}.isdisjoint(request.options)


def find_match(request: ViewRequest, pieces: Pieces) -> int | None:
    """Return the position of the piece to show, or None if nothing matches. Stepping goes round."""
    if not (find := request.find):
        return None

    def matching(start: int) -> Iterator[int]:
        return (position for position, text in pieces(start) if position >= start and find(text))

    if (start := request.number("match_from")) is not None:
        return next((position for begin in (start, 0) for position in matching(begin)), None)
    if (stop := request.number("match_before")) is None:
        return best_match(request, pieces(0))
    last = None
    for position in matching(0):
        if last is not None and last < stop <= position:
            break
        last = position
    return last


def best_match(request: ViewRequest, pieces: Iterable[tuple[int, str]]) -> int | None:
    """Return the first piece that goes on most like the snippet, or else has most of the query's words."""
    near, best, most = _letters(request.options.get("near", "")), None, (0, 0)
    for position, text in pieces:
        if spans := request.find(text) if request.find else ():
            after = (_letters(text[start : start + 4 * len(near)]) for start, _ in spans)
            alike = max(len(commonprefix([near, each])) for each in after)  # noqa: RUF071
            if (score := (alike, len({text[start:end].casefold() for start, end in spans}))) > most:
                best, most = position, score
            if near and alike == len(near):
                break
    return best


def match_links(request: ViewRequest, start: int, stop: int) -> MatchLinks | None:
    """Return the links to the matches before and after the stretch between two positions."""
    if not request.find:
        return None
    elsewhere = dict.fromkeys(_PLACES)
    earlier, later = elsewhere | {"match_before": start}, elsewhere | {"match_from": stop}
    return MatchLinks(request.url(**earlier), request.url(**later))


def _letters(text: str) -> str:
    return _NOT_LETTERS.sub("", text.lower())
