"""Rewrites Markdown and plain text. The edits were worked out on masked text; the file keeps its secrets."""

from collections.abc import Sequence
from dataclasses import replace

from pocketleaf.content.revisions.comparing import edits_between
from pocketleaf.content.revisions.edits import Edit, apply_to_text, find, join_across_gap
from pocketleaf.content.revisions.statements import Shape, Statement, split
from pocketleaf.content.secrets import MASK, find_secrets, mask
from pocketleaf.errors import BadInput
from pocketleaf.formats.format import EarlierTexts, NotRewritable
from pocketleaf.model import Entry


class TextRewriter:
    """A TextRewriter changes an entry that is a whole file, or a run of lines in one."""

    has_records = False

    def revise(self, text: str, entry: Entry, edits: Sequence[Edit], earlier: EarlierTexts) -> str:
        if not entry.key:
            return revise_text(text, edits, earlier)
        start, end = _span(text, entry)
        # The bullet or the heading that opens it is no part of the entry's text.
        opening = split(text[start:end])[0]
        words = start + (opening.end if opening.shape is Shape.HEADING else len(opening.mark))
        rest = revise_text(text[words:end], edits, earlier)
        return text[:words] + rest + text[end:] if rest.strip() else self.remove(text, entry)

    def remove(self, text: str, entry: Entry) -> str:
        start, end = _span(text, entry)
        return join_across_gap(text[:start], text[end:])

    def restore(self, text: str, entry: Entry, origin: str) -> str:
        return revise_text(text, edits_between(split(self.remove(origin, entry)), split(origin)), tuple)


TEXT_REWRITER = TextRewriter()


def revise_text(text: str, edits: Sequence[Edit], earlier: EarlierTexts) -> str:
    for edit in edits:
        statements = split(text)
        old = edit.old and _find_unmasked(statements, edit)
        new = edit.new and restore_secrets(edit.new, old, earlier)
        if (result := apply_to_text(text, Edit(old, new, edit.anchors), statements)) is None:
            raise NotRewritable
        text = result
    return text


def _span(text: str, entry: Entry) -> tuple[int, int]:
    if not (entry.facts.position and entry.facts.position.lines):
        raise NotRewritable
    first, last = entry.facts.position.lines
    lines = text.split("\n", last)
    return sum(len(line) + 1 for line in lines[: first - 1]), len("\n".join(lines[:last]))


def _find_unmasked(statements: Sequence[Statement], edit: Edit) -> Statement:
    index = find(statements, edit)
    if index is None:
        index = find(list(map(_masked, statements)), edit)
    if index is None:
        raise NotRewritable
    return statements[index]


def _masked(statement: Statement) -> Statement:
    return replace(statement, text=mask(statement.text))


def restore_secrets(new: Statement, old: Statement | None, earlier: EarlierTexts) -> Statement:
    """Return the new statement with each mask replaced by the secret of the old or an earlier one."""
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
