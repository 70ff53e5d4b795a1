"""Statements side by side as rows to read on a narrow screen, with the words that differ marked."""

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
from pocketleaf.content.text import one_line

# A longer statement that is mostly the same is shown once, with the changes within it.
INLINE_LENGTH = 160
CONTEXT = 2
CONTEXT_LENGTH = 140
MAX_ROWS = 2000

# Matching words up takes quadratic time.
_MAX_COMPARED = 1500
_TOKEN = re.compile(r"[\u3040-\u9fff]|[^\W\u3040-\u9fff]+(?:['’.:/-][^\W\u3040-\u9fff]+)*|\s+|.")
_DECORATION = re.compile(
    r"\*\*(\S(?:[^*\n]*\S)?)\*\*|\[([^\[\]\n]+)\]\([\w%./-]+\.md\)|\[\[([^\[\]|]+)\]\]|`([^`]+)`"
)
_WORD = re.compile(r"[^\W_]+")
_TYPES = {"user", "feedback", "project", "reference"}
_BOXES = {"[ ]": "☐", "[x]": "☑", "[X]": "☑"}
# An agent reads these and a person can't see them.
_INVISIBLE = re.compile("[\u200b\u202a-\u202e\u2060-\u2069\ufeff\U000e0000-\U000e007f]+")


@dataclass(frozen=True)
class Row:
    # `added`, `removed`, `mixed`, `same`, or `gap` for unchanged statements that are left out.
    tone: str
    html: Markup
    shape: Shape = Shape.PROSE


def rows_of(pairs: Iterable[Pair]) -> list[Row]:
    rows: list[Row] = []
    for pair in pairs:
        if len(rows) >= MAX_ROWS:
            return [*rows, Row("gap", Markup("The rest is too long to show"))]
        rows += _rows(pair)
    return rows


def change_rows(change: TextChange, title: str) -> list[Row]:
    """Of a whole entry, the fields are left out that only name it as its title does, or give its type."""

    def only_names(statement: Statement) -> bool:
        others = set(_WORD.findall(statement.words.lower())).difference(_WORD.findall(title.lower()))
        return statement.name in ("name", "title", "type") and others <= _TYPES

    edits = [edit for edit in change.edits if not (change.whole and only_names(edit.statement))]
    rows = rows_of((edit.old, edit.new) for edit in edits or change.edits)
    return [*_context(change.above), *rows, *_context(change.below)]


def folded_rows(pairs: Sequence[Pair]) -> list[Row]:
    """Only what differs, with a little around it."""
    differing = [index for index, pair in enumerate(pairs) if not is_same(pair)]
    near = {index + step for index in differing for step in range(-CONTEXT, CONTEXT + 1)}
    rows: list[Row] = []
    for shown, indexes in groupby(range(len(pairs)), near.__contains__):
        stretch = [pairs[index] for index in indexes]
        if len(rows) < MAX_ROWS:
            rows += (
                rows_of(stretch)
                if shown or len(stretch) == 1
                else [Row("gap", escape(f"{len(stretch):,} unchanged"))]
            )
    return rows if differing else []


def plain(statement: Statement) -> str:
    """Without the marks that only decorate it."""
    if statement.shape is Shape.CODE:
        return mask(statement.text)
    words = f"{statement.name.capitalize()}: {statement.value}" if statement.name else statement.words
    words = " ".join(mask(words).split())
    if statement.shape is Shape.ROW:
        words = words.strip("| ").replace(" | ", " · ")
    elif statement.shape is Shape.ITEM and words[:3] in _BOXES:
        words = _BOXES[words[:3]] + words[3:]
    return _DECORATION.sub(lambda found: "".join(filter(None, found.groups())), words)


def _context(statement: Statement | None) -> list[Row]:
    if statement is None or statement.is_field:
        return []
    return [Row("same", _visible(one_line(plain(statement), CONTEXT_LENGTH)), statement.shape)]


def _rows(pair: Pair) -> Iterator[Row]:
    old, new = pair
    if old and new and not is_same(pair):
        yield from _rewrite(old, new)
    elif new:
        yield Row("same" if old else "added", _visible(plain(new)), new.shape)
    elif old:
        yield Row("removed", _visible(plain(old)), old.shape)


def _rewrite(old: Statement, new: Statement) -> Iterator[Row]:
    before, after = plain(old), plain(new)
    if before == after:  # Then it is the marks that changed, or where a link leads.
        before, after = mask(old.text), mask(new.text)
    stretches = _stretches(before, after)
    if len(after) > INLINE_LENGTH and similarity(before, after) >= 0.6:
        marked = (
            _visible(was) if was == now else _marked("del", was) + _marked("ins", now)
            for was, now in stretches
        )
        yield Row("mixed", Markup().join(marked), new.shape)
        return
    for side, tone in enumerate(("removed", "added")):
        marked = (
            _visible(each[side]) if each[0] == each[1] else _marked("b", each[side]) for each in stretches
        )
        yield Row(tone, Markup().join(marked), (old, new)[side].shape)


def _stretches(before: str, after: str) -> list[tuple[str, str]]:
    """Each as it was and as it is. A space alone does not part two changes."""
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


def _marked(tag: str, words: str) -> Markup:
    return Markup("<{0}>{1}</{0}>").format(tag, _visible(words)) if words else Markup()


def _visible(text: str) -> Markup:
    return escape(_INVISIBLE.sub(lambda found: f"⟦{len(found[0])} invisible⟧", text))
