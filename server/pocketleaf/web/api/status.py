"""Health, the state of the sources, and scanning on request."""

from starlette.responses import JSONResponse, Response

from pocketleaf.library.status import scan_now
from pocketleaf.web.visit import Visit


def health(visit: Visit) -> Response:
    return JSONResponse({"ok": True})


def get_status(visit: Visit) -> Response:
    status = visit.status
    sources = [
        {
            "name": source.name,
            "state": "online" if source.online else "offline",
            "files": source.files,
            "error": source.error,
        }
        for source in status.sources
    ]
    answer = {"idle": status.settled, "waiting": status.waiting, "sources": sources}
    if visit.library.settings.semantic:
        answer["semantic"] = {"waiting": status.meaning.waiting, "error": status.meaning.problem}
    return JSONResponse(answer)


def sync(visit: Visit) -> Response:
    scan_now(visit.access, visit.values("source"))
    return get_status(visit)
