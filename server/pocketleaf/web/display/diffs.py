"""This module turns old and new statements into rows for a narrow screen, with changed words marked."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import groupby

from markupsafe import Markup, escape

from pocketleaf.content.revisions.changes import TextChange
from pocketleaf.content.revisions.comparing import Pair, is_same, similarity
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
_TYPES = {"user", "feedback", "project", "reference"}
_BOXES = {"[ ]": "☐", "[x]": "☑", "[X]": "☑"}


@dataclass(frozen=True)
class DiffRow:
    # `added`, `removed`, `mixed`, `same`, or `gap` for unchanged statements that are left out.
    tone: str
    html: Markup
    shape: Shape = Shape.PROSE


def rows_of(pairs: Iterable[Pair]) -> list[DiffRow]:
    rows: list[DiffRow] = []
    for pair in pairs:
        if len(rows) >= MAX_ROWS:
            return [*rows, DiffRow("gap", Markup("The rest is too long to show"))]
        rows += _pair_rows(pair)
    return rows


def change_rows(change: TextChange, title: str) -> list[DiffRow]:
    """Return a change's rows. A whole entry loses the fields that only repeat its title or give its type."""

    def only_names(statement: Statement) -> bool:
        others = set(_WORD.findall(statement.words.lower())).difference(_WORD.findall(title.lower()))
        return statement.name in ("name", "title", "type") and others <= _TYPES

    edits = [edit for edit in change.edits if not (change.whole and only_names(edit.statement))]
    rows = rows_of((edit.old, edit.new) for edit in edits or change.edits)
    return [*_context_rows(change.above), *rows, *_context_rows(change.below)]


def folded_rows(pairs: Sequence[Pair]) -> list[DiffRow]:
    """Return the rows that differ, with a little context around them."""
    differing = [index for index, pair in enumerate(pairs) if not is_same(pair)]
    near = {index + step for index in differing for step in range(-CONTEXT, CONTEXT + 1)}
    rows: list[DiffRow] = []
    for shown, indexes in groupby(range(len(pairs)), near.__contains__):
        group = [pairs[index] for index in indexes]
        if len(rows) < MAX_ROWS:
            rows += (
                rows_of(group)
                if shown or len(group) == 1
                else [DiffRow("gap", escape(f"{len(group):,} unchanged"))]
            )
    return rows if differing else []


def plain(statement: Statement) -> str:
    """Return a statement's text without the Markdown that only decorates it."""
    if statement.shape is Shape.CODE:
        return mask(statement.text)
    words = f"{statement.name.capitalize()}: {statement.value}" if statement.name else statement.words
    words = " ".join(mask(words).split())
    if statement.shape is Shape.ROW:
        words = words.strip("| ").replace(" | ", " · ")
    elif statement.shape is Shape.ITEM and words[:3] in _BOXES:
        words = _BOXES[words[:3]] + words[3:]
    return _DECORATION.sub(lambda found: "".join(filter(None, found.groups())), _LINK.sub(r"\1 \2", words))


def _context_rows(statement: Statement | None) -> list[DiffRow]:
    if statement is None or statement.is_field:
        return []
    return [DiffRow("same", _reveal_invisible(one_line(plain(statement), CONTEXT_LENGTH)), statement.shape)]


def _pair_rows(pair: Pair) -> Iterator[DiffRow]:
    old, new = pair
    if old and new and not is_same(pair):
        yield from _rewrite_rows(old, new)
    elif new:
        yield DiffRow("same" if old else "added", _reveal_invisible(plain(new)), new.shape)
    elif old:
        yield DiffRow("removed", _reveal_invisible(plain(old)), old.shape)


def _rewrite_rows(old: Statement, new: Statement) -> Iterator[DiffRow]:
    before, after = plain(old), plain(new)
    if before == after:  # Then it is the marks that changed.
        before, after = mask(old.text), mask(new.text)
    runs = _word_runs(before, after)
    if len(after) > INLINE_LENGTH and similarity(before, after) >= 0.6:
        marked = (
            _reveal_invisible(was) if was == now else _wrap("del", was) + _wrap("ins", now)
            for was, now in runs
        )
        yield DiffRow("mixed", Markup().join(marked), new.shape)
        return
    for side, tone in enumerate(("removed", "added")):
        marked = (
            _reveal_invisible(each[side]) if each[0] == each[1] else _wrap("b", each[side]) for each in runs
        )
        yield DiffRow(tone, Markup().join(marked), (old, new)[side].shape)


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
