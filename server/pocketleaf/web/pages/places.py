"""These fragments lead to places: the side bar's tree, the folder picker, and the matches of Go to."""

from contextlib import suppress

from starlette.responses import Response

from pocketleaf.errors import BadInput, NotFound, Offline
from pocketleaf.library import destinations, folders, search
from pocketleaf.library.access import Access
from pocketleaf.memory.review import queue
from pocketleaf.model import Location
from pocketleaf.web.visit import Visit

MAX_PICKER_MATCHES = 30
MAX_MATCHES = 6
MAX_PROJECTS = 8


def show_branch(visit: Visit) -> Response:
    """Show the folders in a folder, or without one the pins and projects that stand below the tree."""
    if not visit.params["location"]:
        waiting = queue.count_by_project(visit.access)
        projects = sorted(visit.access.projects.listed(), key=lambda each: not waiting[each])[:MAX_PROJECTS]
        return visit.render("files/shortcuts.html", projects=projects, waiting=waiting)
    inside, more = folders.subfolders(visit.access, visit.location)
    return visit.render("files/branch.html", folder=visit.location, inside=inside, more=more)


def show_picker(visit: Visit) -> Response:
    """Show the folders that match `q`, or with `start` the recent and pinned ones, or else one folder."""
    access, among = visit.access, visit.access.open_to_new_files
    named = visit.params["location"].partition("/")[0] in among
    folder = visit.location if named and visit.location in among else None
    query, is_start = visit.query.get("q", "").strip(), "start" in visit.query or not folder
    inside, more = _subfolders(access, folder) if folder and not query else ([], False)
    if query:
        groups = {"Matches": destinations.matching(access, query, among, MAX_PICKER_MATCHES)}
    elif is_start:
        above = [folder.parent, *_subfolders(access, folder.parent)[0]] if folder and folder.path else []
        # A program's folders, such as `.obsidian`, would come first. Browsing and the field still find them.
        inside, above = ([each for each in some if each.name[:1] != "."] for some in (inside, above))
        groups = {
            "Recent": destinations.recent(access, among),
            "Pinned": [pin.location for pin in access.pins.all() if pin.folder],
            "Here": [folder, *inside] if folder else [],
            "Nearby": [each for each in above if each != folder and each.path][:MAX_PICKER_MATCHES],
            "Sources": [root for root in map(Location, among) if root != folder],
        }
    else:
        groups = {"": inside}
    offered = {name: [each for each in places if each in among] for name, places in groups.items()}
    return visit.render(
        "writing/folder_picker.html",
        folder=folder,
        groups={name: places for name, places in offered.items() if places},
        query=query,
        is_browsing=not (query or is_start),
        more=more,
    )


def show_matches(visit: Visit) -> Response:
    """Show the folders, projects and files that `q` names, or without it the pinned and recent places."""
    access, query = visit.access, visit.query.get("q", "").strip()
    words, found = destinations.fold(query).split(), _search(visit, query) if query else None
    return visit.render(
        "shell/go_to.html",
        query=query,
        matches=lambda name: destinations.holds_all(name, words),
        folders=destinations.matching(access, query, access.readable, MAX_MATCHES)
        if query
        else destinations.recent(access, access.readable),
        projects=[each for each in access.projects.listed() if destinations.holds_all(each.name, words)][
            :MAX_MATCHES
        ]
        if query
        else [],
        entries=[hit.entry for hit in found.results.hits] if found else [],
        is_indexing=found and not (found.complete or found.results.hits),
    )


def _subfolders(access: Access, folder: Location) -> tuple[list[Location], bool]:
    # A missing folder is made when something is put there, and the other places are offered during an outage.
    with suppress(NotFound, Offline):
        return folders.subfolders(access, folder)
    return [], False


def _search(visit: Visit, query: str) -> search.SearchPage | None:
    with suppress(BadInput):  # A filter that is half typed finds nothing yet.
        return search.search(visit.access, search.SearchRequest(query, visit.now), None, MAX_MATCHES)
    return None
