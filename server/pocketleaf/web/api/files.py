"""Folders."""

from starlette.responses import JSONResponse, Response

from pocketleaf.catalog.order import Order
from pocketleaf.errors import BadInput
from pocketleaf.library import files, folders
from pocketleaf.library.folders import Child
from pocketleaf.model import Location, Node, NodeType
from pocketleaf.web.api import items
from pocketleaf.web.visit import Visit


def list_sources(visit: Visit) -> Response:
    roots = (
        Child(Location(source.name), Node(source.name, NodeType.FOLDER, modified=source.scanned or 0))
        for source in visit.access.catalog.progress.sources()
    )
    return JSONResponse(items.page((items.child_item(root, visit.urls, visit.now) for root in roots), None))


def list_folder(visit: Visit) -> Response:
    location = visit.location
    if not files.look_up(visit.access, location).is_folder:
        raise BadInput(f"{location} is not a folder. A file's bytes are at {visit.urls.raw(location)}.")
    order, *_ = visit.choices("sort", Order) or [Order.NAME]
    limit = items.checked_limit(visit.whole_number("limit"))
    page = folders.children(visit.access, location, order, visit.cursor, limit)
    children = (items.child_item(child, visit.urls, visit.now) for child in page.items)
    return JSONResponse(items.page(children, page.next))
