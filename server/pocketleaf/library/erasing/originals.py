"""Erasing changes no source. This module finds the files that still hold the words."""

from collections.abc import Collection
from contextlib import closing
from dataclasses import dataclass
from functools import partial

from pocketleaf.content.erased import Finder
from pocketleaf.content.file import File
from pocketleaf.errors import NotFound, Offline, Refused, Unreadable
from pocketleaf.library.core import Library
from pocketleaf.library.erasing import files
from pocketleaf.model import Location, NodeType, SourceName, SourceSet
from pocketleaf.storage.visibility import TRASH

# From a server, a larger file takes too long to fetch.
MAX_REMOTE_BYTES = 16 * 2**20


@dataclass(frozen=True)
class Originals:
    files: list[Location]
    # Where they were, before they went into their source's trash.
    trashed: list[Location]
    # Some of their files could not be read.
    unchecked: list[SourceName]
    # Git sources among those. The cache holds a clone of each.
    clones: list[SourceName]

    def within(self, sources: SourceSet) -> "Originals":
        return Originals(*([each for each in found if each in sources] for found in vars(self).values()))


def find_originals(library: Library, finder: Finder, indexed: Collection[Location]) -> Originals:
    """Take the catalog's word for the files that it holds whole and unmasked, and read the others."""
    sources, offline = SourceSet(library.sources), library.catalog.sources.offline()
    found, trashed, unchecked = set(indexed), set[Location](), set[SourceName]()
    for location, node in library.catalog.purging.incomplete_files(sources):
        source = library.sources[location.source]
        if node.is_archived:
            found.discard(location)
        elif location in found:
            continue
        elif source.name.id in offline or (not source.store.local_root and node.size > MAX_REMOTE_BYTES):
            unchecked.add(source.name)
        elif (holds := _holds(source.file(location.path, node), finder)) is None:
            unchecked.add(source.name)
            offline = {*offline, source.name.id}
        elif holds:
            found.add(location)
    for item, source_id, path in library.state.database.query("SELECT id, source, path FROM trash"):
        if (name := sources.with_id(source_id)) and _trash_holds(
            library, Location(name, f"{TRASH}/{item}"), finder
        ):
            trashed.add(Location(name, path))
    clones = {each.source for each in found if library.sources[each.source].store.copy_dir}
    return Originals(sorted(found, key=str), sorted(trashed, key=str), sorted(unchecked), sorted(clones))


def _holds(file: File, finder: Finder) -> bool | None:
    """Return None if the file's source does not answer."""
    try:
        if file.location.suffix == ".zst":
            return files.chunks_hold(files.unpacked(file.open()), finder)
        with closing(file.stream()) as chunks:
            if files.chunks_hold(chunks, finder):
                return True
        log = file.sibling(f"{file.location.name}-wal")
        return bool(log and files.chunks_hold(log.stream(), finder))
    except (NotFound, Refused, Unreadable):
        return False
    except Offline:
        return None


def _trash_holds(library: Library, place: Location, finder: Finder) -> bool:
    store = library.sources[place.source].store
    try:
        nodes = store.list(place.path)
    except (NotFound, Refused, Offline):
        return False
    return any(
        _trash_holds(library, inner, finder)
        if node.is_folder
        else node.type is NodeType.FILE
        and _holds(File(inner, node, partial(store.stream, inner.path)), finder)
        for node in nodes
        if not node.link
        for inner in [place.child(node.name)]
    )
