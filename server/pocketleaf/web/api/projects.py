"""This route lists the projects."""

from starlette.responses import JSONResponse, Response

from pocketleaf.library import cursors
from pocketleaf.memory.project_summaries import ProjectSummary, summaries
from pocketleaf.web.api import items
from pocketleaf.web.display.times import local
from pocketleaf.web.visit import Visit


def list_projects(visit: Visit) -> Response:
    before, hidden = cursors.decode(visit.cursor), visit.query.get("hidden") == "true"
    found = [
        each
        for each in summaries(visit.access)
        if each.project.hidden == hidden and (not before or each.position < before)
    ]
    page = cursors.page(found, visit.limit, lambda each: each.position)
    return JSONResponse(items.page((_item(visit, each) for each in page.items), page.next))


def _item(visit: Visit, summary: ProjectSummary) -> items.Json:
    project = summary.project
    return {
        "id": project.id,
        "name": project.name,
        "paths": project.paths,
        "remotes": project.remotes,
        "memories": summary.memories,
        "waiting": summary.waiting,
        "changed": local(summary.changed, visit.now).isoformat(),
        "url": visit.urls.project(project),
    }
