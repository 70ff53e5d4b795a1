"""The search screen."""

from functools import partial
from typing import Any

from starlette.responses import Response

from pocketleaf.library import past_searches, search
from pocketleaf.library.search import Hit
from pocketleaf.model import Kind
from pocketleaf.web.display import search_chips
from pocketleaf.web.display.merit import badges_by_entry
from pocketleaf.web.visit import Visit

TAGS = 24
# So much of a snippet tells its place from that of the file's other matches.
NEAR_CHARACTERS, NEAR_WORDS = 32, 5


def request_of(visit: Visit) -> search.SearchRequest:
    return search.SearchRequest(
        visit.query.get("q", ""),
        visit.now,
        visit.values("source"),
        visit.choices("kind", Kind),
        newest=visit.query.get("sort") == "newest",
        filters=visit.values("filter"),
    )


def show_search(visit: Visit) -> Response:
    asked, access = request_of(visit), visit.access
    next_page = visit.wants_fragment and visit.cursor
    found = search.search(access, asked, visit.cursor, visit.rows, with_facets=not next_page)
    searched = asked.without_filters(found.results.query.text)
    shown: dict[str, Any] = {
        "asked": asked,
        "found": found,
        "merits": badges_by_entry(access, [hit.entry for hit in found.results.hits]),
        "searched": searched,
        "find": search.finder(searched, visit.now),
        "url_of": partial(_url_of, visit, found.results.query.text),
    }
    if next_page:
        return visit.render("search/hits.html", **shown)
    if found.results.query.empty:
        shown |= {"recent": past_searches.recent(access), "tags": search.tags(access, TAGS)}
    return visit.render(
        "search/results.html" if visit.wants_fragment else "search/screen.html",
        saved=past_searches.saved(access),
        in_full=past_searches.normalise(search.as_query_text(asked)),
        chosen=list(search_chips.chosen(visit, asked, found.results)),
        offered=search_chips.offered(visit, asked, found.results),
        **shown,
    )


def note_search(visit: Visit) -> Response:
    past_searches.note(visit.access, visit.form.get("q", ""))
    return Response(status_code=204)


def clear_recent(visit: Visit) -> Response:
    past_searches.clear_recent(visit.access)
    return visit.redirect(visit.urls.to("/search"))


def save_search(visit: Visit) -> Response:
    change = past_searches.unsave if "remove" in visit.form else past_searches.save
    change(visit.access, visit.form.get("q", ""))
    return visit.redirect(visit.urls.within_app(visit.form.get("back") or visit.urls.to("/search")))


def _url_of(visit: Visit, searched: str, hit: Hit) -> str:
    """Opens the entry at the passage that the snippet shows."""
    text, spans = hit.snippet.text, hit.snippet.spans
    if hit.by_meaning and not spans:
        words = text.replace('"', " ").split()[:NEAR_WORDS]
        return visit.urls.entry(hit.entry, q=f'"{" ".join(words)}"') + "#match"
    near = text[spans[0][0] :][:NEAR_CHARACTERS] if spans else None
    return visit.urls.entry(hit.entry, q=searched, near=near) + "#match"
