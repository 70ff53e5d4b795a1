"""A `Diff` lists the changes between two versions of an entry, and takes any of them back."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from hashlib import blake2b

from pocketleaf.content.revisions.alignment import align, find_moves, heading_above, is_same
from pocketleaf.content.revisions.joining import Pick, join
from pocketleaf.content.revisions.statements import Edit, Shape
from pocketleaf.content.revisions.wording import Wording


class ChangeType(StrEnum):
    ADDED = "added"
    REWRITTEN = "rewritten"
    REMOVED = "removed"
    MOVED = "moved"


@dataclass(frozen=True)
class TextChange:
    """A change is one statement with those that can't stand without it, or an entry that came or went."""

    # Of its words, so that a decision can only ever meet the text that was shown.
    digest: str
    type: ChangeType
    edits: tuple[Edit, ...]
    # The indexes of its pairs in the diff. For a move, those at which it arrived come first.
    indexes: tuple[int, ...]
    whole: bool = False
    # For a move, the heading that it stands under and the one that it stood under.
    heading: str = ""
    former_heading: str = ""

    @property
    def main(self) -> Edit:
        """Return the edit that the others belong to: the first one below any headings."""
        return next((edit for edit in self.edits if not edit.statement.level), self.edits[-1])


class Diff:
    def __init__(self, old: Wording, new: Wording) -> None:
        self.old, self.new = old, new
        self.pairs = align(old.statements, new.statements)
        self.moves = find_moves(self.pairs)
        self._types = self._change_types()

    @cached_property
    def changes(self) -> list[TextChange]:
        found, repeats = [], Counter[str]()
        for group in self._groups():
            change_type = self._types[group[0]]
            assert change_type
            left = [self.moves[index] for index in group] if change_type is ChangeType.MOVED else []
            edits = tuple(
                Edit(self.pairs[self.moves.get(index, index)][0], self.pairs[index][1]) for index in group
            )
            former = heading_above(self.pairs, left[0], 0) if left else ""
            heading = heading_above(self.pairs, group[0], 1) if left else ""
            named = [edit for edit in edits if not edit.statement.level] or edits
            repeats[plain := _digest(named, 0)] += 1
            # Where a statement has moved to is part of what the person decides on.
            digest = _digest(named, f"{heading} {repeats[plain]}" if left else repeats[plain])
            found.append(TextChange(digest, change_type, edits, (*group, *left), False, heading, former))
        return found

    @cached_property
    def whole(self) -> list[TextChange]:
        """Return the one change of an entry that came or went. One of the two versions is empty."""
        edits = tuple(Edit(*pair) for pair in self.pairs)
        change_type = ChangeType.ADDED if self.new.statements else ChangeType.REMOVED
        change = TextChange(_digest(edits, -1), change_type, edits, tuple(range(len(edits))), whole=True)
        return [change] if edits else []

    def without(self, changes: Iterable[TextChange], typed: tuple[TextChange, str] | None = None) -> Wording:
        """Return the new version with these changes taken back, and perhaps other words for another one."""
        taken_back = {index for change in changes for index in change.indexes}
        if not (typed or taken_back):
            return self.new
        if not typed and all(index in taken_back for index, each in enumerate(self._types) if each):
            return self.old
        replaced = typed[0].indexes if typed else ()
        old_side = self._with_headings(taken_back, replaced)
        picks = []
        for index, (old, new) in enumerate(self.pairs):
            statement = old if index in old_side else new
            if typed and index in replaced:
                picks += self._typed(*typed) if index == replaced[0] else []
            elif statement:
                picks.append(Pick(statement, [new, old]))
        return join([self.new, self.old], picks)

    def only(self, changes: Collection[TextChange], typed: tuple[TextChange, str] | None = None) -> Wording:
        """Return the old version with only these changes made."""
        made = {index for change in changes for index in change.indexes}
        return self.without((each for each in self.changes if each.indexes[0] not in made), typed)

    def _typed(self, change: TextChange, text: str) -> list[Pick]:
        pairs = [self.pairs[index] for index in change.indexes]
        olds, news = ([each for each in side if each] or [None] for side in zip(*pairs, strict=True))
        first = news[0] or olds[0]
        assert first
        # With other words, it is counted again only if it still is the one item that it was.
        statement = replace(first, text=text, ordinal=first.ordinal if len(pairs) == 1 else 0)
        return [Pick(statement, [news[0], olds[0]], [news[-1], olds[-1]])] if text.strip() else []

    def _with_headings(self, taken_back: set[int], replaced: Collection[int]) -> set[int]:
        """Return the pairs to take the old side of. A heading that came or went stays with its statements."""
        old_side = set(taken_back)
        for index, (old, new) in enumerate(self.pairs):
            if self._types[index] in (ChangeType.ADDED, ChangeType.REMOVED) and (heading := new or old):
                below = list(self._section(index, heading.level)) if heading.level else []
                if new and any(each not in taken_back for each in below):
                    old_side.discard(index)
                elif old and any(each in taken_back or each in replaced for each in below):
                    old_side.add(index)
        return old_side

    def _section(self, index: int, level: int) -> Iterator[int]:
        """Yield the statements that came or went with the heading at this index, and stand under it."""
        side = self.pairs[index][0] is None
        for following in range(index + 1, len(self.pairs)):
            pair = self.pairs[following]
            if statement := pair[side]:
                if all(pair) or 0 < statement.level <= level:
                    return
                yield following

    def _change_types(self) -> list[ChangeType | None]:
        types: list[ChangeType | None] = [
            None
            if is_same(pair)
            else ChangeType.REWRITTEN
            if all(pair)
            else ChangeType.ADDED
            if pair[1]
            else ChangeType.REMOVED
            for pair in self.pairs
        ]
        for arrived, left in self.moves.items():
            statement = self.pairs[arrived][1]
            # The order of a header's fields means nothing.
            types[arrived] = types[left] = None if statement and statement.is_field else ChangeType.MOVED
        return types

    def _groups(self) -> Iterator[list[int]]:
        group: list[int] = []
        left = set(self.moves.values())
        for index, change_type in enumerate(self._types):
            if not change_type or index in left:
                continue
            if group and not self._belongs(index, group):
                yield group
                group = []
            group.append(index)
        if group:
            yield group

    def _belongs(self, index: int, group: Sequence[int]) -> bool:
        """Tell whether the statement at this index is decided together with those just above it."""
        change_type, previous = self._types[index], group[-1]
        if index != previous + 1 or change_type is not self._types[previous]:
            return False
        if change_type is ChangeType.MOVED:
            return self.moves[index] == self.moves[previous] + 1
        statement = Edit(*self.pairs[index]).statement
        main = next((each for at in group if not (each := Edit(*self.pairs[at]).statement).level), None)
        if change_type is ChangeType.REWRITTEN:
            return False
        if not main:
            return not 0 < statement.level <= Edit(*self.pairs[previous]).statement.level
        if main.is_table_head:
            return statement.shape is Shape.ROW and not statement.is_table_head
        return main.shape is Shape.ITEM and statement.indent > main.indent


def combine(changes: Sequence[TextChange]) -> TextChange:
    """Return one change that stands for these neighbours."""
    if len(changes) == 1:
        return changes[0]
    types = {change.type for change in changes}
    return replace(
        changes[0],
        digest=blake2b("".join(change.digest for change in changes).encode(), digest_size=6).hexdigest(),
        type=types.pop() if len(types) == 1 else ChangeType.REWRITTEN,
        edits=tuple(edit for change in changes for edit in change.edits),
        indexes=tuple(index for change in changes for index in change.indexes),
    )


def _digest(edits: Sequence[Edit], repeat: int | str) -> str:
    words = [[side and side.key for side in (edit.old, edit.new)] for edit in edits]
    return blake2b(repr((words, repeat)).encode(), digest_size=6).hexdigest()
