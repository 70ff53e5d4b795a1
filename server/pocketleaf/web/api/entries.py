"""These routes give search results, the feed and single entries."""

from starlette.responses import JSONResponse, Response

from pocketleaf.errors import Rebuilding
from pocketleaf.library import feed, files, search
from pocketleaf.library.status import status
from pocketleaf.memory.learning import proposals
from pocketleaf.memory.recall.candidates import is_recalled
from pocketleaf.memory.recall.weights import WeightLookup
from pocketleaf.model import Kind
from pocketleaf.serialization import to_json
from pocketleaf.web.api import items, review
from pocketleaf.web.api.proposals import item as proposal_item
from pocketleaf.web.pages.search import request_of
from pocketleaf.web.visit import Visit


def search_entries(visit: Visit) -> Response:
    found = search.search(visit.access, request_of(visit), visit.cursor, visit.limit)
    # The worker has yet to notice the damage, so the status would vouch for an empty answer.
    if not found.index_ready and status(visit.access).idle:
        raise Rebuilding("The search index is being built again. Try again in a moment.")
    return JSONResponse(items.search_page(found, visit.urls, visit.now))


def recent_entries(visit: Visit) -> Response:
    scope = feed.FeedFilter(visit.values("source"), visit.choices("kind", Kind), project=visit.project)
    page = feed.recent(visit.access, scope, visit.cursor, visit.limit)
    return JSONResponse(items.page((items.item(one, visit.urls, visit.now) for one in page.items), page.next))


def get_entry(visit: Visit) -> Response:
    """Return a proposal, an entry, or one of its changes, whose ids have a hyphen."""
    wanted = visit.params["id"]
    if "-" in wanted:
        return review.get_change(visit, wanted)
    if proposal := proposals.find(visit.access, wanted):
        return JSONResponse(proposal_item(visit, proposal) | {"facts": {}})
    entry = files.entry(visit.access, wanted)
    item = items.item(entry, visit.urls, visit.now)
    facts = entry.facts.by_name | ({"project": entry.project.name} if entry.project else {})
    item |= {"text": entry.full_text, "facts": to_json(facts)}
    if is_recalled(entry):
        item["trust"] = WeightLookup(visit.access, [entry]).of(entry).trust
    return JSONResponse(item | review.review_fields(visit, entry.id))
