"""These functions list a folder, from its source or from the catalog."""

import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

from pocketleaf.catalog.order import Key, Omit, Order
from pocketleaf.errors import NotFound, Offline, Refused
from pocketleaf.library import albums, cursors, outages
from pocketleaf.library.access import Access
from pocketleaf.model import Entry, Location, Node, NodeType, Page, entry_id
from pocketleaf.storage.source import Listing
from pocketleaf.storage.visibility import is_clutter

__all__ = [
    "FolderItem",
    "Order",
    "children",
    "count_hidden",
    "describe_hidden",
    "files_beside",
    "is_album",
    "names",
    "neighbours",
    "position",
    "subfolders",
]

# Up to this size a folder is listed afresh. A bigger one comes from the catalog, a page at a time.
LIVE_LISTING_LIMIT = 300
MAX_FILES_BESIDE = 10_000
MAX_SUBFOLDERS = 1000


@dataclass(frozen=True)
class FolderItem:
    location: Location
    node: Node
    # What the catalog knows: a file's entry, or how many names a folder holds.
    entry: Entry | None = None
    size: int | None = None
    # In a grid, the names of the other files that its tile stands for.
    companions: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class FolderPage(Page[FolderItem]):
    # How many things in the folder itself are hidden.
    hidden: int = 0
    # How many are clutter, whether that is shown or not.
    clutter: int = 0
    # How many things it shows on all its pages. A tile counts with its companions.
    total: int = 0
    # Why it is shown as it was last scanned, if the source was asked and did not answer.
    problem: str = ""


class _Nodes(Listing):
    """These are some of a folder's nodes, with the count of all."""

    def __init__(self, nodes: list[Node], hidden: int, total: int, clutter: int, problem: str = "") -> None:
        super().__init__(nodes, hidden)
        self.total = total
        self.clutter = clutter
        self.problem = problem


def children(
    access: Access,
    folder: Location,
    order: Order,
    cursor: str | None,
    limit: int,
    *,
    fresh: bool = False,
    omit: Omit = Omit.NOTHING,
) -> FolderPage:
    """Return a page of a folder. With `fresh`, as just after a change, even a large one is listed anew."""
    nodes = _nodes(access, folder, order, cursors.decode(cursor), limit + 1, fresh=fresh, omit=omit)
    page = cursors.page(nodes, limit, order.key)
    locations = [folder.child(node.name) for node in page.items]
    entries = access.catalog.entries.heads([entry_id(location) for location in locations])
    paths = [location.path for location, node in zip(locations, page.items, strict=True) if node.is_folder]
    clutter = access.catalog.tree.clutter(folder.source, paths)
    sizes = {
        path: size - clutter[path] for path, size in access.catalog.tree.sizes(folder.source, paths).items()
    }
    tiles = [node.name for node in page.items] if Omit.COMPANIONS in omit else []
    companions = access.catalog.photos.companions(folder, tiles) if tiles else {}
    return FolderPage(
        [
            FolderItem(
                location,
                node,
                entries.get(entry_id(location)),
                sizes.get(location.path),
                companions.get(node.name, []),
            )
            for location, node in zip(locations, page.items, strict=True)
        ],
        page.next,
        nodes.hidden,
        nodes.clutter,
        nodes.total - (nodes.clutter if Omit.CLUTTER in omit else 0),
        nodes.problem,
    )


def is_album(access: Access, folder: Location) -> bool:
    """Tell whether a folder is nearly all photos and films. The catalog is asked if it can tell."""
    omit, tree = Omit.CLUTTER | Omit.COMPANIONS, access.catalog.tree
    with suppress(NotFound, Offline, Refused):
        if tree.size(folder) is None:
            return albums.is_album(folder, _nodes(access, folder, Order.TIME, None, albums.SAMPLE, omit=omit))
    return albums.is_album(folder, tree.nodes(folder, Order.TIME, None, albums.SAMPLE, omit=omit))


def names(access: Access, folder: Location, order: Order, omit: Omit) -> list[str]:
    """Return all the names that a folder shows, however many."""
    return [node.name for node in _nodes(access, folder, order, None, sys.maxsize, fresh=True, omit=omit)]


def subfolders(access: Access, folder: Location) -> tuple[list[Location], bool]:
    """Return the first folders in a folder by name, and whether there are more."""
    nodes = _nodes(access, folder, Order.NAME, None, MAX_SUBFOLDERS + 1, omit=Omit.CLUTTER)
    found = [folder.child(node.name) for node in nodes if node.is_folder]
    return found[:MAX_SUBFOLDERS], len(found) > MAX_SUBFOLDERS


