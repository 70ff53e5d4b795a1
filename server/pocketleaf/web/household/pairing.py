"""A signed-in device shows a QR code that signs another one in."""

from starlette.responses import Response

from pocketleaf.library.household.sign_in import PAIRING_SECONDS
from pocketleaf.web import guards
from pocketleaf.web.household.handover import Handover
from pocketleaf.web.household.sign_in import enter
from pocketleaf.web.visit import PublicVisit, Visit


def show_offer(visit: Visit) -> Response:
    return visit.render("account/pair.html", link=None)


def show_code(visit: Visit) -> Response:
    link = Handover.of(visit, f"/pair/{visit.access.own_account().start_pairing()}")
    return visit.render("account/pair.html", link=link, seconds=PAIRING_SECONDS)


def show_confirmation(visit: PublicVisit) -> Response:
    """A camera or a chat app may fetch the link for a preview, which must not use it up."""
    return visit.render("account/confirm_pairing.html")


def finish(visit: PublicVisit) -> Response:
    secret = visit.request.path_params["secret"]
    return enter(visit, visit.site.sign_in.finish_pairing(secret, guards.client_of(visit.request)))
