"""These functions offer folders to go to or to put things in: recent ones, and those that a query names."""

import heapq
import unicodedata
from collections.abc import Iterable

from pocketleaf.library.access import Access
from pocketleaf.model import Location, SourceSet

_RECENT = "recent_folders"
MAX_RECENT = 6


def recent(access: Access, among: SourceSet) -> list[Location]:
    """Return the folders that things were last moved or copied to, without those known to be gone."""
    stored = (
        Location(source, path)
        for source_id, path in access.preferences.get(_RECENT, [])
        if (source := among.with_id(source_id))
    )
    return [folder for folder in stored if folder in among and _may_exist(access, folder)][:MAX_RECENT]


def note_use(access: Access, folder: Location) -> None:
    stored, used = access.preferences.get(_RECENT, []), [folder.source.id, folder.path]
    if stored[:1] != [used]:
        # Some more are kept than shown, as some will have gone.
        access.preferences.set(_RECENT, [used, *(each for each in stored if each != used)][: 3 * MAX_RECENT])


def matching(access: Access, query: str, among: SourceSet, limit: int) -> list[Location]:
    """Return the folders whose paths hold all the words, first those whose own name fits best."""
    words, used = fold(query).replace("/", " ").split(), recent(access, among)
    if not words:
        return []

    def rank(folder: Location) -> tuple[bool, bool, bool, bool, bool, int, str]:
        name = fold(folder.name)
        return (
            words[-1] not in name,
            any(part.startswith(".") for part in folder.parts),
            name.split() != words,
            not any(name.startswith(word) for word in words),
            folder not in used,
            len(folder.parts),
            fold(str(folder)),
        )

    found = {*used, *map(Location, among), *_all_folders(access, among)}
    return heapq.nsmallest(limit, (each for each in found if holds_all(str(each), words)), key=rank)


def holds_all(text: str, words: Iterable[str]) -> bool:
    folded = fold(text)
    return all(word in folded for word in words)


def fold(text: str) -> str:
    """Return a text without letter case and accents."""
    if text.isascii():
        return text.lower()
    return "".join(
        each for each in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(each)
    )


def _all_folders(access: Access, among: SourceSet) -> list[Location]:
    return [folder for source in among for folder in access.catalog.tree.folders(source) if folder in among]


def _may_exist(access: Access, folder: Location) -> bool:
    """Ask the catalog, and a local disk for a folder that is newer than that."""
    if not folder.path or access.catalog.tree.node(folder):
        return True
    root = access.source(folder.source).store.local_root
    return bool(root and (root / folder.path).is_dir())
