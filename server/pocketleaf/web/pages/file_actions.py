"""These routes rename, move, copy and pin. The page's script sends one request for each file."""

from dataclasses import asdict

from starlette.responses import JSONResponse, Response

from pocketleaf.errors import Refused
from pocketleaf.library import destinations, files
from pocketleaf.library.status import wait_until_idle
from pocketleaf.library.writing import organising
from pocketleaf.library.writing.organising import Transfer
from pocketleaf.model import Location, Node, NodeType
from pocketleaf.state.personal import Pin
from pocketleaf.web.operations import watched
from pocketleaf.web.visit import Visit


def show_actions(visit: Visit) -> Response:
    """Show the menu of one file or folder."""
    try:
        node = files.look_up(visit.access, visit.location)
    except Refused:
        node = Node(visit.location.name, NodeType.OTHER)  # A link that is not followed can still be removed.
    return visit.render("writing/actions.html", location=visit.location, node=node)


def make_folder(visit: Visit) -> Response:
    location = organising.named(visit.location, visit.form.get("name", ""))
    organising.make_folder(visit.access, location)
    return _report(visit, Transfer(location))


@watched
def rename(visit: Visit) -> Response:
    """Rename a file or a folder. With `exact`, as for Undo, no ending is added."""
    name = visit.form.get("name", "")
    if visit.form.get("exact") == "true":
        target = organising.named(visit.location.parent, name)
    else:
        target = organising.renamed(visit.access, visit.location, name)
    return _report(visit, organising.move(visit.access, visit.location, target))


@watched
def move(visit: Visit) -> Response:
    return _report(visit, organising.move(visit.access, visit.location, _destination(visit)))


@watched
def copy(visit: Visit) -> Response:
    return _report(visit, organising.copy(visit.access, visit.location, _destination(visit)))


def free_name(visit: Visit) -> Response:
    free = organising.free_name(visit.access, visit.location, folder="folder" in visit.query)
    return JSONResponse({"location": str(free)})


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
    """Return where the form's folder `to` gets the thing, under its own name or under `name`."""
    folder = visit.access.readable.locate(visit.form.get("to", ""))
    if "remember" in visit.form:
        destinations.note_use(visit.access, folder)
    return folder.child(visit.form.get("name") or visit.location.name)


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
