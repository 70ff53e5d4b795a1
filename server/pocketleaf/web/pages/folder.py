"""These pages are the Files tab: the sources, and a folder with its README."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import partial

from markupsafe import Markup
from starlette.responses import JSONResponse, Response

from pocketleaf.content.note import Note
from pocketleaf.errors import NotFound, Offline, Refused
from pocketleaf.library import albums, files, folders, muting, notes, outages
from pocketleaf.library.folders import FolderItem
from pocketleaf.model import Location
from pocketleaf.rendering.prose import Prose
from pocketleaf.rendering.view import ViewRequest
from pocketleaf.web.pages.folder_layout import Layout, asked_month
from pocketleaf.web.visit import MAX_ROWS, Visit

README_NAMES = ("readme.md", "readme.markdown", "readme.txt", "readme")
README_LENGTH = 8000
NEAR_THE_TOP = 300


@dataclass(frozen=True)
class Readme:
    location: Location
    html: Markup


def show_sources(visit: Visit) -> Response:
    return visit.render("files/sources.html")


def show_folder(visit: Visit, folder: Location) -> Response:
    access, rows = visit.access, visit.rows
    layout = Layout.of(visit, visit.query.get("view"), is_album=folders.is_album(access, folder))
    month = asked_month(visit) if layout.has_months else None
    # The way up from a file names it, so that the folder opens at its row.
    if came_from := visit.query.get("at"):
        came_from, month, before = _place_of(visit, folder.child(came_from), layout)
        rows += before
    cursor = visit.cursor or (albums.cursor_at(month, layout.order) if month else None)
    # A script asks so after a change, which the catalog may not have yet.
    fresh = "pocketleaf-fresh" in visit.request.headers
    page = folders.children(access, folder, layout.order, cursor, rows, fresh=fresh, omit=layout.omitted)
    response = visit.render(
        "files/rows.html" if visit.wants_fragment else "files/folder.html",
        folder=folder,
        page=page,
        layout=layout,
        order=layout.order,
        grid=layout.is_grid,
        months=layout.has_months and albums.months(access.catalog, folder, layout.order, month, visit.cursor),
        came_from=came_from,
        readme=None if cursor else _readme(visit, folder, page.items),
        is_muted=folder in muting.muted(access),
        project=next((each for each in access.projects.all() if folder in each.repositories), None),
    )
    layout.remember(visit, response)
    return response


def show_selection(visit: Visit) -> Response:
    """Give a script all the names in a folder, and a browser the folder with its check boxes."""
    if visit.wants_json:
        layout = Layout.of(visit, "list", is_album=False)
        return JSONResponse(
            {"names": folders.names(visit.access, visit.location, layout.order, layout.omitted)}
        )
    return visit.redirect(visit.urls.folder(visit.location, select=1))


def _place_of(visit: Visit, file: Location, layout: Layout) -> tuple[str, date | None, int]:
    """Return the name of a file's row, the month to start at if it is far down, and the rows before it."""
    access = visit.access
    if layout.is_grid and (names := albums.files_of_tile(file, access.catalog.photos.companions)):
        file = file.parent.child(names[0])
    position = partial(folders.position, access, file, layout.order, layout.omitted)
    before = position(None, NEAR_THE_TOP if layout.has_months else MAX_ROWS)
    node = access.catalog.tree.node(file) if before is None and layout.has_months else None
    if month := node and albums.month_taken(node):
        return file.name, month, position(albums.cursor_at(month, layout.order), MAX_ROWS) or 0
    return file.name, None, before or 0


def _readme(visit: Visit, folder: Location, children: Sequence[FolderItem]) -> Readme | None:
    """Render the beginning of a folder's README. A failure never keeps the folder from showing."""
    if not visit.access.catalog.progress.source(folder.source).online:
        return None
    source = visit.access.source(folder.source)
    named = partial(visit.access.catalog.tree.named, folder.source)
    listed = {child.node.name.lower(): child.location for child in children}
    for name in README_NAMES:
        found = listed.get(name) or next((other for other in named(name) if other.parent == folder), None)
        with suppress(NotFound, Offline, Refused):
            file = found and outages.call_with_deadline(source, partial(files.open_file, visit.access, found))
            if found and file and (text := file.text):
                prose = Prose(notes.in_context(visit.access, ViewRequest(file, visit.urls)))
                if found.suffix in ("", ".txt"):
                    return Readme(found, prose.plain(text[:README_LENGTH]))
                return Readme(found, prose.markdown(Note.parse(text).body[:README_LENGTH]))
    return None
