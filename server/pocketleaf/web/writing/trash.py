"""The trash."""

from datetime import UTC, datetime

from starlette.responses import Response

from pocketleaf.library import writing
from pocketleaf.library.status import wait_until_idle
from pocketleaf.library.writing import organising, trash
from pocketleaf.web.visit import Visit


def show_trash(visit: Visit) -> Response:
    items = trash.in_trash(visit.access)
    shown = [(item, datetime.fromtimestamp(item.deleted, UTC)) for item in items[: visit.rows]]
    newest = items[0].deleted if items else 0
    return visit.render("writing/trash.html", shown=shown, total=len(items), newest=newest)


def restore(visit: Visit) -> Response:
    """Where the old name is taken, it comes back with a number."""
    item = trash.find(visit.access, visit.request.path_params["id"])
    free = organising.free_name(visit.access, item.location, folder=item.folder)
    location = writing.restore(visit.access, item.id, free)
    wait_until_idle(visit.access, 0.5)
    return visit.redirect(visit.urls.page(location))


def delete_for_good(visit: Visit) -> Response:
    trash.delete_for_good(visit.access, visit.request.path_params["id"])
    return visit.redirect(visit.urls.to("/trash"))


def empty(visit: Visit) -> Response:
    """Only what the page showed: not what was deleted since."""
    for item in trash.in_trash(visit.access):
        if item.deleted <= (visit.number("until") or 0):
            trash.delete_for_good(visit.access, item.id)
    return visit.redirect(visit.urls.to("/trash"))
