"""A hunk is a run of neighbouring changes, which a person reads and decides on as one."""

from collections.abc import Iterable, Sequence

from pocketleaf.content.revisions.changes import ChangeType, TextChange, combine

# A longer run of removed statements is a hunk of its own, which can then be folded.
MAX_UNFOLDED = 3


def hunks_of(changes: Iterable[TextChange]) -> list[TextChange]:
    runs: list[list[TextChange]] = []
    for change in changes:
        if runs and _continues(runs[-1], change):
            runs[-1].append(change)
        else:
            runs.append([change])
    return list(map(combine, runs))


def section_title(hunk: TextChange) -> str:
    """Return the heading of the section that a hunk removes or moves, if it does."""
    first = hunk.edits[0].statement
    is_section = first.level and len(hunk.edits) > 1 and hunk.type in (ChangeType.REMOVED, ChangeType.MOVED)
    return first.words if is_section else ""


def _continues(run: Sequence[TextChange], change: TextChange) -> bool:
    first, statement = run[0].edits[0].statement, change.edits[0].statement
    if change.indexes[0] != run[-1].indexes[-1] + 1 or first.is_field or statement.is_field:
        return False
    if first.level and run[0].type is ChangeType.REMOVED:
        return change.type is ChangeType.REMOVED and not 0 < statement.level <= first.level
    # Each rewrite is a decision of its own, but new text is read with the text that it takes the place of.
    types = {run[-1].type, change.type}
    is_long = sum(len(each.edits) for each in run if each.type is ChangeType.REMOVED) > MAX_UNFOLDED
    return (
        not statement.level
        and types <= {ChangeType.ADDED, ChangeType.REMOVED}
        and not (is_long and len(types) > 1)
    )
