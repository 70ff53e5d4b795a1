"""Limits a source to the files that its `only` patterns name."""

from collections.abc import Iterable
from fnmatch import fnmatchcase


class AllowList:
    """A pattern starts at the source's root. `*` stands within one name, `**` for any number of folders."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self._patterns = [pattern.strip("/").split("/") for pattern in patterns]

    def allows(self, path: str, *, folder: bool) -> bool:
        """A folder is allowed if an allowed file could lie below it. No patterns allow everything."""
        parts = path.split("/") if path else []
        return not self._patterns or any(_matches(pattern, parts, folder) for pattern in self._patterns)


def _matches(pattern: list[str], parts: list[str], folder: bool) -> bool:
    if not parts or not pattern:
        return bool(pattern) if folder else not pattern and not parts
    if pattern[0] == "**":
        return folder or any(_matches(pattern[1:], parts[skip:], folder) for skip in range(len(parts) + 1))
    return fnmatchcase(parts[0], pattern[0]) and _matches(pattern[1:], parts[1:], folder)
