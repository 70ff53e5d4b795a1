"""These routes list folders, and write, move, delete and restore files."""

from contextlib import suppress
from dataclasses import asdict

from starlette.concurrency import run_in_threadpool
from starlette.responses import JSONResponse, Response

from pocketleaf.catalog.order import Order
from pocketleaf.errors import BadInput, Conflict, NotFound
from pocketleaf.library import files, folders, writing
from pocketleaf.library.folders import FolderItem
from pocketleaf.library.writing import organising
from pocketleaf.model import Node, NodeType
from pocketleaf.web.api import items
from pocketleaf.web.operations import watched
from pocketleaf.web.streaming import read_upload
from pocketleaf.web.visit import Visit

_CONDITION_NEEDED = (
    "Say what this write replaces: If-Match with the ETag of /raw/, or If-None-Match: * for a new file."
)


def list_folder(visit: Visit) -> Response:
    location = visit.location
    if not files.look_up(visit.access, location).is_folder:
        raise BadInput(f"{location} is not a folder. A file's bytes are at {visit.urls.raw(location)}.")
    order = visit.choice("sort", Order) or Order.NAME
    page = folders.children(visit.access, location, order, visit.cursor, visit.limit)
    children = (items.child_item(child, visit.urls, visit.now) for child in page.items)
    return JSONResponse(items.page(children, page.next) | {"hidden": page.hidden})


async def put_file(visit: Visit) -> Response:
    try:
        return await run_in_threadpool(_put, visit)
    except Conflict as conflict:
        return JSONResponse({"error": str(conflict)}, 412)


@watched
def delete_file(visit: Visit) -> Response:
    try:
        trashed = writing.move_to_trash(visit.access, visit.location, replacing=_if_match_tag(visit))
    except Conflict as conflict:
        return JSONResponse({"error": str(conflict)}, 412)
    return JSONResponse(
        {
            "source": trashed.location.source,
            "path": trashed.location.path,
            "trash": trashed.id,
            "hidden": trashed.hidden,
        }
    )


def move_file(visit: Visit) -> Response:
    body = visit.json()
    if not all(isinstance(body.get(name), str) and body[name] for name in ("from", "to")):
        raise BadInput('Send {"from": "source/path", "to": "source/path"}, where "to" is the whole new path.')
    origin, target = (visit.access.readable.locate(body[name]) for name in ("from", "to"))
    if target.path and target != organising.named(target.parent, target.name):
        raise BadInput("A name can't begin or end with a space.")
    moved = organising.move(visit.access, origin, target)
    place = moved.location
    return JSONResponse({"source": place.source, "path": place.path, "links": asdict(moved.links)})


@watched
def restore_file(visit: Visit) -> Response:
    location = writing.restore(visit.access, visit.params["id"])
    return JSONResponse({"source": location.source, "path": location.path})


def _put(visit: Visit) -> Response:
    access, location, headers = visit.access, visit.location, visit.request.headers
    access.require_writable(location)
    creating = headers.get("if-none-match", "").strip() == "*"
    if creating == ("if-match" in headers):
        return JSONResponse({"error": _CONDITION_NEEDED}, 428)
    if "content-range" in headers or headers.get("content-encoding", "identity") != "identity":
        raise BadInput("Send the whole file as it is: without Content-Range and Content-Encoding.")
    size = int(headers["content-length"]) if "content-length" in headers else None
    if visit.params["location"].endswith("/"):
        if size or not creating:
            raise BadInput("A path that ends in a slash makes a folder: send If-None-Match: * and no body.")
        organising.make_folder(access, location)
        folder = Node(location.name, NodeType.FOLDER, modified=visit.now.timestamp())
        return JSONResponse(items.child_item(FolderItem(location, folder), visit.urls, visit.now), 201)
    content = writing.Content(read_upload(visit.request), size)
    saved = writing.write(access, location, content, replacing=_if_match_tag(visit))
    item = items.child_item(FolderItem(location, saved.node), visit.urls, visit.now)
    return JSONResponse(item, 201 if creating else 200, {"ETag": f'"{saved.tag}"'})


def _if_match_tag(visit: Visit) -> str | None:
    """Return the ETag in If-Match. Of several, or for `*`, return the file's own if it matches."""
    if (header := visit.request.headers.get("if-match")) is None:
        return None
    # A proxy that compresses marks the tag as weak.
    tags = [tag.strip().removeprefix("W/").strip('"') for tag in header.split(",")]
    if len(tags) > 1 or tags == ["*"]:
        with suppress(NotFound):
            current = _current_tag(visit)
            if {current, "*"}.intersection(tags):
                return current
    return tags[0]


def _current_tag(visit: Visit) -> str:
    source, path = visit.access.source(visit.location.source), visit.location.path
    node = source.stat(path)
    return files.file_tag(source.file(path, node)) if node.type is NodeType.FILE else files.version_tag(node)
