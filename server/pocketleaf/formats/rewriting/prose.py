"""Edits to Markdown and plain text. The edits were worked out on masked text; the file keeps its secrets."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from pocketleaf.content.revisions.comparing import edits_between
from pocketleaf.content.revisions.edits import Edit, edited, find, joined
from pocketleaf.content.revisions.statements import Shape, Statement, split
from pocketleaf.content.secrets import MASK, find_secrets, mask
from pocketleaf.errors import BadInput
from pocketleaf.model import Entry

# Gives the texts that the file had before, newest first.
Earlier = Callable[[], Iterable[str]]


class NoPlace(Exception):
    """The file has no place that is just this statement or this record."""


def revised(text: str, edits: Sequence[Edit], earlier: Earlier) -> str:
    for edit in edits:
        statements = split(text)
        old = edit.old and _as_written(statements, edit)
        new = edit.new and _unmasked(edit.new, old, earlier)
        if (result := edited(text, Edit(old, new, edit.anchors), statements)) is None:
            raise NoPlace
        text = result
    return text


def section_revised(text: str, entry: Entry, edits: Sequence[Edit], earlier: Earlier) -> str:
    start, end = span_of_lines(text, entry)
    # The bullet or the heading that opens it is no part of the entry's text.
    opening = split(text[start:end])[0]
    words = start + (opening.end if opening.shape is Shape.HEADING else len(opening.mark))
    rest = revised(text[words:end], edits, earlier)
    return text[:words] + rest + text[end:] if rest.strip() else without_section(text, entry)


def without_section(text: str, entry: Entry) -> str:
    start, end = span_of_lines(text, entry)
    return joined(text[:start], text[end:])


def with_section(text: str, entry: Entry, origin: str) -> str:
    return revised(text, edits_between(split(without_section(origin, entry)), split(origin)), tuple)


def span_of_lines(text: str, entry: Entry) -> tuple[int, int]:
    if not (entry.facts.position and entry.facts.position.lines):
        raise NoPlace
    first, last = entry.facts.position.lines
    lines = text.split("\n", last)
    return sum(len(line) + 1 for line in lines[: first - 1]), len("\n".join(lines[:last]))


def _as_written(statements: Sequence[Statement], edit: Edit) -> Statement:
    index = find(statements, edit)
    if index is None:
        index = find(list(map(_masked, statements)), edit)
    if index is None:
        raise NoPlace
    return statements[index]


def _masked(statement: Statement) -> Statement:
    return replace(statement, text=mask(statement.text))


def _unmasked(new: Statement, old: Statement | None, earlier: Earlier) -> Statement:
    if MASK not in new.text or (old and MASK in old.text):
        return new
    for text in earlier():
        holding = (each for each in split(text) if find_secrets(each.text))
        if found := next((each for each in holding if _masked(each).key == new.key), None):
            return replace(new, text=found.text)
    secrets = [old.text[secret.start : secret.end] for secret in find_secrets(old.text)] if old else []
    pieces = new.text.split(MASK)
    if len(pieces) - 1 != len(secrets):
        raise BadInput(f"It is not clear what {MASK} stands for here. Type it out, or leave it out.")
    return replace(new, text="".join(map("".join, zip(pieces, [*secrets, ""], strict=True))))
