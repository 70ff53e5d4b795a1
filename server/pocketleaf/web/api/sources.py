"""These routes list the sources, report their state, and start a scan."""

from starlette.responses import JSONResponse, Response

from pocketleaf.library.folders import FolderItem
from pocketleaf.library.status import status
from pocketleaf.model import Location, Node, NodeType
from pocketleaf.web.api import items
from pocketleaf.web.visit import Visit


def list_sources(visit: Visit) -> Response:
    roots = (
        FolderItem(Location(source.name), Node(source.name, NodeType.FOLDER, modified=source.scanned or 0))
        for source in visit.access.catalog.progress.sources()
    )
    return JSONResponse(items.page(items.child_item(root, visit.urls, visit.now) for root in roots))


def get_status(visit: Visit) -> Response:
    current = status(visit.access)
    sources = [
        {
            "name": source.name,
            "state": "online" if source.online else "offline",
            "files": source.files,
            "error": source.error,
        }
        for source in current.sources
    ]
    answer: dict[str, object] = {
        "idle": current.settled,
        "waiting": current.waiting,
        "error": current.problem,
        "sources": sources,
    }
    if visit.site.settings.semantic:
        answer["semantic"] = {"waiting": current.meaning.waiting, "error": current.meaning.problem}
    return JSONResponse(answer)


def sync(visit: Visit) -> Response:
    visit.access.only(visit.values("source")).scan()
    return get_status(visit)
