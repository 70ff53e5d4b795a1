"""These routes list the sources, report their state, and start a scan."""

from datetime import UTC, datetime

from starlette.responses import JSONResponse, Response

from pocketleaf.library.computers.managing import ComputerOverview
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
    current, computers = status(visit.access), visit.access.computers()
    sources = [
        {
            "name": source.name,
            "state": "online" if source.online else "offline",
            "files": source.files,
            "error": source.error,
        }
        | (_link_state(computers[source.name]) if source.name in computers else {})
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
    if visit.site.settings.ocr:
        answer["ocr"] = {"waiting": current.ocr.waiting, "error": current.ocr.problem}
    return JSONResponse(answer)


def sync(visit: Visit) -> Response:
    visit.access.only(visit.values("source")).scan()
    return get_status(visit)


def _link_state(found: ComputerOverview) -> dict[str, object]:
    heard = found.computer.heard and datetime.fromtimestamp(found.computer.heard, UTC).isoformat(
        "T", "seconds"
    )
    return {"computer": {"linked": bool(found.computer.token), "heard": heard, "waiting": found.waiting}}
