"""These functions list a folder, from its source or from the catalog."""

from dataclasses import dataclass
from functools import partial

from pocketleaf.catalog.order import Key, Order
from pocketleaf.errors import NotFound, Offline, Refused
from pocketleaf.library import cursors, outages
from pocketleaf.library.access import Access
from pocketleaf.model import Entry, Location, Node, NodeType, Page, entry_id

__all__ = ["FolderItem", "Order", "children", "files_beside", "neighbours", "position"]

# Up to this size a folder is listed afresh. A bigger one comes from the catalog, a page at a time.
LIVE_LISTING_LIMIT = 300
MAX_FILES_BESIDE = 10_000


@dataclass(frozen=True)
class FolderItem:
    location: Location
    node: Node
    # What the catalog knows: a file's entry, or how many names a folder holds.
    entry: Entry | None = None
    size: int | None = None


def children(
    access: Access, folder: Location, order: Order, cursor: str | None, limit: int
) -> Page[FolderItem]:
    nodes = _nodes(access, folder, order, cursors.decode(cursor), limit + 1)
    page = cursors.page(nodes, limit, order.key)
    locations = [folder.child(node.name) for node in page.items]
    entries = access.catalog.entries.heads([entry_id(location) for location in locations])
    sizes = access.catalog.tree.sizes(folder.source, [location.path for location in locations])
    return Page(
        [
            FolderItem(location, node, entries.get(entry_id(location)), sizes.get(location.path))
            for location, node in zip(locations, page.items, strict=True)
        ],
        page.next,
    )


def position(access: Access, location: Location, order: Order, limit: int) -> int:
    """Count the rows before this one in its folder. Return 0 if it is not among the first `limit`."""
    names = [node.name for node in _nodes(access, location.parent, order, None, limit)]
    return names.index(location.name) if location.name in names else 0


def neighbours(
    access: Access, location: Location, node: Node, order: Order
) -> tuple[Location | None, Location | None]:
    """Return the files before and after this one."""
    folder, key = location.parent, order.key(node)
    try:
        if access.catalog.tree.size(folder) is None:
            files = [other for other in _listed(access, folder, order) if other.type is NodeType.FILE]
            sides = (
                [other for other in reversed(files) if order.key(other) < key],
                [other for other in files if order.key(other) > key],
            )
        else:
            sides = (
                access.catalog.tree.nodes(folder, order, key, 2, backwards=True, only_files=True),
                access.catalog.tree.nodes(folder, order, key, 2, only_files=True),
            )
    except (Offline, NotFound, Refused):
        return None, None
    # The catalog may still have this very file at an earlier time or size.
    before, after = (
        next((folder.child(other.name) for other in side if other.name != node.name), None) for side in sides
    )
    return before, after


def files_beside(access: Access, location: Location) -> list[Location]:
    """Return the files in this file's folder, by name."""
    nodes = _nodes(access, location.parent, Order.NAME, None, MAX_FILES_BESIDE)
    return [location.parent.child(node.name) for node in nodes if node.type is NodeType.FILE]


def _nodes(access: Access, folder: Location, order: Order, past: Key | None, limit: int) -> list[Node]:
    size = access.catalog.tree.size(folder)
    if size is None or (size <= LIVE_LISTING_LIMIT and access.catalog.progress.source(folder.source).online):
        try:
            ask = partial(_listed, access, folder, order)
            listed = ask() if size is None else outages.call_with_deadline(access.source(folder.source), ask)
            # An empty root is for the scanner to judge: the disk may have been unmounted just now.
            if listed or folder.path or not size:
                return [node for node in listed if not past or order.key(node) > past][:limit]
        except Offline as error:
            outages.report(access, folder.source, error)
            if size is None:
                raise
    return access.catalog.tree.nodes(folder, order, past, limit)


def _listed(access: Access, folder: Location, order: Order) -> list[Node]:
    nodes, secret = access.source(folder.source).list(folder.path), access.catalog.tree.secret_names(folder)
    return sorted((node for node in nodes if node.name not in secret), key=order.key)
