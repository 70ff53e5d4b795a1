"""Statements picked from several versions of a text are joined, with the layout that they had there."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from pocketleaf.content.revisions.alignment import parts
from pocketleaf.content.revisions.statements import Shape, Statement, body_start, list_places
from pocketleaf.content.revisions.wording import Wording

# Stands for the start and the end of the header or the body.
_EDGE = -1


@dataclass(frozen=True)
class Pick:
    statement: Statement
    # What stands in its place in each version.
    counterparts: Sequence[Statement | None]
    # The last of those, where it takes the place of several statements.
    last: Sequence[Statement | None] = ()


def join(versions: Sequence[Wording], picks: Sequence[Pick]) -> Wording:
    """Return the picks as a text. Where the versions' layouts differ, that of the first one is taken.

    A third version is the one that the other two came from, so a layout that equals its own gives way.
    """
    fields = [each.statement for each in picks if each.statement.shape is Shape.RECORD_FIELD]
    header = [each for each in picks if each.statement.shape is Shape.FIELD]
    body = _renumbered([each for each in picks if not each.statement.is_field])
    header_text = _join_part([_Layout(each, header=True) for each in versions], header)
    body_text = _join_part([_Layout(each, header=False) for each in versions], body)
    if header_text and body_text and not header_text.endswith("\n"):
        header_text += "\n"
    return Wording(header_text + body_text, {each.text.partition(":")[0]: each.words for each in fields})


class _Layout:
    """This is all that stands between the statements of a header or a body: line ends, rules, counters."""

    def __init__(self, version: Wording, *, header: bool) -> None:
        text, (_, fields, body) = version.text, parts(version.statements)
        start, end = (0, body_start(text)) if header else (body_start(text), len(text))
        spans = [(each.start, each.end) for each in (fields if header else body)]
        names = [_EDGE, *(first for first, _ in spans), _EDGE]
        bounds = pairwise([(start, start), *spans, (end, end)])
        # By the starts of the statements on either side.
        self.gaps = dict(zip(pairwise(names), (text[a:b] for (_, a), (b, _) in bounds), strict=True))
        self.following = dict(pairwise(names))
        self.preceding = {after: before for before, after in pairwise(names)}


def _join_part(layouts: Sequence[_Layout], picks: Sequence[Pick]) -> str:
    edges: list[Pick | None] = [None, *picks, None]
    return "".join(
        _gap(layouts, above, below) + (below.statement.text if below else "")
        for above, below in pairwise(edges)
    )


def _gap(layouts: Sequence[_Layout], above: Pick | None, below: Pick | None) -> str:
    starts = _starts((above.last or above.counterparts) if above else None, len(layouts))
    ends = _starts(below.counterparts if below else None, len(layouts))
    sides = list(zip(layouts, starts, ends, strict=True))
    first, second, *base = (
        None if start is None or end is None else layout.gaps.get((start, end))
        for layout, start, end in sides
    )
    for gap in (second, first) if base == [first] else (first, second, *base):
        if gap is not None:
            return gap

    # These two stand side by side in no version.
    before = [(each, (each.preceding[end], end)) for each, _, end in sides if end is not None]
    after = [(each, (start, each.following[start])) for each, start, _ in sides if start is not None]
    if below and not above:
        return next(each.gaps[_EDGE, each.following[_EDGE]] for each, _ in before)
    if above and not below:
        return next(each.gaps[each.preceding[_EDGE], _EDGE] for each, _ in after)
    if not (above and below):
        return ""
    leading, trailing = ([each.gaps[at] for each, at in side if _EDGE not in at] for side in (before, after))
    if below.statement.is_field:
        return next(iter(leading), "\n")
    if _in_one_list(above.statement, below.statement):
        return min([*leading, *trailing], key=len, default="\n")
    is_unlike = above.statement.shape is not below.statement.shape and not above.statement.level
    return max([*leading, *trailing, *(["\n\n"] if is_unlike else [])], key=len, default="\n\n")


def _starts(statements: Sequence[Statement | None] | None, count: int) -> list[int | None]:
    return [_EDGE] * count if statements is None else [each.start if each else None for each in statements]


def _in_one_list(first: Statement, second: Statement) -> bool:
    return first.shape is second.shape and first.shape in (Shape.ITEM, Shape.ROW) and not second.is_table_head


def _renumbered(picks: Sequence[Pick]) -> list[Pick]:
    """Count again the lists in which every item had the number of its place."""
    places = list_places((each.statement.shape, each.statement.text) for each in picks)
    lists: list[list[int]] = []
    open_lists: dict[int, list[int]] = {}
    for index, (depth, ordinal) in enumerate(places):
        if ordinal == 1:
            lists.append([])
            open_lists[depth] = lists[-1]
        if ordinal:
            open_lists.setdefault(depth, []).append(index)
    result = list(picks)
    for items in lists:
        if all(picks[index].statement.number == picks[index].statement.ordinal for index in items):
            for number, index in enumerate(items, 1):
                item = picks[index].statement
                text = item.text.replace(str(item.number), str(number), 1)
                result[index] = replace(picks[index], statement=replace(item, text=text))
    return result


def with_statements(wording: Wording, changed: Mapping[int, str]) -> Wording:
    """Return the wording with other texts for the statements at these indexes. An empty one removes."""
    picks = [
        Pick(replace(each, text=text), [each, None])
        for index, each in enumerate(wording.statements)
        if (text := changed.get(index, each.text))
    ]
    return join([wording, Wording()], picks) if changed else wording
