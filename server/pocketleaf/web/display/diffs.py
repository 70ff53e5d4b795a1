"""This module turns old and new statements into rows for a narrow screen, with changed words marked."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from itertools import groupby

from markupsafe import Markup, escape

from pocketleaf.content.revisions.alignment import Pair, find_moves, heading_above, is_same, similarity
from pocketleaf.content.revisions.changes import ChangeType, Diff, TextChange
from pocketleaf.content.revisions.statements import Shape, Statement
from pocketleaf.content.secrets import mask
from pocketleaf.content.text import one_line, reveal_invisible

# A longer statement that is mostly the same is shown once, with the changes within it.
INLINE_LENGTH = 160
CONTEXT = 2
CONTEXT_LENGTH = 140
MAX_ROWS = 2000

# Matching words up takes quadratic time.
_MAX_COMPARED = 1500
_TOKEN = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+(?:['’.:/-][^\W\u3040-\u9fff]+)*|\s+|.")
_DECORATION = re.compile(r"\*\*(\S(?:[^*\n]*\S)?)\*\*|\[\[([^\[\]|]+)\]\]|`([^`]+)`")
_LINK = re.compile(r"\[([^\[\]\n]+)\](\([\w%./-]+\.md\))")
_WORD = re.compile(r"[^\W_]+")
_CAPITAL = re.compile(r"(?<=[a-z])(?=[A-Z])")
_MAX_DEPTH = 3
_TYPES = {"user", "feedback", "project", "reference"}
_BOXES = {"[ ]": "☐", "[x]": "☑", "[X]": "☑"}


@dataclass(frozen=True)
class DiffRow:
    # `added`, `removed`, `mixed`, `moved`, `same`, or `note` for a line of our own.
    tone: str
    html: Markup
    shape: Shape = Shape.PROSE
    # A field's name.
    label: str = ""
    # How far a list item is nested.
    depth: int = 0


def rows_of(pairs: Iterable[Pair]) -> list[DiffRow]:
    return [row for pair in pairs for row in _pair_rows(pair)]


def change_rows(change: TextChange) -> list[DiffRow]:
    if change.type is not ChangeType.MOVED:
        return rows_of((edit.old, edit.new) for edit in change.edits)
    note = _moved_note(change.former_heading, change.heading)
    return [note, *(_row("moved", edit.statement) for edit in change.edits)]


def field_rows(statements: Iterable[Statement], title: str, but: str = "") -> list[DiffRow]:
    """Return an entry's fields, without a name that only repeats its title."""

    def repeats_title(statement: Statement) -> bool:
        others = set(_WORD.findall(statement.words.lower())).difference(_WORD.findall(title.lower()))
        return statement.name in ("name", "title") and others <= _TYPES

    return [
        _row("same", each)
        for each in statements
        if each.is_field and not repeats_title(each) and not (but and each.name == but)
    ]


def rows_between(diff: Diff, start: int, end: int | None, *, in_full: bool) -> list[DiffRow]:
    """Return the unchanged statements before a hunk: all, or only the last heading and the hunk's parent."""
    same = [pair[1] for pair in diff.pairs[start:end] if pair[1] and is_same(pair)]
    if in_full or end is None:
        return [_row("same", each) for each in same]
    first = next(filter(None, reversed(diff.pairs[end])))
    headings = [each for each in same if each.level]
    below = [each for each in same if not headings or each.start > headings[-1].start]
    parents = [each for each in below if _holds(each, first)]
    shown = [*(headings[-1:] if not first.level else []), *parents[-1:]]
    return [
        replace(_row("same", each), html=_reveal_invisible(one_line(plain(each), CONTEXT_LENGTH)))
        for each in shown
    ]


def folded_rows(pairs: Sequence[Pair]) -> list[DiffRow]:
    """Return the rows that differ, with a little context and their headings around them."""
    moves = find_moves(pairs)
    left = set(moves.values())
    differing = [index for index, pair in enumerate(pairs) if not is_same(pair) and index not in left]
    near = {index + step for index in differing for step in range(-CONTEXT, CONTEXT + 1)}
    rows: list[DiffRow] = []
    for shown, run in groupby((index for index in range(len(pairs)) if index not in left), near.__contains__):
        indexes = list(run)
        if len(rows) >= MAX_ROWS:
            break
        if not shown and len(indexes) > 1:
            rows.append(DiffRow("note", escape(f"{len(indexes):,} unchanged")))
            continue
        for index in indexes:
            if index in moves and (arrived := pairs[index][1]):
                if moves.get(index - 1) != moves[index] - 1:
                    rows.append(
                        _moved_note(heading_above(pairs, moves[index], 0), heading_above(pairs, index, 1))
                    )
                rows.append(_row("moved", arrived))
            else:
                rows += _pair_rows(pairs[index])
    return shortened(rows) if differing else []


