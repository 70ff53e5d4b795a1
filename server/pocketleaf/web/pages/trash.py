"""This page lists the trash, and restores or deletes what is in it."""

from starlette.responses import Response

from pocketleaf.library import writing
from pocketleaf.library.status import wait_until_idle
from pocketleaf.library.writing import organising, trash
from pocketleaf.web.visit import Visit


def show_trash(visit: Visit) -> Response:
    items = trash.in_trash(visit.access)
    newest = items[0].deleted if items else 0
    return visit.render(
        "writing/trash.html",
        shown=items[: visit.rows],
        total=len(items),
        newest=newest,
        hidden=sum(item.hidden for item in items),
    )


def restore(visit: Visit) -> Response:
    """Restore an item. If its old name is taken, it comes back with a number."""
    item = trash.find(visit.access, visit.params["id"])
    free = organising.free_name(visit.access, item.location, folder=item.folder)
    location = writing.restore(visit.access, item.id, free)
    wait_until_idle(visit.access, 0.5)
    return visit.redirect(visit.urls.page(location))


def delete_for_good(visit: Visit) -> Response:
    trash.delete_for_good(visit.access, visit.params["id"])
    return visit.redirect(visit.urls.to("/trash"))


def empty(visit: Visit) -> Response:
    """Delete what the page showed for good, but not what was deleted since."""
    until = visit.number("until") or 0
    for item in trash.in_trash(visit.access):
        if item.deleted <= until:
            trash.delete_for_good(visit.access, item.id)
    return visit.redirect(visit.urls.to("/trash"))
