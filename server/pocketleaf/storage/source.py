"""A `Source` is a store with the rules of what may be seen. Everything above reads files through it."""

from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import suppress
from copy import copy
from functools import cache
from pathlib import Path

from pocketleaf.content.file import File, FileOrigin
from pocketleaf.errors import NotFound, Offline, Refused
from pocketleaf.model import Location, Node, NodeType, SourceName
from pocketleaf.settings import SourceSettings
from pocketleaf.settings.allow_list import AllowList
from pocketleaf.storage.archive import Archive
from pocketleaf.storage.content_encoding import MAGIC, unpacked
from pocketleaf.storage.failures import missing
from pocketleaf.storage.secret_files import guarded
from pocketleaf.storage.store import Store
from pocketleaf.storage.visibility import OWN_PREFIX, Visibility


class Listing(list[Node]):
    """A Listing holds what a folder shows, and counts the things in it that are hidden."""

    def __init__(self, nodes: Iterable[Node], hidden: int) -> None:
        super().__init__(nodes)
        self.hidden = hidden
        # Its `.git`, which is among those.
        self.git: Node | None = None


class Source(FileOrigin):
    def __init__(
        self, settings: SourceSettings, store: Store, private: Iterable[Path], archive: Archive | None = None
    ) -> None:
        self.name = settings.source_name
        self.settings = settings
        self.store = store
        # An agent's folder has one. It adds the transcripts that the store no longer has.
        self.archive = archive
        self.root_parts = store.root_parts
        self.visibility = Visibility(store.root_parts, settings.ignore, _inside(store.local_root, private))
        self._common_visibility = self.visibility
        self._allowed = AllowList(settings.only)
        # The paths at which other sources lie in this one. Only a source that an asker holds knows them.
        self.nested: tuple[str, ...] = ()
        # Set by those who have `state.db` open.
        self.look_up_encoding: Callable[[SourceName, str], str] = lambda source, path: ""

    def narrowed(self, nested: Iterable[str], hidden: Iterable[str]) -> "Source":
        """Return the source as one asker has it, with the `hidden` folders gone."""
        source = copy(self)
        source.nested = tuple(nested)
        source.visibility = self.visibility.hiding(tuple(hidden))
        return source

    def full_parts(self, parts: Sequence[str]) -> tuple[str, ...]:
        return self.store.full_parts(parts)

    def chosen_encoding(self, path: str) -> str:
        return self.look_up_encoding(self.name, path)

    def list(self, path: str) -> Listing:
        real = self._visible_path(path)
        prefix = f"{real}/" if real else ""
        listing = Listing((), 0)
        for node in (self.archive or self.store).list(real):
            if node.name == ".git":
                listing.git = node
            if self._shows(prefix + node.name, node):
                listing.append(node)
            elif self._counts_as_hidden(prefix + node.name, node):
                listing.hidden += 1
        return listing

    def stat(self, path: str) -> Node:
        real = self._visible_path(path)
        node = (self.archive or self.store).stat(path)
        if path and self._hides_node(real, node):
            raise missing(path)
        return node

    def open(self, path: str) -> File:
        return self.file(path, self.stat(path))

    def file(self, path: str, node: Node) -> File:
        """Return a file that `list` or `stat` has just described."""
        if node.type is not NodeType.FILE:
            raise Refused(f"{path or self.name} is not a regular file, so it is not opened.")
        # Resolved once, at the first read.
        real = cache(lambda: Location(self.name, self._visible_path(path)))

        def content(start: int, end: int) -> Generator[bytes, None, None]:
            holder = self.archive if self.archive and node.is_archived else self.store
            return holder.stream(real().path, start, end)

        return guarded(unpacked(File(Location(self.name, path), node, content, self)), real)

    def listed_file(self, path: str, node: Node) -> File:
        """Return a file that a listing has described, which can't tell whether it is stored packed."""
        file = self.file(path, node)
        return self.open(path) if self.may_be_packed(file) else file

    def may_be_packed(self, listed: File) -> bool:
        """Tell by its first bytes whether a file from a listing has to be opened anew."""
        return self.store.may_pack and listed.head.startswith(MAGIC)

    def may_hold(self, path: str, *, folder: bool = False) -> bool:
        """Tell whether a file at this path would be seen."""
        return not self.visibility.hides(path) and self._allowed.allows(path, folder=folder)

    def require_visible(self, path: str) -> None:
        """Raise `NotFound` if a path is hidden, or is a link to something that is. It need not exist."""
        real = path
        with suppress(NotFound, Offline, Refused):
            real = self.store.real_path(path)
        if not (self.may_hold(path) and self.may_hold(real)):
            raise missing(path)

    def _visible_path(self, path: str) -> str:
        """Resolve a path. A harmless name may be a link to a secret, so both names have to be visible."""
        if self.visibility.hides(path):
            raise missing(path)
        real = self.store.real_path(path)
        if real != path and self.visibility.hides(real):
            raise missing(path)
        return real

    def _shows(self, path: str, node: Node) -> bool:
        if node.link and node.type is not NodeType.OTHER:
            try:
                self.stat(path)
            except (NotFound, Refused):
                return False
        return not self._hides_node(path, node)

    def _counts_as_hidden(self, path: str, node: Node) -> bool:
        """Count neither Pocketleaf's own files nor what, for this asker alone, does not exist."""
        if node.name.startswith(OWN_PREFIX):
            return False
        return self._common_visibility.hides_node(path, node) or not self.visibility.hides_node(path, node)

    def _hides_node(self, path: str, node: Node) -> bool:
        return self.visibility.hides_node(path, node) or not self._allowed.allows(path, folder=node.is_folder)


def _inside(root: Path | None, paths: Iterable[Path]) -> list[str]:
    if root is None:
        return []
    root = root.resolve()
    return [
        "/".join(real.relative_to(root).parts)
        for path in paths
        if (real := path.resolve()).is_relative_to(root)
    ]
