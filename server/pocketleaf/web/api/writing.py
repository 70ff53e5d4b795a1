"""Writing and deleting files."""

from contextlib import suppress

from starlette.concurrency import run_in_threadpool
from starlette.responses import JSONResponse, Response

from pocketleaf.errors import BadInput, Conflict, NotFound
from pocketleaf.library import files, writing
from pocketleaf.library.folders import Child
from pocketleaf.library.writing import organising
from pocketleaf.model import Node, NodeType
from pocketleaf.web.api import items
from pocketleaf.web.transport.bodies import chunks_of
from pocketleaf.web.visit import Visit

_STATE_THE_VERSION = (
    "Say what this write replaces: If-Match with the ETag of /raw/, or If-None-Match: * for a new file."
)


async def put_file(visit: Visit) -> Response:
    try:
        return await run_in_threadpool(_put, visit)
    except Conflict as conflict:
        return JSONResponse({"error": str(conflict)}, 412)


def delete_file(visit: Visit) -> Response:
    try:
        trashed = writing.move_to_trash(visit.access, visit.location, replacing=_stated_tag(visit))
    except Conflict as conflict:
        return JSONResponse({"error": str(conflict)}, 412)
    return JSONResponse(
        {"source": trashed.location.source, "path": trashed.location.path, "trash": trashed.id}
    )


def restore_file(visit: Visit) -> Response:
    location = writing.restore(visit.access, visit.request.path_params["id"])
    return JSONResponse({"source": location.source, "path": location.path})


def _put(visit: Visit) -> Response:
    access, location, headers = visit.access, visit.location, visit.request.headers
    access.source_to_write(location.source)
    creating = headers.get("if-none-match", "").strip() == "*"
    if creating == ("if-match" in headers):
        return JSONResponse({"error": _STATE_THE_VERSION}, 428)
    if "content-range" in headers or headers.get("content-encoding", "identity") != "identity":
        raise BadInput("Send the whole file as it is: without Content-Range and Content-Encoding.")
    size = int(headers["content-length"]) if "content-length" in headers else None
    if visit.request.path_params["location"].endswith("/"):
        if size or not creating:
            raise BadInput("A path that ends in a slash makes a folder: send If-None-Match: * and no body.")
        organising.make_folder(access, location)
        folder = Node(location.name, NodeType.FOLDER, modified=visit.now.timestamp())
        return JSONResponse(items.child_item(Child(location, folder), visit.urls, visit.now), 201)
    content = writing.Content(chunks_of(visit.request), size)
    saved = writing.write(access, location, content, replacing=_stated_tag(visit))
    item = items.child_item(Child(location, saved.node), visit.urls, visit.now)
    return JSONResponse(item, 201 if creating else 200, {"ETag": f'"{saved.tag}"'})


def _stated_tag(visit: Visit) -> str | None:
    """Of a list or a star, the one that holds now."""
    if (header := visit.request.headers.get("if-match")) is None:
        return None
    # A proxy that compresses marks the tag as weak.
    tags = [tag.strip().removeprefix("W/").strip('"') for tag in header.split(",")]
    if len(tags) > 1 or tags == ["*"]:
        with suppress(NotFound):
            current = files.version_tag(visit.access.source(visit.location.source).stat(visit.location.path))
            if {current, "*"}.intersection(tags):
                return current
    return tags[0]
