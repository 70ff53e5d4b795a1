"""These routes tell where moved files are now, and update the links that another program's move broke."""

from contextlib import suppress
from dataclasses import asdict, astuple

from starlette.responses import JSONResponse, Response

from pocketleaf.errors import BadInput
from pocketleaf.library import files
from pocketleaf.library.status import wait_until_idle
from pocketleaf.library.writing import link_offers, links
from pocketleaf.library.writing.links import Reverts
from pocketleaf.serialization import dumps, loads
from pocketleaf.web.visit import Visit

# An undo takes some 200 bytes for each note.
MAX_BODY = 4 * 1024 * 1024


def show_offers(visit: Visit) -> Response:
    return visit.render("writing/link_offers.html", link_offers=list(link_offers.offers(visit.access)))


def answer_offer(visit: Visit) -> Response:
    """Update the links or leave them. The page keeps an update's `undo`, and sends it to take that back."""
    access, source = visit.access, visit.location.source
    answer: dict[str, object] = {}
    if "undo" in visit.form:
        answer = {"left": links.revert(access, source, _parse_reverts(visit.form["undo"]))}
    elif visit.form.get("answer") == "update":
        count, reverts = link_offers.accept(access, source)
        answer = {"links": asdict(count), "undo": dumps(reverts) if reverts.rewritten else None}
    else:
        link_offers.decline(access, source)
    if answer:
        wait_until_idle(access)
    if visit.wants_json:
        return JSONResponse(answer)
    return visit.redirect(visit.urls.within_app(visit.form.get("next", "")))


def locate(visit: Visit) -> Response:
    """Tell a draft on a device where its file is now. `after` is the last move that the draft knows of."""
    location = files.now_at(visit.access, visit.location, visit.whole_number("after") or 0)
    return JSONResponse({"location": str(location), "last_move": files.last_move(visit.access)})


def _parse_reverts(text: str) -> Reverts:
    with suppress(AttributeError, KeyError, RecursionError, TypeError, ValueError):
        reverts = loads(Reverts, text)
        edits = (edit for each in reverts.rewritten.values() for edit in each.edits)
        if all(list(map(type, astuple(edit))) == [int, str, str] for edit in edits):
            return reverts
    raise BadInput("`undo` has to be what the update of the links answered.")
