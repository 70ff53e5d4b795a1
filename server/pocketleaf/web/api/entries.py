"""Search, the feed, and single entries."""

from dataclasses import astuple

from starlette.responses import JSONResponse, Response

from pocketleaf.errors import Rebuilding
from pocketleaf.facts import Facts, Position
from pocketleaf.library import feed, files, search
from pocketleaf.library.status import status
from pocketleaf.memory.recall.candidates import is_recalled
from pocketleaf.memory.recall.weights import WeightLookup
from pocketleaf.model import Kind
from pocketleaf.serialization import to_json
from pocketleaf.web.api import items, review
from pocketleaf.web.pages.search import request_of
from pocketleaf.web.visit import Visit


def search_entries(visit: Visit) -> Response:
    request = request_of(visit)
    found = search.search(
        visit.access, request, visit.cursor, items.checked_limit(visit.whole_number("limit"))
    )
    # The worker has yet to notice the damage, so the status would vouch for an empty answer.
    if not found.index_ready and status(visit.access).idle:
        raise Rebuilding("The search index is being built again. Try again in a moment.")
    return JSONResponse(items.search_page(found, visit.urls, visit.now))


def recent_entries(visit: Visit) -> Response:
    scope = feed.FeedFilter(visit.values("source"), visit.choices("kind", Kind))
    page = feed.recent(visit.access, scope, visit.cursor, items.checked_limit(visit.whole_number("limit")))
    return JSONResponse(items.page((items.item(one, visit.urls, visit.now) for one in page.items), page.next))


def get_entry(visit: Visit) -> Response:
    wanted = visit.request.path_params["id"]
    if "-" in wanted:
        return review.get_change(visit, wanted)
    entry = files.entry(visit.access, wanted)
    item = items.item(entry, visit.urls, visit.now) | {
        "text": entry.full_text,
        "facts": facts_json(entry.facts),
    }
    if is_recalled(entry):
        item["trust"] = WeightLookup(visit.access, [entry]).of(entry).trust
    return JSONResponse(item | review.standing_of(visit, entry.id))


def facts_json(facts: Facts) -> items.Json:
    """Return the facts under the names that the API gives them. The app's own start with an underscore."""
    size, conversation = facts.index_size, facts.conversation
    unless_none = {
        "_at": facts.position and _position_json(facts.position),
        "_loaded": facts.startup_bytes,
        "_reach": size and {"lines": size.lines, "bytes": size.bytes, "stop": size.first_unread_line},
        "_number": facts.decision_number,
        "_related": facts.related,
    }
    unless_empty = {
        "_index": list(map(astuple, facts.index_links)),
        "_imports": facts.imports,
        "_topic": facts.is_topic_file,
        "_secrets": list(map(astuple, facts.secrets)),
        "_photos": facts.photos,
        "_span": facts.span,
        "_sittings": list(map(astuple, conversation.periods)),
        "_wrote": conversation.written_files,
        "_subagent": conversation.subagent,
    }
    present = (
        facts.by_name
        | {name: value for name, value in unless_none.items() if value is not None}
        | {name: value for name, value in unless_empty.items() if value}
    )
    return dict(to_json(present))


def _position_json(position: Position) -> items.Json:
    if position.table:
        return {"table": position.table, "row": position.row}
    known = {"lines": position.lines, "pointer": position.pointer}
    return {name: value for name, value in known.items() if value is not None}
