"""The Sources screen: how each source stands, and what the owner can do about it."""

from starlette.responses import Response

from pocketleaf.library import sources, status
from pocketleaf.web.visit import Visit


def show_sources(visit: Visit) -> Response:
    template = "sources/cards.html" if visit.wants_fragment else "sources/screen.html"
    return visit.render(template, sources=sources.overview(visit.access))


def scan(visit: Visit) -> Response:
    name = visit.form.get("name")
    status.scan_now(visit.access, [name] if name else ())
    return _back(visit)


def accept_key(visit: Visit) -> Response:
    sources.accept_key(visit.access, visit.form.get("name", ""), visit.form.get("fingerprint", ""))
    return _back(visit)


def remove(visit: Visit) -> Response:
    sources.remove(visit.access, visit.form.get("name", ""))
    return _back(visit)


def _back(visit: Visit) -> Response:
    return show_sources(visit) if visit.wants_fragment else visit.redirect(visit.urls.to("/sources"))
