"""These routes rename, move, copy and pin. The page's script sends one request for each file."""

from dataclasses import asdict

from starlette.responses import JSONResponse, Response

from pocketleaf.catalog.order import Order
from pocketleaf.errors import NotFound, Refused
from pocketleaf.library import files, folders
from pocketleaf.library.status import wait_until_idle
from pocketleaf.library.writing import organising
from pocketleaf.library.writing.organising import Transfer
from pocketleaf.model import Location, Node, NodeType
from pocketleaf.state.personal import Pin
from pocketleaf.web.pages.folder import order_of
from pocketleaf.web.visit import Visit

ROWS_TO_SELECT = 500
MAX_FOLDERS = 500


def show_actions(visit: Visit) -> Response:
    """Show the menu of one file or folder."""
    try:
        node = files.look_up(visit.access, visit.location)
    except Refused:
        node = Node(visit.location.name, NodeType.OTHER)  # A link that is not followed can still be removed.
    return visit.render("writing/actions.html", location=visit.location, node=node)


def show_selection(visit: Visit) -> Response:
    folder = visit.location
    page = folders.children(visit.access, folder, order_of(visit), visit.cursor, ROWS_TO_SELECT)
    template = "writing/select_rows.html" if visit.wants_fragment else "writing/select.html"
    return visit.render(template, folder=folder, page=page)


def show_places(visit: Visit) -> Response:
    """Show one level of the folder picker. Above the sources' roots are the sources."""
    access = visit.access
    if visit.params["location"].partition("/")[0] not in access.open_to_new_files:
        return visit.render(
            "writing/folder_picker.html", folder=None, inside=list(map(Location, access.open_to_new_files))
        )
    folder = visit.location
    try:
        listed = folders.children(access, folder, Order.NAME, None, MAX_FOLDERS).items
    except NotFound:
        listed = []  # It is made when something is put there.
    inside = [child.location for child in listed if child.node.is_folder]
    return visit.render("writing/folder_picker.html", folder=folder, inside=inside)


def make_folder(visit: Visit) -> Response:
    location = organising.named(visit.location, visit.form.get("name", ""))
    organising.make_folder(visit.access, location)
    return _report(visit, Transfer(location))


def rename(visit: Visit) -> Response:
    """Rename a file or a folder. With `exact`, as for Undo, no ending is added."""
    name = visit.form.get("name", "")
    if visit.form.get("exact") == "true":
        target = organising.named(visit.location.parent, name)
    else:
        target = organising.renamed(visit.access, visit.location, name)
    return _report(visit, organising.move(visit.access, visit.location, target))


def move(visit: Visit) -> Response:
    return _report(visit, organising.move(visit.access, visit.location, _destination(visit)))


def copy(visit: Visit) -> Response:
    return _report(visit, organising.copy(visit.access, visit.location, _destination(visit)))


def free_name(visit: Visit) -> Response:
    return JSONResponse({"location": str(organising.free_name(visit.access, visit.location))})


def wait_for_index(visit: Visit) -> Response:
    """Answer once the catalog has caught up. A script asks this before it shows a list again."""
    return JSONResponse({"idle": wait_until_idle(visit.access)})


def pin(visit: Visit) -> Response:
    access, location = visit.access, visit.location
    if visit.form.get("pinned") == "true":
        access.pins.add(Pin(location, files.look_up(access, location).is_folder))
    else:
        access.pins.remove(location)
    return JSONResponse({})


def _destination(visit: Visit) -> Location:
    return visit.access.readable.locate(visit.form.get("to", "")).child(visit.location.name)


def _report(visit: Visit, transfer: Transfer) -> Response:
    location = transfer.location
    return JSONResponse(
        {
            "location": str(location),
            "url": visit.urls.page(location),
            "left_out": transfer.left_out[:100],
            "joined": transfer.joined,
            "links": asdict(transfer.links),
        }
    )
