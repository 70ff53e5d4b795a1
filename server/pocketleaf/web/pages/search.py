"""The search screen."""

from starlette.responses import Response

from pocketleaf.library import search
from pocketleaf.model import Kind
from pocketleaf.web.visit import Visit


def show_search(visit: Visit) -> Response:
    request = search.Request(
        visit.query.get("q", ""),
        visit.now,
        visit.values("source"),
        visit.choices("kind", Kind),
        newest=visit.query.get("sort") == "newest",
    )
    found = search.search(visit.access, request, visit.cursor, visit.rows)
    template = "search/screen.html"
    if visit.wants_fragment:
        template = "search/hits.html" if visit.cursor else "search/results.html"
    find = search.finder(found.results.query.text, visit.now)
    return visit.render(template, asked=request, found=found, find=find)
