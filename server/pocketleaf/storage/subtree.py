"""A `Subtree` is one folder or one file of a source, with no way to the rest: no `..`, link or embed."""

from collections.abc import Generator, Iterator
from contextlib import contextmanager

from pocketleaf.content.file import File, FileOrigin
from pocketleaf.content.metadata.places import without_place
from pocketleaf.errors import NotFound, Offline, Refused
from pocketleaf.model import Location, Node, NodeType, SourceName
from pocketleaf.storage.failures import missing
from pocketleaf.storage.secret_files import SecretFile
from pocketleaf.storage.source import Source


class Withheld(NotFound):
    """The file is a secret. To a guest it is missing like any other, and no report names it."""


class Subtree(FileOrigin):
    """It reads like a source, without what is kept from guests. A single file is alone in its root."""

    def __init__(
        self, source: Source, place: Location, name: SourceName, *, is_folder: bool, with_gps: bool = False
    ) -> None:
        """`place` has to have its links resolved. `name` stands for the source in all locations.

        Unless `with_gps`, photos and videos lack the record of where they were taken.
        """
        self.name = name
        self._source = source
        self._place = place
        self._is_folder = is_folder
        self._with_gps = with_gps
        self._root = place if is_folder else place.parent

    def _outer(self, path: str, *, folder: bool | None) -> Location:
        """Return where a path in here lies in the source. `folder` is None if it may be either."""
        location = self._root.child(path) if path else self._root
        with _hiding_details(path):
            # By name first, so that a refusal takes no longer for what exists.
            if not self._holds(location.path, folder):
                raise missing(path)
            if not self._holds(self._source.store.real_path(location.path), folder):
                raise missing(path)
        return location

    def inner(self, location: Location) -> Location | None:
        if not self._holds(location.path, folder=False):
            return None
        return Location(self.name, "/".join(location.parts[len(self._root.parts) :]))

    def stat(self, path: str) -> Node:
        with _hiding_details(path):
            node = self._source.stat(self._outer(path, folder=None).path)
        self._outer(path, folder=node.is_folder)
        if node.is_folder and not self._is_folder:
            raise missing(path)
        return node

    def list(self, path: str) -> list[Node]:
        if not self._is_folder:
            raise missing(path)
        with _hiding_details(path):
            nodes = self._source.list(self._outer(path, folder=True).path)
        return [node for node in nodes if self.shows(Location(self.name, path).child(node.name), node)]

    def open(self, path: str) -> File:
        return self.file(path, self.stat(path))

    def file(self, path: str, node: Node) -> File:
        return self._for_guest(self.original(path, node))

    def original(self, path: str, node: Node) -> File:
        """Return a file with its place, to draw a picture from. Its bytes are not for the guest."""
        with _hiding_details(path):
            return self._inner(path, self._source.file(self._outer(path, folder=False).path, node))

    def listed_file(self, path: str, node: Node) -> File:
        with _hiding_details(path):
            whole = self._source.listed_file(self._outer(path, folder=False).path, node)
        return self._for_guest(self._inner(path, whole))

    def _for_guest(self, original: File) -> File:
        return original if self._with_gps else without_place(original)

    def chosen_encoding(self, path: str) -> str:
        return self._source.chosen_encoding(f"{self._root.path}/{path}".removeprefix("/"))

    def _inner(self, path: str, whole: File) -> File:
        def content(start: int, end: int) -> Generator[bytes, None, None]:
            with _hiding_details(path):
                yield from whole.stream(start, end)

        return File(Location(self.name, path), whole.node, content, self)

    def _holds(self, path: str, folder: bool | None) -> bool:
        shared = self._place.path
        if path != shared and not (self._is_folder and (not shared or path.startswith(f"{shared}/"))):
            return False
        kinds = (False, True) if folder is None else (folder,)
        return not all(self._source.visibility.keeps_from_guests(path, shared, folder=kind) for kind in kinds)

    def shows(self, location: Location, node: Node) -> bool:
        if node.type is NodeType.OTHER or not self._holds(
            self._root.child(location.path).path, node.is_folder
        ):
            return False
        try:
            return not node.link or bool(self._outer(location.path, folder=node.is_folder))
        except NotFound:
            return False


@contextmanager
def _hiding_details(path: str) -> Iterator[None]:
    """Reword the source's errors, which name its host and the folders above."""
    try:
        yield
    except SecretFile:
        raise Withheld(str(missing(path))) from None
    except (NotFound, Refused):
        raise missing(path or "This folder") from None
    except Offline:
        raise Offline("The place where this is kept does not answer. Try again later.") from None