def count_hidden(access: Access, folder: Location) -> int:
    """Count the hidden things at any depth in a folder, as it is now. A hidden folder counts as one."""

    def list_if_possible(location: Location) -> Listing:
        with suppress(NotFound, Refused):
            return _listed(access, location, Order.NAME, Omit.NOTHING)
        return Listing((), 0)

    hidden, level = 0, [folder]
    with ThreadPoolExecutor(access.source(folder.source).store.concurrency) as pool:
        while level:
            listings = list(zip(level, pool.map(list_if_possible, level), strict=True))
            hidden += sum(listing.hidden for _, listing in listings)
            level = [
                above.child(node.name)
                for above, listing in listings
                for node in listing
                if node.is_folder and not node.link
            ]
    return hidden


def describe_hidden(count: int) -> str:
    return f"{count} hidden {'thing' if count == 1 else 'things'}, such as keys and .git"


def position(
    access: Access, location: Location, order: Order, omit: Omit, cursor: str | None, limit: int
) -> int | None:
    """Count the rows from the cursor to this one, or return None if it is not among the first `limit`."""
    nodes = _nodes(access, location.parent, order, cursors.decode(cursor), limit, omit=omit)
    return next((at for at, node in enumerate(nodes) if node.name == location.name), None)


def neighbours(
    access: Access, location: Location, node: Node, order: Order, omit: Omit
) -> tuple[Location | None, Location | None]:
    """Return the files before and after this one."""
    folder, known = location.parent, access.catalog.tree.node(location)
    key = order.key(replace(node, taken=known.taken) if known else node)
    try:
        if access.catalog.tree.size(folder) is None:
            files = [other for other in _listed(access, folder, order, omit) if other.type is NodeType.FILE]
            sides = (
                [other for other in reversed(files) if order.follows(key, order.key(other))],
                [other for other in files if order.follows(order.key(other), key)],
            )
        else:
            sides = (
                access.catalog.tree.nodes(folder, order, key, 2, backwards=True, only_files=True, omit=omit),
                access.catalog.tree.nodes(folder, order, key, 2, only_files=True, omit=omit),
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
    nodes = _nodes(access, location.parent, Order.NAME, None, MAX_FILES_BESIDE, omit=Omit.CLUTTER)
    return [location.parent.child(node.name) for node in nodes if node.type is NodeType.FILE]


def _nodes(
    access: Access,
    folder: Location,
    order: Order,
    past: Key | None,
    limit: int,
    *,
    fresh: bool = False,
    omit: Omit = Omit.NOTHING,
) -> _Nodes:
    size, problem = access.catalog.tree.size(folder), ""
    if size is None or (
        (fresh or size <= LIVE_LISTING_LIMIT) and access.catalog.progress.source(folder.source).online
    ):
        try:
            ask = partial(_listed, access, folder, order, omit)
            patient = size is None or size > LIVE_LISTING_LIMIT
            listed = ask() if patient else outages.call_with_deadline(access.source(folder.source), ask)
            # An empty root is for the scanner to judge: the disk may have been unmounted just now.
            if listed.total or folder.path or not size:
                later = [node for node in listed if not past or order.follows(order.key(node), past)]
                return _Nodes(later[:limit], listed.hidden, listed.total, listed.clutter)
        except Offline as error:
            outages.report(access, folder.source, error)
            if size is None:
                raise
            problem = str(error)
    tree = access.catalog.tree
    secrets = len(tree.secret_names(folder))
    return _Nodes(
        tree.nodes(folder, order, past, limit, omit=omit),
        tree.hidden(folder) + secrets,
        (size or 0) - secrets,
        tree.clutter(folder.source, [folder.path]).total(),
        problem,
    )


def _listed(access: Access, folder: Location, order: Order, omit: Omit) -> _Nodes:
    nodes, secret = access.source(folder.source).list(folder.path), access.catalog.tree.secret_names(folder)
    shown = [node for node in nodes if node.name not in secret]
    return _Nodes(
        albums.arranged(access.catalog, folder, shown, order, omit),
        nodes.hidden + len(nodes) - len(shown),
        len(shown),
        sum(is_clutter(node.name) for node in shown),
    )
