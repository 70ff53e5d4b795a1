"""A file's page."""

from functools import partial

from starlette.responses import Response

from pocketleaf import previews
from pocketleaf.library import files, folders, search
from pocketleaf.library.writing import editing
from pocketleaf.model import Location, Node
from pocketleaf.rendering.view import ViewRequest
from pocketleaf.web import entries
from pocketleaf.web.review.cards import panel_of
from pocketleaf.web.sorting import order_of
from pocketleaf.web.visit import Visit


def show_file(visit: Visit, location: Location, node: Node) -> Response:
    file = files.open_file(visit.access, location, node)
    searched = visit.query.get("q")
    viewing = ViewRequest(
        file,
        visit.urls,
        dict(visit.query),
        find=search.finder(searched, visit.now) if searched else None,
        files_named=partial(visit.access.catalog.tree.named, location.source),
        files_in_folder=partial(folders.files_beside, visit.access, location),
    )
    as_entries = entries.view_of(visit, viewing)
    view = as_entries or previews.render(viewing)
    known = files.known(visit.access, location)
    before, after = folders.neighbours(visit.access, location, node, order_of(visit))
    # A conversation is a record of what was said, so its page does not invite an edit.
    is_fixed = "member" in visit.query or "conversation" in view.data
    return visit.render(
        "entries/page.html" if as_entries else "reader/file.html",
        remote_images=view.remote_images,
        location=location,
        node=node,
        view=view,
        known=known,
        linked_from=entries.backlinks(visit, view.data.get("entry") if as_entries else known.entry),
        related=search.related(visit.access, location, visit.query.get("entry", "")),
        editable=not is_fixed and editing.is_editable(visit.access, file),
        panel=panel_of(visit, location),
        before=before,
        after=after,
    )
