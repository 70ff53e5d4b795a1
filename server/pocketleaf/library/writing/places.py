"""A `Place` is where a write really lands, once links are resolved and the right is checked."""

import os
import posixpath
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, replace
from functools import partial

from pocketleaf.content.file import MAX_TEXT_BYTES, File
from pocketleaf.errors import BadInput, NotFound, Offline, PocketleafError, Refused
from pocketleaf.library.access import Access
from pocketleaf.library.files import spelled_as_stored
from pocketleaf.locks import PathLocks
from pocketleaf.model import Location, Node, NodeType
from pocketleaf.storage import names
from pocketleaf.storage.content_encoding import unpacked
from pocketleaf.storage.source import Source
from pocketleaf.storage.writer import Writer

MAX_NAME_BYTES = 255


@dataclass(frozen=True)
class Place:
    source: Source
    # With links resolved.
    path: str
    locks: PathLocks

    @property
    def location(self) -> Location:
        return Location(self.source.name, self.path)

    @property
    def writer(self) -> Writer:
        return self.source.store._writer()  # noqa: SLF001 (the one way to a Writer)

    def locked(self, *others: "Place") -> AbstractContextManager[None]:
        """Keep other writers from these places, from the last check of a version until the change is made."""
        return self.locks.hold(*(f"file/{place.full_address}" for place in (self, *others)))

    @property
    def full_address(self) -> str:
        """Return a name for the place that is the same through any source that leads here."""
        root = self.source.store.local_root
        return f"{os.path.realpath(root) if root else self.source.settings.address}/{self.path}".rstrip("/")

    @property
    def parent(self) -> "Place":
        return replace(self, path=posixpath.dirname(self.path))

    def child(self, name: str) -> "Place":
        return replace(self, path=posixpath.join(self.path, name))

    def node(self) -> Node | None:
        """Return what is there now, hidden or not."""
        try:
            return self.source.store.stat(self.path)
        except NotFound:
            return None

    def node_or_link(self) -> Node | None:
        """Return what is there now, taking a link as a thing of its own, whatever it leads to."""
        with suppress(NotFound, Refused):
            if self.source.store.real_path(self.path) == self.path:
                return self.node()
        return self.listed()

    def listed(self) -> Node | None:
        """Return what its folder lists under exactly this spelling."""
        try:
            return next((node for node in self.parent.members() if node.name == self.location.name), None)
        except NotFound:
            return None

    def members(self) -> list[Node]:
        """List all that is in this folder, following no link."""
        nodes = self.source.store.list(self.path)
        return [replace(node, type=NodeType.OTHER) if node.link else node for node in nodes]

    def remove_if_empty(self) -> None:
        with suppress(NotFound):
            if not self.members():
                self.writer.remove_folder(self.path)

    def file(self, node: Node) -> File:
        """Return the file, even a hidden one, so that the trash can be read too."""
        store = self.source.store
        if store.may_pack and (now := self.node()):
            node = replace(node, packed=now.packed)
        return unpacked(File(self.location, node, partial(store.stream, self.path), self.source))

    def small_content(self, node: Node | None) -> bytes | None:
        if not node or node.type is not NodeType.FILE or node.size > MAX_TEXT_BYTES:
            return None
        file = self.file(node)
        return file.read(0, file.size) if file.size <= MAX_TEXT_BYTES else None

    def make_folders(self) -> None:
        """Make this folder, and any that are missing above it."""
        if not self.path:
            return
        if not (node := self.node()):
            self.parent.make_folders()
            try:
                self.writer.make_folder(self.path)
            except PocketleafError:
                # Another write may have needed the same folder.
                if not self.node():
                    raise
        elif not node.is_folder:
            raise BadInput(f"{self.path} is a file, so nothing can be put in it.")

    def keep_folder(self) -> None:
        """Make the folder exist even if it is empty, which on an object store takes a marker."""
        self.make_folders()
        if not self.node():
            self.writer.keep_folder(self.path)


def to_write(
    access: Access, location: Location, *, folder: bool | None = False, follow: bool = True
) -> Place:
    """Check that a location may be written, and return its place.

    `folder` is None if it may be either. Without `follow`, the place of a link is the link's own.
    """
    access.require_writable(location)
    source = access.source(location.source)
    if not location.path:
        raise BadInput(f"{location} is a source. Name a file or a folder in it.")
    if any(len(names.to_bytes(part)) > MAX_NAME_BYTES for part in location.parts):
        raise BadInput(f"A name can have at most {MAX_NAME_BYTES} bytes.")
    _require_mounted(access, source)
    _require_visible(source, location.path, folder)
    location = spelled_as_stored(access, location)
    path = _real(source, location.path) if follow else _beneath_real(source, location.path)
    _require_visible(source, path, folder)
    access.require_writable(Location(source.name, path))
    return Place(source, path, access.locks)


def require_writable(access: Access, location: Location) -> Source:
    """Check that a file may be written, and return its source, which can only be read."""
    return to_write(access, location).source


def exists(access: Access, location: Location) -> bool:
    """Tell whether something is at a location that may be written."""
    return to_write(access, location).node() is not None


def _require_visible(source: Source, path: str, folder: bool | None) -> None:
    if not any(source.may_hold(path, folder=kind) for kind in (False, True) if folder in (None, kind)):
        raise Refused(f"{path} is a name that Pocketleaf keeps hidden, so nothing is written there.")


def _require_mounted(access: Access, source: Source) -> None:
    """Refuse a bare mount point, where a file would vanish under the disk when that comes back."""
    state = access.catalog.progress.source(source.name)
    root = source.store.local_root
    if root and state.files and state.identity != source.store.identity() and not source.store.list(""):
        raise Offline(f"{root} is suddenly empty, as a disk that is not mounted would be.")


def _real(source: Source, path: str) -> str:
    try:
        return source.store.real_path(path)
    except NotFound:
        return _beneath_real(source, path)


def _beneath_real(source: Source, path: str) -> str:
    folder, name = posixpath.split(path)
    return posixpath.join(_real(source, folder), name) if folder else name