def shortened(rows: list[DiffRow]) -> list[DiffRow]:
    return (
        [*rows[:MAX_ROWS], DiffRow("note", Markup("The rest is too long to show"))]
        if len(rows) > MAX_ROWS
        else rows
    )


def plain(statement: Statement) -> str:
    """Return a statement's text without the Markdown that only decorates it, and without a field's name."""
    if statement.shape is Shape.CODE:
        return mask(statement.text)
    words = statement.key if statement.shape is Shape.ROW else statement.value
    words = " ".join(mask(f"{statement.name}: {words}").removeprefix(f"{statement.name}: ").split())
    if statement.shape is Shape.ROW:
        words = words.strip("| ").replace(" | ", " · ")
    elif statement.shape is Shape.ITEM and words[:3] in _BOXES:
        words = _BOXES[words[:3]] + words[3:]
    number = "" if statement.number is None else f"{statement.number}. "
    return number + plain_words(words)


def plain_words(markdown: str) -> str:
    undecorated = _LINK.sub(
        lambda link: link[1] if link[2] == f"({link[1]})" else f"{link[1]} {link[2]}", markdown
    )
    for _ in range(2):  # Bold text may hold code.
        undecorated = _DECORATION.sub(lambda found: "".join(filter(None, found.groups())), undecorated)
    return undecorated


def _holds(parent: Statement, statement: Statement) -> bool:
    if statement.shape is Shape.ROW:
        return parent.is_table_head and not statement.is_table_head
    return parent.shape is Shape.ITEM and parent.indent < statement.indent


def _moved_note(former: str, heading: str) -> DiffRow:
    old, new = (f"“{plain_words(mask(each))}”" if each else "the top" for each in (former, heading))
    return DiffRow(
        "note", _reveal_invisible("Moved here" if former == heading else f"Moved from {old} to {new}")
    )


def _row(tone: str, statement: Statement, html: Markup | None = None) -> DiffRow:
    html = _reveal_invisible(plain(statement)) if html is None else html
    name = statement.mark.strip().removesuffix(":") if statement.is_field else ""
    label = _CAPITAL.sub(" ", name).replace("_", " ").capitalize()
    return DiffRow(tone, html, statement.shape, label, min(statement.depth, _MAX_DEPTH))


def _pair_rows(pair: Pair) -> Iterator[DiffRow]:
    old, new = pair
    if old and new and not is_same(pair):
        yield from _rewrite_rows(old, new)
    elif new:
        yield _row("same" if old else "added", new)
    elif old:
        yield _row("removed", old)


def _rewrite_rows(old: Statement, new: Statement) -> Iterator[DiffRow]:
    before, after = plain(old), plain(new)
    if before == after:  # Then it is the marks or the indent that changed.
        old, new = (replace(each, shape=Shape.CODE, depth=0) for each in (old, new))
        before, after = plain(old), plain(new)
    runs = _word_runs(before, after)
    if len(after) > INLINE_LENGTH and similarity(before, after) >= 0.6:
        marked = (
            _reveal_invisible(was) if was == now else _wrap("del", was) + _wrap("ins", now)
            for was, now in runs
        )
        yield _row("mixed", new, Markup().join(marked))
        return
    for side, tone in enumerate(("removed", "added")):
        marked = (
            _reveal_invisible(each[side]) if each[0] == each[1] else _wrap("b", each[side]) for each in runs
        )
        yield _row(tone, (old, new)[side], Markup().join(marked))


def _word_runs(before: str, after: str) -> list[tuple[str, str]]:
    """Split two texts into pairs of an old and a new run of words. A space alone parts no two changes."""
    old, new = _TOKEN.findall(before), _TOKEN.findall(after)
    matcher = SequenceMatcher(None, old, new, autojunk=len(new) > _MAX_COMPARED)
    found: list[tuple[str, str]] = []
    for _, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        was, now = "".join(old[old_start:old_end]), "".join(new[new_start:new_end])
        if was != now and len(found) > 1 and found[-1][0].isspace():
            space, earlier = found.pop()[0], found.pop()
            was, now = earlier[0] + space + was, earlier[1] + space + now
        found.append((was, now))
    return found


def _wrap(tag: str, words: str) -> Markup:
    return Markup("<{0}>{1}</{0}>").format(tag, _reveal_invisible(words)) if words else Markup()


def _reveal_invisible(text: str) -> Markup:
    return escape(reveal_invisible(text))
