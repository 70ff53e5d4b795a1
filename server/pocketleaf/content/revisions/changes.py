"""A change is what a person is asked about: one statement, or an entry that came or went as a whole."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from hashlib import blake2b

from pocketleaf.content.revisions.comparing import Pair, align, indexed_edits, is_same
from pocketleaf.content.revisions.edits import Edit
from pocketleaf.content.revisions.statements import Shape, Statement


class ChangeType(StrEnum):
    ADDED = "added"
    REWRITTEN = "rewritten"
    REMOVED = "removed"


@dataclass(frozen=True)
class TextChange:
    # Of its words, so that a decision can only ever meet the text that was shown.
    digest: str
    # A heading that came or went with a statement goes before it.
    edits: tuple[Edit, ...]
    whole: bool = False
    # The unchanged statements on either side.
    above: Statement | None = None
    below: Statement | None = None
    # Whether the headings among the edits have nothing else under them.
    alone: bool = True

    @property
    def type(self) -> ChangeType:
        main = self.edits[-1]
        if not main.old:
            return ChangeType.ADDED
        return ChangeType.REWRITTEN if main.new else ChangeType.REMOVED

    @property
    def rejection(self) -> list[Edit]:
        """Return the edits that take the change back."""
        edits = self.edits if self.alone or self.type is ChangeType.REMOVED else self.edits[-1:]
        return [edit.invert() for edit in edits]


def whole_change(old: Sequence[Statement], new: Sequence[Statement]) -> list[TextChange]:
    """Return the one change of an entry that came or went. One of the two sequences is empty."""
    edits = tuple(edit for _, edit in indexed_edits(align(old, new)))
    return [TextChange(_digest(edits, -1), edits, whole=True)] if edits else []


def changes_between(old: Sequence[Statement], new: Sequence[Statement]) -> list[TextChange]:
    pairs = align(old, new)
    placed = dict(indexed_edits(pairs))
    changes: list[TextChange] = []
    repeats: Counter[str] = Counter()
    edits: list[Edit] = []
    for index, edit in placed.items():
        edits.append(edit)
        if _introduces(edit, placed.get(index + 1)):
            continue
        repeats[plain := _digest([edit], 0)] += 1
        above, below = _pair_at(pairs, index - len(edits)), _pair_at(pairs, index + 1)
        following = below[1] or below[0]
        changes.append(
            TextChange(
                _digest([edit], repeats[plain]),
                tuple(edits),
                above=above[1] if is_same(above) else None,
                below=below[1] if is_same(below) else None,
                alone=following is None or following.shape is Shape.HEADING,
            )
        )
        edits = []
    return changes


def _introduces(edit: Edit, following: Edit | None) -> bool:
    if edit.statement.shape is not Shape.HEADING or not following or (edit.old and edit.new):
        return False
    return (edit.old is None, edit.new is None) == (following.old is None, following.new is None)


def _pair_at(pairs: Sequence[Pair], index: int) -> Pair:
    return pairs[index] if 0 <= index < len(pairs) else (None, None)


def _digest(edits: Sequence[Edit], repeat: int) -> str:
    words = [[side and side.key for side in (edit.old, edit.new)] for edit in edits]
    return blake2b(repr((words, repeat)).encode(), digest_size=6).hexdigest()
