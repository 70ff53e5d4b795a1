"""A file's page while its source is away."""

from functools import partial

from markupsafe import Markup
from starlette.responses import Response

from pocketleaf.content.file import File, stream_bytes
from pocketleaf.content.note import MARKDOWN_SUFFIXES, Note
from pocketleaf.errors import Offline
from pocketleaf.library import outages, search
from pocketleaf.model import Entry, Location
from pocketleaf.rendering.prose import Prose
from pocketleaf.rendering.view import ViewRequest
from pocketleaf.web.visit import Visit


def show_saved_copy(visit: Visit, location: Location, error: Offline) -> Response:
    outages.report(visit.access, location.source, error)
    node = visit.access.catalog.tree.node(location)
    if not node or node.is_folder:
        raise error
    copy = outages.saved_copy(visit.access, location, visit.query.get("entry", ""), error)
    searched = visit.query.get("q")
    prose = Prose(
        ViewRequest(
            # Without its source, so that nothing waits for what a note embeds.
            File(location, node, partial(stream_bytes, b"")),
            visit.urls,
            find=search.finder(searched, visit.now) if searched else None,
            files_named=partial(visit.access.catalog.tree.named, location.source),
        )
    )
    return visit.render(
        "reader/saved_copy.html",
        status_code=200 if copy.entries or copy.slow else 503,
        location=location,
        node=node,
        copy=copy,
        texts=[(entry, _html(prose, entry)) for entry in copy.entries],
        error=error,
    )


def _html(prose: Prose, entry: Entry) -> Markup:
    if entry.location.suffix in MARKDOWN_SUFFIXES:
        return prose.markdown(Note.parse(entry.text).body)
    return prose.plain(entry.text)
