"""An edit adds, rewrites or removes one statement. It finds its place by content, not by position."""

import zlib
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from pocketleaf.content.revisions.statements import Shape, Statement, body_start, split

# Stands among the anchors for the start of the text.
START = 0

_MAX_CANDIDATES = 200


@dataclass(frozen=True, slots=True)
class Edit:
    old: Statement | None
    new: Statement | None
    # The `anchor` of each statement before it, nearest first.
    anchors: tuple[int, ...] = ()

    @property
    def statement(self) -> Statement:
        either = self.new or self.old
        assert either
        return either

    def invert(self) -> "Edit":
        return replace(self, old=self.new, new=self.old)


def anchor(statement: Statement) -> int:
    return zlib.crc32(statement.key.encode()) or 1


def find(statements: Sequence[Statement], edit: Edit) -> int | None:
    """Return the index of the statement that the edit rewrites or removes."""
    key = edit.old.key if edit.old else None
    same = [index for index, statement in enumerate(statements) if statement.key == key]
    return _best_match(statements, same, edit.anchors) if same else None


def insertion_index(statements: Sequence[Statement], edit: Edit) -> int:
    """Return the index at which the edit's new statement goes."""
    present = [anchor(statement) for statement in statements]
    for number, wanted in enumerate(edit.anchors):
        if wanted == START:
            return 0
        if same := [index for index, each in enumerate(present) if each == wanted]:
            return _best_match(statements, same, edit.anchors[number + 1 :]) + 1
    return len(statements)


def apply_edits(statements: Iterable[Statement], edits: Iterable[Edit]) -> list[Statement]:
    """Return the statements after the edits. A rewrite whose statement is not there adds the new one."""
    result = list(statements)
    for edit in edits:
        new = [edit.new] if edit.new else []
        if (index := find(result, edit)) is not None:
            result[index : index + 1] = new
        elif edit.new:
            result.insert(insertion_index(result, edit), edit.new)
    return result


def apply_to_text(text: str, edit: Edit, statements: Sequence[Statement]) -> str | None:
    """Return the text with the edit made, or None if its statement is not among the text's `statements`."""
    if edit.old is None:
        return _insert(text, statements, insertion_index(statements, edit), edit.statement)
    if (index := find(statements, edit)) is None:
        return None
    before, after = text[: statements[index].start], text[statements[index].end :]
    return before + edit.new.text + after if edit.new else join_across_gap(before, after)


def remove_statements(text: str, removals: Iterable[Edit]) -> str:
    """Make all the removals in one pass, skipping those whose statement is not there."""
    statements = split(text)
    places = defaultdict(list)
    for index, statement in enumerate(statements):
        places[statement.key].append(index)
    removed = []
    for edit in removals:
        if candidates := places[edit.statement.key]:
            removed.append(_best_match(statements, candidates[:_MAX_CANDIDATES], edit.anchors))
            candidates.remove(removed[-1])
    for index in sorted(removed, reverse=True):
        text = join_across_gap(text[: statements[index].start], text[statements[index].end :])
    return text


def _best_match(statements: Sequence[Statement], candidates: list[int], anchors: Sequence[int]) -> int:
    def similarity(index: int) -> list[bool]:
        before = [anchor(each) for each in reversed(statements[max(index - len(anchors), 0) : index])]
        return [each in anchors for each in [*before, START][: len(anchors)]]

    return candidates[0] if len(candidates) == 1 else max(candidates, key=similarity)


def _insert(text: str, statements: Sequence[Statement], index: int, new: Statement) -> str:
    body = body_start(text)
    fields = sum(statement.shape is Shape.FIELD for statement in statements)
    if new.shape is Shape.FIELD:
        if not body:
            return f"---\n{new.text}\n---\n{text}"
        end = statements[min(index, fields) - 1].end if min(index, fields) else text.index("\n")
        return f"{text[:end]}\n{new.text}{text[end:]}"
    if index > fields:
        previous = statements[index - 1]
        head, rest = text[: previous.end], text[previous.end :]
        if previous.shape is Shape.ROW and rest.startswith(("\n|-", "\n| -", "\n|:", "\n| :")):
            rule = rest[1:].partition("\n")[0]
            head, rest = f"{head}\n{rule}", rest[len(rule) + 1 :]
        if index < len(statements) and new.gap == "\n\n" and _in_one_list(new, statements[index]):
            rest = "\n" + rest.lstrip("\n")
        return head + (new.gap or "\n") + new.text + rest
    if fields < len(statements):
        first = statements[fields]
        gap = "\n" if _in_one_list(new, first) else "\n\n"
        return text[: first.start] + new.text + gap + text[first.start :]
    return (text.rstrip("\n") + "\n\n" if text.strip() else "") + new.text + "\n"


def _in_one_list(first: Statement, second: Statement) -> bool:
    return first.shape is second.shape and first.shape in (Shape.ITEM, Shape.ROW)


def join_across_gap(before: str, after: str) -> str:
    """Join the texts on either side of a removed statement, keeping the wider of their gaps."""
    head, tail = before.rstrip("\n"), after.lstrip("\n")
    if not head:
        return before + tail
    if not tail:
        return head + after
    return head + "\n" * max(len(before) - len(head), len(after) - len(tail)) + tail
