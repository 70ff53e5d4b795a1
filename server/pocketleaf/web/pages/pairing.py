"""A signed-in device shows a QR code that signs another one in."""

from urllib.parse import urlsplit

from starlette.responses import Response

from pocketleaf.library.sign_in import PAIRING_SECONDS
from pocketleaf.settings.server import is_loopback
from pocketleaf.web import guards
from pocketleaf.web.addresses import reachable_origins
from pocketleaf.web.pages.sign_in import device, enter
from pocketleaf.web.visit import Visit


def show_offer(visit: Visit) -> Response:
    return visit.render("account/pair.html", link=None)


def show_code(visit: Visit) -> Response:
    import segno

    origin = _origin_for_a_phone(visit)
    link = origin + visit.urls.to(f"/pair/{visit.library.sign_in.start_pairing(visit.access.account)}")
    response = visit.render(
        "account/pair.html",
        link=link,
        code=segno.make(link).svg_data_uri(light="#fff", border=3, omitsize=True),
        seconds=PAIRING_SECONDS,
        only_here=is_loopback(urlsplit(origin).hostname or ""),
    )
    response.headers["Cache-Control"] = "no-store"
    return response


def show_confirmation(visit: Visit) -> Response:
    """A camera or a chat app may fetch the link for a preview, which must not use it up."""
    return visit.render("account/confirm_pairing.html")


def finish(visit: Visit) -> Response:
    return enter(
        visit, visit.library.sign_in.finish_pairing(visit.request.path_params["secret"], device(visit))
    )


def _origin_for_a_phone(visit: Visit) -> str:
    """A desktop that runs the server says localhost, which on a phone is the phone."""
    origin = guards.browser_origin(visit.request)
    if is_loopback(urlsplit(origin).hostname or "") and not is_loopback(visit.site.settings.host):
        return reachable_origins(visit.site.settings.host, visit.request.scope["server"][1])[0]
    return origin
