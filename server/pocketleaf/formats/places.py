"""Tells which files read the same after their folder was renamed, and so need not be read again."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from pocketleaf.content import folder_paths
from pocketleaf.content.note import MARKDOWN_SUFFIXES
from pocketleaf.content.obsidian_files import BASE, CANVAS
from pocketleaf.content.vault import Vault
from pocketleaf.formats import decision, document, markdown_note, plain
from pocketleaf.formats.diaries.daily_note import DIARY_NAME, date_in_folders
from pocketleaf.model import Location

_PROSE = MARKDOWN_SUFFIXES | {".txt", ".org", ".jrnl"}
# Any folder may make these a store of memories or a transcript, or change what they link to.
_DATA = frozenset({".json", ".jsonl", ".ndjson", BASE, CANVAS})
_OF_AGENTS = re.compile(r"^\.|memor|^chats$|cline_docs|rollout_summaries|reflections|jrnl", re.IGNORECASE)


@dataclass(frozen=True)
class Place:
    folder: Location
    # With those above the source's root.
    parts: tuple[str, ...]
    vault: Vault | None

    @property
    def decides_formats(self) -> bool:
        """Tell whether any format goes by the name of this folder, or of one above it."""
        return any(
            _OF_AGENTS.search(name)
            or DIARY_NAME.search(name)
            or decision.FOLDER.fullmatch(name)
            or folder_paths.is_encoded(name)
            for name in self.parts
        )

    @property
    def rules(self) -> Vault | None:
        return self.vault and replace(self.vault, path="", name="")

    def excludes(self, name: str) -> bool:
        return bool(self.vault and self.vault.excluded and self.vault.excludes(self.folder.child(name).path))


def read_alike(files: Iterable[tuple[str, str]], before: Place, after: Place) -> list[str]:
    """Return the names of those files, each given with its format, that read the same in both folders."""
    if before.rules != after.rules:
        return []
    by_type = {each.name for each in (plain.FORMAT, markdown_note.FORMAT, *document.formats())}
    holds_for_prose = not (before.decides_formats or after.decides_formats)

    def is_alike(name: str) -> bool:
        file = after.folder.child(name)
        if file.suffix in _DATA or before.excludes(name) != after.excludes(name):
            return False
        if file.suffix not in _PROSE:
            return True
        # Its folders must not complete a date that its name alone lacks.
        dates = {bool(date_in_folders(folders, file.stem)) for folders in (before.parts, after.parts, ())}
        return holds_for_prose and len(dates) == 1

    return [name for name, file_format in files if file_format in by_type and is_alike(name)]
