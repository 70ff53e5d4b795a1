"""A change in brief, for a row of a list: "+2 −1" and its first lines."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

from pocketleaf.content.revisions.edits import Edit, loaded, stored
from pocketleaf.content.revisions.statements import Shape, Statement
from pocketleaf.content.secrets import mask

MAX_LINES = 3
MAX_LENGTH = 600


@dataclass(frozen=True)
class Glimpse:
    added: int
    removed: int
    pairs: Sequence[tuple[Statement | None, Statement | None]]

    @classmethod
    def of(cls, edits: Sequence[Edit]) -> Self | None:
        if not edits:
            return None
        telling = sorted(edits, key=lambda edit: (edit.statement.shape is Shape.HEADING, not edit.new))
        pairs, room = [], MAX_LINES
        for edit in telling:
            if (room := room - bool(edit.old) - bool(edit.new)) < 0:
                break
            pairs.append((_short(edit.old), _short(edit.new)))
        return cls(sum(bool(edit.new) for edit in edits), sum(bool(edit.old) for edit in edits), pairs)

    def stored(self) -> str:
        pairs = [[side and stored(side) for side in pair] for pair in self.pairs]
        return json.dumps([self.added, self.removed, pairs])

    @classmethod
    def loaded(cls, text: str) -> Self:
        added, removed, pairs = json.loads(text)
        return cls(added, removed, [(old and loaded(old), new and loaded(new)) for old, new in pairs])


def _short(statement: Statement | None) -> Statement | None:
    if statement is None:
        return None
    text = mask(statement.text[: MAX_LENGTH * 40])
    return replace(statement, text=text if len(text) <= MAX_LENGTH else text[:MAX_LENGTH] + "…")
