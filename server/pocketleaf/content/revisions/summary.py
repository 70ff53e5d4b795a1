"""A DiffSummary is a change in brief, for a row of a list: "+2 −1" and its first lines."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from pocketleaf.content.revisions.statements import Edit, Shape, Statement
from pocketleaf.content.secrets import mask

MAX_LINES = 3
MAX_LENGTH = 600


@dataclass(frozen=True)
class DiffSummary:
    added: int
    removed: int
    # The few that tell the most, shortened and masked.
    edits: Sequence[Edit]

    @property
    def pairs(self) -> list[tuple[Statement | None, Statement | None]]:
        return [(edit.old, edit.new) for edit in self.edits]

    @classmethod
    def of(cls, edits: Sequence[Edit]) -> Self | None:
        if not edits:
            return None
        ranked = sorted(edits, key=lambda edit: (edit.statement.shape is Shape.HEADING, not edit.new))
        shown, lines_left = [], MAX_LINES
        for edit in ranked:
            if (lines_left := lines_left - bool(edit.old) - bool(edit.new)) < 0:
                break
            shown.append(Edit(_shorten(edit.old), _shorten(edit.new)))
        return cls(sum(bool(edit.new) for edit in edits), sum(bool(edit.old) for edit in edits), shown)


def _shorten(statement: Statement | None) -> Statement | None:
    if statement is None:
        return None
    text = mask(statement.text[: MAX_LENGTH * 40])
    return replace(statement, text=text if len(text) <= MAX_LENGTH else text[:MAX_LENGTH] + "…")
