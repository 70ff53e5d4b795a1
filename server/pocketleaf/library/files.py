"""These functions find and open one file, or one of its entries."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from hashlib import blake2b
from unicodedata import normalize

from pocketleaf.content.file import File
from pocketleaf.errors import NotFound, Offline, Refused
from pocketleaf.library import outages
from pocketleaf.library.access import Access
from pocketleaf.model import Entry, Location, Node, NodeType, entry_id
from pocketleaf.state.moves import Moves
from pocketleaf.storage.writer import wait_for_next_second

STEADY_BYTES = 1024 * 1024
STEADY_ATTEMPTS = 20


@dataclass(frozen=True)
class FileSummary:
    """This is what the catalog has on a file. An ignored file, or one not yet read, has no entry."""

    entry: Entry | None = None
    notices: list[str] = field(default_factory=list)


def look_up(access: Access, location: Location, *, patient: bool = True) -> Node:
    """Ask the source about a path. If it is known to be offline, return what was last seen there.

    If not `patient`, raise for a file whose source is slow or away, so that a saved copy can stand in.
    """
    source = access.source(location.source)
    if not location.path:
        return Node(location.name, NodeType.FOLDER)
    error = access.catalog.progress.source(location.source).error
    last_seen = access.catalog.tree.node(location)
    if error and last_seen:
        return last_seen
    try:
        if patient or not last_seen:
            return source.stat(location.path)
        return outages.call_with_deadline(source, lambda: source.stat(location.path))
    except Offline:
        if last_seen is None or not (patient or last_seen.is_folder):
            raise
        return last_seen


def spelled_as_stored(access: Access, location: Location) -> Location:
    """Return a location with each name in the Unicode form that the source has it in."""
    found, source = Location(location.source), access.source(location.source)

    def exists(name: str) -> bool:
        with suppress(NotFound, Refused):
            return bool(source.stat(found.child(name).path))
        return False

    for name in location.parts:
        forms = list(dict.fromkeys([name, normalize("NFC", name), normalize("NFD", name)]))
        found = found.child(next(filter(exists, forms), name) if len(forms) > 1 else name)
    return found


def now_at(access: Access, location: Location, after: int | None = None) -> Location:
    """Return where a thing has been moved since the move `after`, or else where it last went from here."""
    return Moves(access.grant).now_at(location, after)


def followed(access: Access, location: Location, after: int | None = None) -> Location:
    """Return the place itself if something is there, and else where what was there has gone."""
    moved = now_at(access, location, after)
    try:
        if moved != location:
            access.source(location.source).stat(location.path)
    except NotFound:
        return moved
    except Offline:
        return location if access.catalog.tree.node(location) else moved
    return location


def last_move(access: Access) -> int:
    return Moves(access.grant).last_id()


def open_file(access: Access, location: Location, node: Node | None = None) -> File:
    """Open a file. Passing the `node` that `look_up` has just given saves asking the source again."""
    source = access.source(location.source)
    error = access.catalog.progress.source(location.source).error
    if node and not error:
        return source.file(location.path, node)
    if error:
        source.store.expect_failure(error)
    try:
        return source.open(location.path)
    except NotFound:
        if error:
            raise Offline(error) from None
        raise


def open_consistent(access: Access, location: Location) -> File:
    """Open a small file so that its size, version and bytes agree, even while it is being replaced."""
    file = open_file(access, location)
    if not access.source(location.source).settings.writable:
        return file
    for _ in range(STEADY_ATTEMPTS):
        if file.size > STEADY_BYTES:
            break
        held = file.with_content(file.read(0, file.size))
        file = open_file(access, location)
        if file.node == held.node:
            return held
    return file


def exact_node(node: Node, data: bytes | None) -> Node:
    """Add the digest of a file's bytes, if they are at hand, to a version that could miss an edit."""
    if data is None or not node.has_coarse_version:
        return node
    return replace(node, version=f"{node.version}-{blake2b(data, digest_size=16).hexdigest()}")


def with_exact_version(file: File) -> File:
    """Return the file with a version that differs whenever the content does, as an ETag has to."""
    if not file.node.has_coarse_version:
        return file
    if file.text_is_partial:
        wait_for_next_second(file.node)  # It is too large to read for every request.
        return file
    data = file.read(0, file.size)
    return replace(file.with_content(data), node=exact_node(file.node, data))


def file_tag(file: File) -> str:
    """Return the file's ETag, by which a write states the version that it replaces."""
    return version_tag(with_exact_version(file).node)


def version_tag(node: Node) -> str:
    """Return a node's version in a form that is safe in a header."""
    return blake2b(node.version.encode(), digest_size=12).hexdigest()


def known(access: Access, location: Location, key: str = "") -> FileSummary:
    entries = access.catalog.entries.heads([entry_id(location, key)])
    return FileSummary(next(iter(entries.values()), None), access.catalog.tree.notices(location))


def entry(access: Access, wanted: str) -> Entry:
    """Return the entry with this id, with its text."""
    found = access.catalog.entries.load([wanted]).get(wanted)
    if not found:
        raise NotFound("There is no entry with this id. Its file may have been moved or deleted.")
    return found


@dataclass(frozen=True)
class EntryPage:
    entries: list[Entry]
    count: int
    # The number of the first entry of the next page.
    later: int | None


def entries_of(access: Access, location: Location, start: int, limit: int) -> EntryPage | None:
    """Return a page of a file's entries, newest first, or None if it is one entry or has yet to be read."""
    if not (count := access.catalog.entries.count_within(location)):
        return None
    entries = access.catalog.entries.of_file(location, start, limit)
    return EntryPage(entries, count, start + limit if start + limit < count else None)


def entry_by_key(access: Access, location: Location, key: str) -> Entry:
    """Return one of a file's entries, with its text."""
    for found in access.catalog.entries.load([entry_id(location, key)]).values():
        return found
    raise NotFound(f"This entry is gone from {location.name}. It was changed or deleted.")
