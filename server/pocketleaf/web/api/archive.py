"""These routes list the archived conversations, and delete one."""

from starlette.responses import JSONResponse, Response

from pocketleaf.memory import archived_conversations
from pocketleaf.web.api import items
from pocketleaf.web.visit import Visit


def list_archived(visit: Visit) -> Response:
    access = visit.access.only(visit.values("source"))
    page = archived_conversations.latest(access, visit.cursor, visit.limit)
    answer = items.page((items.item(entry, visit.urls, visit.now) for entry in page.items), page.next)
    answer["total"] = access.catalog.archived.count()
    if space := visit.access.archive_manager().overview():
        answer["space"] = {
            "on": space.is_on,
            "full": space.is_full,
            "used": space.used,
            "budget": space.budget,
        }
    return JSONResponse(answer)


def delete_archived(visit: Visit) -> Response:
    return JSONResponse({"deleted": archived_conversations.delete(visit.access, visit.location)})
