"""These pages are the Files tab: the sources, and a folder with its README."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from markupsafe import Markup
from starlette.responses import JSONResponse, Response

from pocketleaf.catalog.order import Order
from pocketleaf.content.note import Note
from pocketleaf.errors import NotFound, Offline, Refused
from pocketleaf.filetypes.registry import is_picture
from pocketleaf.library import files, folders, muting, notes, outages
from pocketleaf.library.folders import FolderItem
from pocketleaf.model import Location
from pocketleaf.rendering.prose import Prose
from pocketleaf.rendering.view import ViewRequest
from pocketleaf.web.visit import MAX_ROWS, Visit

_SORT_COOKIE = "pocketleaf_sort"
README_NAMES = ("readme.md", "readme.markdown", "readme.txt", "readme")
README_LENGTH = 8000
GRID_FROM = 6


@dataclass(frozen=True)
class Readme:
    location: Location
    html: Markup


def show_sources(visit: Visit) -> Response:
    return visit.render("files/sources.html")


def show_folder(visit: Visit, folder: Location) -> Response:
    order, rows = order_of(visit), visit.rows
    # The way up from a file names it, so that the folder opens at its row.
    if came_from := visit.query.get("at"):
        rows += folders.position(visit.access, folder.child(came_from), order, MAX_ROWS)
    # A script asks so after a change, which the catalog may not have yet.
    fresh = "pocketleaf-fresh" in visit.request.headers
    page = folders.children(visit.access, folder, order, visit.cursor, rows, fresh=fresh)
    template = "files/rows.html" if visit.wants_fragment else "files/folder.html"
    grid = _shows_grid(visit, page.items)
    about = None if visit.cursor else _readme(visit, folder, page.items)
    response = visit.render(
        template,
        folder=folder,
        page=page,
        order=order,
        came_from=came_from,
        grid=grid,
        readme=about,
        is_muted=folder in muting.muted(visit.access),
        project=next((each for each in visit.access.projects.all() if folder in each.repositories), None),
    )
    if "sort" in visit.query:
        visit.set_cookie(response, _SORT_COOKIE, order)
    return response


def show_selection(visit: Visit) -> Response:
    """Give a script all the names in a folder, and a browser the folder with its check boxes."""
    if visit.wants_json:
        return JSONResponse({"names": folders.names(visit.access, visit.location, order_of(visit))})
    return visit.redirect(visit.urls.folder(visit.location, select=1))


def order_of(visit: Visit) -> Order:
    """Return the order of folders, which a browser remembers. Previous and next follow it too."""
    remembered = visit.request.cookies.get(_SORT_COOKIE, "")
    return visit.choice("sort", Order) or (Order(remembered) if remembered in list(Order) else Order.TIME)


def _shows_grid(visit: Visit, children: Sequence[FolderItem]) -> bool:
    """Tell whether a grid was asked for, or else whether the folder is nearly all photos and films."""
    pictures = sum(is_picture(child.location) for child in children)
    mostly = pictures >= max(GRID_FROM, 0.8 * len(children))
    return visit.query.get("view", "grid" if mostly else "list") == "grid"


def _readme(visit: Visit, folder: Location, children: Sequence[FolderItem]) -> Readme | None:
    """Render the beginning of a folder's README. A failure never keeps the folder from showing."""
    if not visit.access.catalog.progress.source(folder.source).online:
        return None
    source = visit.access.source(folder.source)
    named = partial(visit.access.catalog.tree.named, folder.source)
    listed = {child.node.name.lower(): child.location for child in children}
    for name in README_NAMES:
        found = listed.get(name) or next((other for other in named(name) if other.parent == folder), None)
        with suppress(NotFound, Offline, Refused):
            file = found and outages.call_with_deadline(source, partial(files.open_file, visit.access, found))
            if found and file and (text := file.text):
                prose = Prose(notes.in_context(visit.access, ViewRequest(file, visit.urls)))
                if found.suffix in ("", ".txt"):
                    return Readme(found, prose.plain(text[:README_LENGTH]))
                return Readme(found, prose.markdown(Note.parse(text).body[:README_LENGTH]))
    return None
