"""The Sources screen: how each source stands, and what the owner can do about it."""

from starlette.responses import Response

from pocketleaf.storage.source import Source
from pocketleaf.web.visit import Visit


def show_sources(visit: Visit) -> Response:
    access = visit.access
    overview = access.source_manager().overview(access.catalog.progress.sources())
    template = "sources/cards.html" if visit.wants_fragment else "sources/screen.html"
    return visit.render(template, sources=[(each, access.is_scanning(each.state)) for each in overview])


def scan(visit: Visit) -> Response:
    name = visit.form.get("name")
    visit.access.only([name] if name else ()).scan()
    return _back(visit)


def accept_key(visit: Visit) -> Response:
    visit.access.source_manager().accept_key(_named(visit), visit.form.get("fingerprint", ""))
    return _back(visit)


def remove(visit: Visit) -> Response:
    visit.access.source_manager().remove(_named(visit))
    return _back(visit)


def identify(visit: Visit) -> Response:
    """Record whether a source at a new address is the one that had its name."""
    visit.access.source_manager().settle_identity(_named(visit).name, same=visit.form.get("same") == "yes")
    return _back(visit)


def _named(visit: Visit) -> Source:
    return visit.access.source(visit.form.get("name", ""))


def _back(visit: Visit) -> Response:
    return show_sources(visit) if visit.wants_fragment else visit.redirect(visit.urls.to("/sources"))
