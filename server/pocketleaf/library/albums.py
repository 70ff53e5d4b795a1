"""These functions give a folder of photos what its grid needs: months, and the files behind each tile."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from math import inf, nextafter

from pocketleaf.catalog import CatalogView
from pocketleaf.catalog.order import FOLDERS_FIRST, Key, Omit, Order
from pocketleaf.catalog.photos import month_of, start_of
from pocketleaf.filetypes.registry import is_picture
from pocketleaf.library import cursors
from pocketleaf.model import LATEST_TIME, Location, Node
from pocketleaf.storage.visibility import is_clutter

# A folder is an album if it has so many pictures, and they are such a share of its first names.
MIN_PICTURES, MIN_SHARE, SAMPLE = 6, 0.8, 60


@dataclass(frozen=True)
class Months:
    """These are the months of a grid, in its order."""

    all: list[date]
    # The month that the page starts at, if it was jumped to.
    first: date | None = None
    # The month in which the page before this one ended.
    continued: date | None = None

    @property
    def before_first(self) -> date | None:
        return dict(zip(self.all[1:], self.all, strict=False)).get(self.first) if self.first else None


def is_album(folder: Location, first_nodes: Sequence[Node]) -> bool:
    pictures = sum(is_picture(folder.child(node.name)) and not node.is_folder for node in first_nodes)
    return pictures >= max(MIN_PICTURES, MIN_SHARE * len(first_nodes))


def arranged(
    catalog: CatalogView, folder: Location, listed: Iterable[Node], order: Order, omit: Omit
) -> list[Node]:
    """Sort a fresh listing and leave out of it, as the catalog does with its own."""
    nodes = [node for node in listed if Omit.CLUTTER not in omit or not is_clutter(node.name)]
    if Omit.COMPANIONS in omit or order.column == Order.TAKEN.column:
        known, names = catalog.photos.of_folder(folder), {node.name for node in nodes}
        nodes = [
            replace(node, taken=taken)
            for node in nodes
            for taken, main in [known.get(node.name, (None, None))]
            if Omit.COMPANIONS not in omit or main not in names
        ]
    return sorted(nodes, key=order.key, reverse=order.backwards)


def months(
    catalog: CatalogView,
    folder: Location,
    order: Order,
    first: date | None,
    cursor: str | None,
    *,
    ignored_too: bool = True,
) -> Months:
    found, past = catalog.photos.months(folder, ignored_too=ignored_too), cursors.decode(cursor)
    continued = month_of(-past[0]) if past and past[0] > FOLDERS_FIRST else None
    return Months(found[::-1] if order.backwards else found, first, continued)


def month_taken(node: Node) -> date | None:
    return None if node.is_folder else month_of(-Order.TAKEN.key(node)[0])


def cursor_at(month: date, order: Order) -> str:
    """Return the cursor from which a grid goes on with this month."""
    if order.backwards:
        key: Key = (nextafter(-start_of(month), inf), "")
    else:
        following = (min(month, month_of(LATEST_TIME)) + timedelta(days=31)).replace(day=1)
        key = (nextafter(-start_of(following), inf), "")
    return cursors.encode(key)


def files_of_tile(
    file: Location, companions: Callable[[Location, list[str]], dict[str, list[str]]]
) -> list[str]:
    """Return the names of the photo that a file is or belongs to and of its companions, if it has any."""
    tiles = ([main, *others] for main, others in companions(file.parent, [file.name]).items())
    return next((names for names in tiles if file.name in names), [])
