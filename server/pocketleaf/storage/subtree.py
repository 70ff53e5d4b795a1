"""A `Subtree` is one folder or one file of a source, with no way to the rest: no `..`, link or embed."""

from collections.abc import Generator, Iterator
from contextlib import contextmanager

from pocketleaf.content.file import File, FileOrigin
from pocketleaf.errors import NotFound, Offline, Refused
from pocketleaf.model import Location, Node, NodeType, SourceName
from pocketleaf.storage.failures import missing
from pocketleaf.storage.source import Source


class Subtree(FileOrigin):
    """It reads like a source of its own. A single file is the only one in its root."""

    def __init__(self, source: Source, place: Location, name: SourceName, *, is_folder: bool) -> None:
        """`place` has to have its links resolved. `name` stands for the source in all locations."""
        self.name = name
        self._source = source
        self._place = place
        self._is_folder = is_folder
        self._root = place if is_folder else place.parent

    def _outer(self, path: str) -> Location:
        """Return where a path in here lies in the source."""
        location = self._root.child(path) if path else self._root
        with _hiding_details(path):
            # By name first, so that a refusal takes no longer for what exists.
            if not self._holds(location.path) or not self._holds(self._source.store.real_path(location.path)):
                raise missing(path)
        return location

    def inner(self, location: Location) -> Location | None:
        if not self._holds(location.path):
            return None
        return Location(self.name, "/".join(location.parts[len(self._root.parts) :]))

    def stat(self, path: str) -> Node:
        with _hiding_details(path):
            node = self._source.stat(self._outer(path).path)
        if node.is_folder and not self._is_folder:
            raise missing(path)
        return node

    def list(self, path: str) -> list[Node]:
        if not self._is_folder:
            raise missing(path)
        with _hiding_details(path):
            nodes = self._source.list(self._outer(path).path)
        return [node for node in nodes if self._shows(Location(self.name, path).child(node.name), node)]

    def open(self, path: str) -> File:
        return self.file(path, self.stat(path))

    def file(self, path: str, node: Node) -> File:
        with _hiding_details(path):
            whole = self._source.file(self._outer(path).path, node)

        def content(start: int, end: int) -> Generator[bytes, None, None]:
            with _hiding_details(path):
                yield from whole.stream(start, end)

        return File(Location(self.name, path), node, content, self)

    def _holds(self, path: str) -> bool:
        shared = self._place.path
        return path == shared or (self._is_folder and (not shared or path.startswith(f"{shared}/")))

    def _shows(self, location: Location, node: Node) -> bool:
        try:
            return node.type is not NodeType.OTHER and (not node.link or bool(self._outer(location.path)))
        except NotFound:
            return False


@contextmanager
def _hiding_details(path: str) -> Iterator[None]:
    """Reword the source's errors, which name its host and the folders above."""
    try:
        yield
    except (NotFound, Refused):
        raise missing(path or "This folder") from None
    except Offline:
        raise Offline("The place where this is kept does not answer. Try again later.") from None
