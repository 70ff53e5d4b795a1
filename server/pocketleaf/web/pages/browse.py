"""The Files tab: the sources, and their folders."""

from starlette.responses import Response

from pocketleaf.errors import NotFound, Offline
from pocketleaf.library import files, folders
from pocketleaf.model import Location
from pocketleaf.web.entries import why_missing
from pocketleaf.web.pages.folder_previews import readme, shows_grid
from pocketleaf.web.pages.reader import show_file
from pocketleaf.web.pages.saved_copy import show_saved_copy
from pocketleaf.web.sorting import order_of, remember_order
from pocketleaf.web.visit import MAX_ROWS, Visit


def show_sources(visit: Visit) -> Response:
    return visit.render("files/sources.html")


def show_location(visit: Visit) -> Response:
    location = visit.location
    try:
        node = files.look_up(visit.access, location, patient="wait" in visit.query)
        return _show_folder(visit, location) if node.is_folder else show_file(visit, location, node)
    except NotFound as error:
        raise why_missing(location, error) from None
    except Offline as error:
        return show_saved_copy(visit, location, error)


def _show_folder(visit: Visit, folder: Location) -> Response:
    order, rows = order_of(visit), visit.rows
    # The way up from a file names it, so that the folder opens at its row.
    if came_from := visit.query.get("at"):
        rows += folders.position(visit.access, folder.child(came_from), order, MAX_ROWS)
    page = folders.children(visit.access, folder, order, visit.cursor, rows)
    template = "files/rows.html" if visit.wants_fragment else "files/folder.html"
    grid = shows_grid(visit, page.items)
    about = None if visit.cursor else readme(visit, folder, page.items)
    response = visit.render(
        template, folder=folder, page=page, order=order, came_from=came_from, grid=grid, readme=about
    )
    remember_order(visit, response)
    return response
