"""This page shows a file, or its saved copy while its source is offline."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

from markupsafe import Markup
from starlette.responses import Response

from pocketleaf import previews
from pocketleaf.content.file import File, stream_bytes
from pocketleaf.content.note import MARKDOWN_SUFFIXES, Note
from pocketleaf.errors import NotFound, Offline
from pocketleaf.library import albums, files, folders, notes, outages, search
from pocketleaf.library.writing import editing, link_offers
from pocketleaf.memory.related import linked_from
from pocketleaf.model import Entry, Location, Node
from pocketleaf.previews.encodings import legacy_encoding
from pocketleaf.rendering.prose import Prose
from pocketleaf.rendering.view import ViewRequest
from pocketleaf.storage.failures import Slow
from pocketleaf.web import entries
from pocketleaf.web.entries import conversation
from pocketleaf.web.pages.folder import show_folder
from pocketleaf.web.pages.folder_layout import Layout
from pocketleaf.web.pages.review_cards import panel_of
from pocketleaf.web.visit import Visit


def show_location(visit: Visit) -> Response:
    location = visit.location
    try:
        node = files.look_up(visit.access, location, patient="wait" in visit.query)
        return show_folder(visit, location) if node.is_folder else _show_file(visit, location, node)
    except NotFound as error:
        if moved := _found_elsewhere(visit, location):
            return visit.redirect(visit.urls.page(moved, **visit.query))
        raise _explain_missing(location, error) from None
    except Offline as error:
        return _show_saved_copy(visit, location, error)


def _show_file(visit: Visit, location: Location, node: Node) -> Response:
    file = files.open_file(visit.access, location, node)
    request = _view_request(visit, visit.access.with_recognised_words(file))
    as_entries = entries.view_of(visit, request)
    view = as_entries or previews.render(request)
    known = files.known(visit.access, location)
    entry = view.data.get("entry") if as_entries else known.entry
    tile = albums.files_of_tile(location, visit.access.catalog.photos.companions)
    layout = Layout.of(visit, visit.query.get("in"), is_album=folders.is_album(visit.access, location.parent))
    # From a photo's RAW file or clip, a grid goes on to the next photo.
    main = location.parent.child(tile[0]) if tile and layout.is_grid else location
    at = node if main == location else visit.access.catalog.tree.node(main) or node
    before, after = folders.neighbours(visit.access, main, at, layout.order, layout.omitted)
    # A conversation is a record of what was said, so its page does not invite an edit.
    is_conversation = "conversation" in view.data
    if as_entries and not is_conversation:
        view = replace(view, encoding=legacy_encoding(request.file))
    is_fixed = "member" in visit.query or is_conversation
    return visit.render(
        "conversation/page.html"
        if is_conversation
        else "entries/page.html"
        if as_entries
        else "reader/file.html",
        remote_images=view.remote_images,
        location=location,
        node=node,
        view=view,
        known=known,
        linked_from=linked_from(visit.access, entry) if entry else [],
        related=search.related(visit.access, location, visit.query.get("entry", "")),
        editable=not is_fixed and editing.is_editable(visit.access, file),
        panel=panel_of(visit, location),
        link_offers=list(link_offers.offers(visit.access, location)),
        before=before,
        after=after,
        layout=layout,
        tile=tile,
        conflict_copies=visit.access.catalog.tree.conflict_copies(location),
    )


def _found_elsewhere(visit: Visit, location: Location) -> Location | None:
    """Return where a missing file is: under its name in another Unicode form, or where it was moved."""
    for find in (files.spelled_as_stored, files.now_at):
        with suppress(NotFound, Offline):
            if (found := find(visit.access, location)) != location and files.look_up(visit.access, found):
                return found
    return None


def _explain_missing(location: Location, error: NotFound) -> NotFound:
    if location.suffix != ".jsonl":
        return error
    return NotFound(
        f"{location.name} is gone. If it was a conversation, it was deleted before its agent's clean-up was "
        "due, or the archive was off or full."
    )


def _view_request(visit: Visit, file: File) -> ViewRequest:
    searched = visit.query.get("q")
    request = ViewRequest(
        file,
        visit.urls,
        dict(visit.query),
        find=search.finder(searched, visit.now) if searched else None,
        files_in_folder=partial(folders.files_beside, visit.access, file.location),
    )
    return notes.in_context(visit.access, request)


def _show_saved_copy(visit: Visit, location: Location, error: Offline) -> Response:
    outages.report(visit.access, location.source, error)
    node = visit.access.catalog.tree.node(location)
    if not node or node.is_folder:
        raise error
    if view := conversation.saved_view(visit, location):
        return visit.render(
            "conversation/saved.html", location=location, view=view, error=error, slow=isinstance(error, Slow)
        )
    copy = outages.saved_copy(visit.access, location, visit.query.get("entry", ""), error)
    # The file is cut off from its source, so that nothing waits for what a note embeds.
    prose = Prose(_view_request(visit, File(location, node, partial(stream_bytes, b""))))
    return visit.render(
        "reader/saved_copy.html",
        status_code=200 if copy.entries or copy.slow else 503,
        location=location,
        node=node,
        copy=copy,
        texts=[(entry, _saved_html(prose, entry)) for entry in copy.entries],
        error=error,
    )


def _saved_html(prose: Prose, entry: Entry) -> Markup:
    if entry.location.suffix in MARKDOWN_SUFFIXES:
        return prose.markdown(Note.parse(entry.text).body)
    return prose.plain(entry.text)
