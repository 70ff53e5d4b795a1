"""A `RenameFinder` knows a renamed folder by its files, before they are stored as new ones."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from pocketleaf.catalog import Catalog
from pocketleaf.catalog.listings import FormerNode
from pocketleaf.catalog.projects import Root
from pocketleaf.catalog.renames import FormerFolder
from pocketleaf.content.vault import Vault, innermost
from pocketleaf.formats.places import Place, read_alike
from pocketleaf.model import Location, Node, NodeType
from pocketleaf.storage.source import Source


class Rename(NamedTuple):
    former: FormerFolder
    # The files that need not be read again.
    unchanged: list[str]


class RenameFinder:
    """It is told what the folders that are gone held, and is cleared when the catalog drops those."""

    def __init__(self, source: Source, catalog: Catalog) -> None:
        self._source = source
        self._catalog = catalog
        # By a file's name and version.
        self._folders: dict[tuple[str, str], set[str]] = defaultdict(set)

    def note(self, folder: Location, former: Mapping[str, FormerNode]) -> None:
        for path, (node, _, _) in former.items():
            if node.type is NodeType.FILE and (within := path.rpartition("/")[0]) != folder.path:
                self._folders[node.name, node.version].add(within)

    def clear(self) -> None:
        self._folders.clear()

    def find(self, folder: Location, files: Iterable[Node], root: Root | None) -> Rename | None:
        """Return where the files of a folder come from that has not been listed before."""
        if not self._folders:
            return None
        places = {node: self._folders.get((node.name, node.version), ()) for node in files}
        votes = Counter(path for paths in places.values() if len(paths) == 1 for path in paths)
        if not votes or self._catalog.tree.size(folder) is not None:
            return None
        old = Location(folder.source, votes.most_common(1)[0][0])
        # Another new folder may have taken some, or the folder may be back.
        left = self._catalog.renames.formats_if_gone(old)
        moved = [node for node, paths in places.items() if old.path in paths and node.name in left]
        vaults = self._catalog.links.vaults(folder.source)
        before = self._place(old, innermost(vaults, old.path))
        after = self._place(folder, (root and root.vault) or innermost(vaults, folder.path))
        # Files of the same size and second may still differ.
        certain = ((node.name, left[node.name]) for node in moved if not node.has_coarse_version)
        return Rename(FormerFolder(old, {node.name for node in moved}), read_alike(certain, before, after))

    def _place(self, folder: Location, vault: Vault | None) -> Place:
        return Place(folder, self._source.full_parts(folder.parts), vault)
