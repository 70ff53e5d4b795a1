"""Merges two texts that were changed from the same start."""

from difflib import SequenceMatcher

# The range of old lines, and what stands in their place.
_Edit = tuple[int, int, tuple[str, ...]]


def merge(start: str, theirs: str, mine: str) -> str | None:
    """Return the text with both changes, or None if they touch the same lines.

    Unlike in diff3, changes to adjacent lines don't conflict. Of two additions at one place, theirs is first.
    """
    lines = start.split("\n")
    edits = dict.fromkeys([*_edits(lines, theirs.split("\n")), *_edits(lines, mine.split("\n"))])
    merged: list[str] = []
    position = 0
    for first, last, replacement in sorted(edits, key=lambda edit: edit[:2]):
        if first < position:
            return None
        merged += [*lines[position:first], *replacement]
        position = last
    return "\n".join([*merged, *lines[position:]])


def changed_runs(text: str, other: str) -> list[tuple[bool, str]]:
    """Split `text` into runs of lines, and say of each whether `other` lacks it."""
    lines = text.split("\n")
    return [
        (kind != "equal", "\n".join(lines[first:last]))
        for kind, first, last, _, _ in SequenceMatcher(None, lines, other.split("\n")).get_opcodes()
        if first < last
    ]


def _edits(old: list[str], new: list[str]) -> list[_Edit]:
    steps = SequenceMatcher(None, old, new).get_opcodes()
    return [(first, last, tuple(new[at:until])) for kind, first, last, at, until in steps if kind != "equal"]
