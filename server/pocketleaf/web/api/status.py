"""Health, the state of the sources, and scanning on request."""

from starlette.responses import JSONResponse, Response

from pocketleaf.library.status import status
from pocketleaf.web.visit import PublicVisit, Visit


def health(visit: PublicVisit) -> Response:
    return JSONResponse({"ok": True})


def get_status(visit: Visit) -> Response:
    now = status(visit.access)
    sources = [
        {
            "name": source.name,
            "state": "online" if source.online else "offline",
            "files": source.files,
            "error": source.error,
        }
        for source in now.sources
    ]
    answer = {"idle": now.settled, "waiting": now.waiting, "sources": sources}
    if visit.site.settings.semantic:
        answer["semantic"] = {"waiting": now.meaning.waiting, "error": now.meaning.problem}
    return JSONResponse(answer)


def sync(visit: Visit) -> Response:
    visit.access.only(visit.values("source")).scan()
    return get_status(visit)
