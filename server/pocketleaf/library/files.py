"""Opening one file."""

from dataclasses import dataclass, field
from hashlib import blake2b

from pocketleaf.content.file import File
from pocketleaf.errors import NotFound, Offline
from pocketleaf.library import outages
from pocketleaf.library.access import Access
from pocketleaf.model import Entry, Location, Node, NodeType, SourceName, entry_id

STEADY_BYTES = 1024 * 1024
STEADY_ATTEMPTS = 20


@dataclass(frozen=True)
class Known:
    """What the catalog has on a file. A quiet file, or one not yet read, has no entry."""

    entry: Entry | None = None
    notices: list[str] = field(default_factory=list)


def look_up(access: Access, location: Location, *, patient: bool = True) -> Node:
    """Asks the source, unless it is known to be offline: then what was last seen there counts.

    If not `patient`, it raises for a file whose source is slow or away, so that a saved copy can stand in.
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
        return outages.promptly(source, lambda: source.stat(location.path))
    except Offline:
        if last_seen is None or not (patient or last_seen.is_folder):
            raise
        return last_seen


def open_file(access: Access, location: Location, node: Node | None = None) -> File:
    """`node` saves asking the source again, where `look_up` has just given it."""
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


def last_seen(access: Access, location: Location) -> Node | None:
    """What the last scan found, without asking the source."""
    return access.catalog.tree.node(location)


def open_steady(access: Access, location: Location) -> File:
    """For a text that may be replaced as it is read: its size, its version and its bytes belong together."""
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


def version_tag(node: Node) -> str:
    """Differs whenever the content does, and is safe in a header."""
    return blake2b(node.version.encode(), digest_size=12).hexdigest()


def known(access: Access, location: Location, key: str = "") -> Known:
    entries = access.catalog.entries.heads([entry_id(location, key)])
    return Known(next(iter(entries.values()), None), access.catalog.tree.notices(location))


def named(access: Access, source: SourceName, name: str) -> list[Location]:
    """The files of this name, in any folder and letter case."""
    return access.catalog.tree.named(source, name)


def entry(access: Access, wanted: str) -> Entry:
    """By id, with its text."""
    found = access.catalog.entries.load([wanted]).get(wanted)
    if not found:
        raise NotFound("There is no entry with this id. Its file may have been moved or deleted.")
    return found
