"""Search, the feed, and single entries."""

from starlette.responses import JSONResponse, Response

from pocketleaf.errors import Rebuilding
from pocketleaf.library import feed, files, search
from pocketleaf.library.recall.gathering import is_recalled
from pocketleaf.library.recall.merit import Merits
from pocketleaf.model import Kind
from pocketleaf.web.api import items, review
from pocketleaf.web.pages.search import request_of
from pocketleaf.web.visit import Visit


def search_entries(visit: Visit) -> Response:
    request = request_of(visit)
    found = search.search(
        visit.access, request, visit.cursor, items.checked_limit(visit.whole_number("limit"))
    )
    # The worker has yet to notice the damage, so the status would vouch for an empty answer.
    if not found.index_ready and visit.status.idle:
        raise Rebuilding("The search index is being built again. Try again in a moment.")
    return JSONResponse(items.search_page(found, visit.urls, visit.now))


def recent_entries(visit: Visit) -> Response:
    scope = feed.Scope(visit.values("source"), visit.choices("kind", Kind))
    page = feed.recent(visit.access, scope, visit.cursor, items.checked_limit(visit.whole_number("limit")))
    return JSONResponse(items.page((items.item(one, visit.urls, visit.now) for one in page.items), page.next))


def get_entry(visit: Visit) -> Response:
    wanted = visit.request.path_params["id"]
    if "-" in wanted:
        return review.get_change(visit, wanted)
    entry = files.entry(visit.access, wanted)
    item = items.item(entry, visit.urls, visit.now) | {"text": entry.text, "facts": entry.facts}
    if is_recalled(entry):
        item["trust"] = Merits(visit.access, [entry]).of(entry).trust
    return JSONResponse(item | review.standing_of(visit, entry.id))
