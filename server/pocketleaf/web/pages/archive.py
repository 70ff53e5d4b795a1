"""This page lists the conversations that only the archive still has, and deletes them."""

from datetime import date, datetime, time

from starlette.responses import Response

from pocketleaf.errors import BadInput
from pocketleaf.memory import archived_conversations
from pocketleaf.web.visit import Visit


def show_archive(visit: Visit) -> Response:
    access = visit.access
    page = archived_conversations.latest(access, visit.cursor, visit.rows)
    if visit.wants_fragment and visit.cursor:
        return visit.render("archive/rows.html", page=page)
    return visit.render(
        "archive/screen.html",
        page=page,
        total=access.catalog.archived.count(),
        overview=access.archive_manager().overview(),
        deleted=visit.whole_number("deleted"),
    )


def delete(visit: Visit) -> Response:
    archived_conversations.delete(visit.access, visit.location)
    return visit.redirect(visit.urls.to("/archive", deleted=1))


def delete_older(visit: Visit) -> Response:
    try:
        moment = datetime.combine(date.fromisoformat(visit.form.get("before", "")), time(), visit.now.tzinfo)
    except ValueError:
        raise BadInput("before has to be a date, such as 2026-01-31.") from None
    before = visit.access.catalog.archived.count()
    archived_conversations.delete_before(visit.access, moment.timestamp())
    return visit.redirect(visit.urls.to("/archive", deleted=before - visit.access.catalog.archived.count()))


def delete_orphan(visit: Visit) -> Response:
    visit.access.archive_manager().delete_orphan(visit.query.get("source", ""))
    return visit.redirect(visit.urls.to("/archive"))
