"""Finds the file that a `[[wiki link]]` means."""

import re
from collections.abc import Callable, Iterable
from unicodedata import normalize

from pocketleaf.model import Location

# The mark of an embed, the target with its `#heading`, and the label. In a table the bar is escaped.
WIKI_LINK = re.compile(r"(!?)\[\[([^\[\]|\n]+?)(?:\\?\|([^\[\]\n]*))?\]\]")


def resolve(target: str, origin: Location, named: Callable[[str], Iterable[Location]]) -> Location | None:
    """Look in Obsidian's order: from the root, in the note's own folder, then for the shortest path."""
    target = target.strip()
    for path in (f"{target}.md", target):
        candidates = sorted(named(path.rpartition("/")[2]), key=lambda found: (len(found.parts), found.path))
        from_root = None if path.startswith(("./", "../")) else origin.resolve(f"/{path}")
        for wanted in filter(None, (from_root, origin.resolve(path))):
            if wanted in candidates:
                return wanted
            if same := [found for found in candidates if _fold(found.path) == _fold(wanted.path)]:
                return same[0]
        if ending := [found for found in candidates if _fold(found.path).endswith(_fold(f"/{path}"))]:
            return ending[0]
    return None


def _fold(path: str) -> str:
    return normalize("NFC", path).casefold()
