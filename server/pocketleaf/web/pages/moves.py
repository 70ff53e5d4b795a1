"""These routes tell where moved files are now, and update the links that another program's move broke."""

from dataclasses import asdict

from starlette.responses import JSONResponse, Response

from pocketleaf.library import files
from pocketleaf.library.status import wait_until_idle
from pocketleaf.library.writing import link_offers
from pocketleaf.web.visit import Visit


def show_offers(visit: Visit) -> Response:
    return visit.render("writing/link_offers.html", link_offers=list(link_offers.offers(visit.access)))


def answer_offer(visit: Visit) -> Response:
    source, answer = visit.location.source, {}
    if visit.form.get("answer") == "update":
        answer = asdict(link_offers.accept(visit.access, source))
        wait_until_idle(visit.access)
    else:
        link_offers.decline(visit.access, source)
    if visit.wants_json:
        return JSONResponse({"links": answer})
    return visit.redirect(visit.urls.within_app(visit.form.get("next", "")))


def locate(visit: Visit) -> Response:
    """Tell a draft on a device where its file is now. `after` is the last move that the draft knows of."""
    location = files.now_at(visit.access, visit.location, visit.whole_number("after") or 0)
    return JSONResponse({"location": str(location), "last_move": files.last_move(visit.access)})
