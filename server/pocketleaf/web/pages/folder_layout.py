"""This module works out how a folder is shown. A file's Previous and Next follow the same."""

from dataclasses import dataclass
from datetime import date

from starlette.responses import Response

from pocketleaf.catalog.order import Omit, Order
from pocketleaf.errors import BadInput
from pocketleaf.web.visit import PublicVisit

# By whether it is a grid. A browser remembers the order of its lists apart from that of its grids.
_SORT_COOKIES = {False: "pocketleaf_sort", True: "pocketleaf_grid_sort"}


@dataclass(frozen=True)
class Layout:
    order: Order
    is_grid: bool
    # Whether the folder is a grid when nothing else is asked for.
    is_album: bool = False
    shows_clutter: bool = False

    @classmethod
    def of(cls, visit: PublicVisit, view: str | None, *, is_album: bool) -> "Layout":
        is_grid = view == "grid" if view else is_album
        remembered = visit.request.cookies.get(_SORT_COOKIES[is_grid], "")
        usual = Order(remembered) if remembered in list(Order) else Order.TAKEN if is_grid else Order.TIME
        return cls(visit.choice("sort", Order) or usual, is_grid, is_album, "clutter" in visit.query)

    @property
    def omitted(self) -> Omit:
        clutter = Omit.NOTHING if self.shows_clutter else Omit.CLUTTER
        return clutter | Omit.COMPANIONS if self.is_grid else clutter

    @property
    def has_months(self) -> bool:
        return self.is_grid and self.order in (Order.TAKEN, Order.FIRST_TAKEN)

    @property
    def folder_options(self) -> dict[str, object]:
        """Return what the folder's address has to say of this layout, which is nothing for the usual one."""
        view = None if self.is_grid == self.is_album else "grid" if self.is_grid else "list"
        return {"view": view, "clutter": 1 if self.shows_clutter else None}

    @property
    def file_options(self) -> dict[str, object]:
        """Return the same for the address of a file in it, where `view` means a view of the file."""
        return {"in": self.folder_options["view"], "clutter": self.folder_options["clutter"]}

    def remember(self, visit: PublicVisit, response: Response) -> None:
        if "sort" in visit.query:
            visit.set_cookie(response, _SORT_COOKIES[self.is_grid], self.order)


def asked_month(visit: PublicVisit) -> date | None:
    try:
        return date.fromisoformat(f"{text}-01") if (text := visit.query.get("month")) else None
    except ValueError:
        raise BadInput("month has to be written like 2026-03.") from None
