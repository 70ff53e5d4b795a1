"""One folder or one file of a source, with no way to the rest: no `..`, no link, no embed."""

from collections.abc import Generator, Iterator
from contextlib import contextmanager

from pocketleaf.content.file import File
from pocketleaf.errors import NotFound, Offline, Refused
from pocketleaf.model import Location, Node, NodeType
from pocketleaf.storage.failures import missing
from pocketleaf.storage.source import Source


class Enclosure:
    """It reads like a source of its own. A single file is the only one in its root."""

    root_parts: tuple[str, ...] = ()

    def __init__(self, source: Source, place: Location, *, is_folder: bool) -> None:
        """`place` has its links resolved."""
        self.name = place.name
        self._source = source
        self._place = place
        self._is_folder = is_folder
        self._root = place if is_folder else place.parent

    def outer(self, path: str) -> Location:
        """Where a path in here is in the source."""
        location = self._root.child(path) if path else self._root
        with discreetly(path):
            # By name first, so that a refusal takes no longer for what exists.
            if not self._holds(location.path) or not self._holds(self._source.store.real_path(location.path)):
                raise missing(path)
        return location

    def inner(self, location: Location) -> Location | None:
        if not self._holds(location.path):
            return None
        return Location(self.name, "/".join(location.parts[len(self._root.parts) :]))

    def stat(self, path: str) -> Node:
        with discreetly(path):
            node = self._source.stat(self.outer(path).path)
        if node.is_folder and not self._is_folder:
            raise missing(path)
        return node

    def list(self, path: str) -> list[Node]:
        if not self._is_folder:
            raise missing(path)
        with discreetly(path):
            nodes = self._source.list(self.outer(path).path)
        return [node for node in nodes if self._shows(Location(self.name, path).child(node.name), node)]

    def open(self, path: str) -> File:
        return self.file(path, self.stat(path))

    def file(self, path: str, node: Node) -> File:
        with discreetly(path):
            whole = self._source.file(self.outer(path).path, node)
        return File(Location(self.name, path), node, _Opened(self, whole))

    def _holds(self, path: str) -> bool:
        shared = self._place.path
        return path == shared or (self._is_folder and (not shared or path.startswith(f"{shared}/")))

    def _shows(self, location: Location, node: Node) -> bool:
        try:
            return node.type is not NodeType.OTHER and (not node.link or bool(self.outer(location.path)))
        except NotFound:
            return False


class _Opened:
    def __init__(self, enclosure: Enclosure, whole: File) -> None:
        self.root_parts = enclosure.root_parts
        self.open = enclosure.open
        self.list = enclosure.list
        self._whole = whole

    def stream(self, path: str, start: int, end: int) -> Generator[bytes, None, None]:
        with discreetly(path):
            yield from self._whole.stream(start, end)


@contextmanager
def discreetly(path: str) -> Iterator[None]:
    """A source's own errors name its host and the folders above."""
    try:
        yield
    except (NotFound, Refused):
        raise missing(path or "This folder") from None
    except Offline:
        raise Offline("The place where this is kept does not answer. Try again later.") from None
