"""This page is the Search tab, with its filters as chips."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from starlette.responses import Response

from pocketleaf.library import past_searches, search
from pocketleaf.library.search import Highlighter, Hit, Query, Results, SearchRequest, format_filter
from pocketleaf.memory.learning.model.sources import model_to_ask
from pocketleaf.model import Kind
from pocketleaf.rendering.view import MatchFinder
from pocketleaf.web.display.badges import badges_by_entry
from pocketleaf.web.display.labels import KINDS
from pocketleaf.web.visit import Visit

TAGS = 24
# This much of a snippet is enough to tell its place from the file's other matches.
NEAR_CHARACTERS, NEAR_WORDS = 32, 5
_HEADINGS = {
    "after": "When",
    "before": "When",
    "source": "Source",
    "path": "Folder",
    "tag": "Tag",
    "ext": "File type",
}
_TIMES = {
    ("after", "today"): "Today",
    ("after", "7d"): "Past week",
    ("after", "30d"): "Past month",
    ("after", "1y"): "Past year",
    ("before", "1y"): "Over a year ago",
}


@dataclass(frozen=True)
class Chip:
    text: str
    url: str
    count: int = 0


def request_of(visit: Visit) -> search.SearchRequest:
    project = visit.project
    return search.SearchRequest(
        visit.query.get("q", ""),
        visit.now,
        visit.values("source"),
        visit.choices("kind", Kind),
        newest=visit.query.get("sort") == "newest",
        filters=[*visit.values("filter"), *([format_filter("project", project.id)] if project else [])],
    )


def show_search(visit: Visit) -> Response:
    asked, access = request_of(visit), visit.access
    next_page = visit.wants_fragment and visit.cursor
    found = search.search(access, asked, visit.cursor, visit.rows, with_facets=not next_page)
    query = found.results.query
    searched = asked.without_filters(query.text)
    shown: dict[str, Any] = {
        "asked": asked,
        "found": found,
        "trust_badges": badges_by_entry(access, [hit.entry for hit in found.results.hits]),
        "searched": searched,
        "find": Highlighter(query),
        "url_of": partial(_url_of, visit, query, search.finder(query.text, visit.now)),
    }
    if next_page:
        return visit.render("search/hits.html", **shown)
    if query.empty:
        shown |= {"recent": past_searches.recent(access), "tags": search.tags(access, TAGS)}
    return visit.render(
        "search/results.html" if visit.wants_fragment else "search/screen.html",
        model=model_to_ask(access, query.free_text),
        saved=past_searches.saved(access),
        full_query=past_searches.normalise(search.as_query_text(asked)),
        chosen=list(_chosen_chips(visit, asked, found.results)),
        offered=_offered_chips(visit, found.results),
        **shown,
    )


def add_recent(visit: Visit) -> Response:
    past_searches.note(visit.access, visit.form.get("q", ""))
    return Response(status_code=204)


def clear_recent(visit: Visit) -> Response:
    past_searches.clear_recent(visit.access)
    return visit.redirect(visit.urls.to("/search"))


def save_search(visit: Visit) -> Response:
    change = past_searches.unsave if "remove" in visit.form else past_searches.save
    change(visit.access, visit.form.get("q", ""))
    return visit.redirect(visit.urls.within_app(visit.form.get("back") or visit.urls.to("/search")))


def _url_of(visit: Visit, query: Query, find_as_typed: MatchFinder, hit: Hit) -> str:
    """Return the address that opens the entry where the snippet stands."""
    text, spans, searched = hit.snippet.text, hit.snippet.spans, query.text
    if hit.by_meaning and not spans:
        words = text.replace('"', " ").split()[:NEAR_WORDS]
        return visit.urls.entry(hit.entry, q=f'"{" ".join(words)}"') + "#match"
    near = text[spans[0][0] :][:NEAR_CHARACTERS] if spans else None
    # The entry may write a word in another way than was typed, which its page could not know.
    if spans and query.variants and not find_as_typed(matched := text[slice(*spans[0])]):
        searched = f"{matched} {searched}"
    return visit.urls.entry(hit.entry, q=searched, near=near) + "#match"


def _chosen_chips(visit: Visit, asked: SearchRequest, results: Results) -> Iterator[Chip]:
    """Yield the filters in force, whether tapped or typed. A tap takes one away."""
    tapped = visit.values("filter")
    if asked.newest:
        yield Chip("Newest first", visit.url(sort=None))
    for source in asked.sources:
        yield Chip(source, visit.url(source=[other for other in asked.sources if other != source]))
    for one in results.query.filters:
        if one.typed in tapped:
            url = visit.url(filter=[other for other in tapped if other != one.typed])
        elif one.typed in asked.filters:
            url = visit.url(project=None)
        else:
            url = visit.url(q=" ".join(f" {asked.text} ".replace(f" {one.typed} ", " ", 1).split()))
        named = visit.access.projects.matching(one.value) if one.field == "project" else []
        label = named[0].name if len(named) == 1 else _filter_label(one.field, one.value)
        yield Chip(f"Not {label}" if one.negated else label, url)


def _offered_chips(visit: Visit, results: Results) -> dict[str, list[Chip]]:
    """Return the filters that would narrow the search further, by their headings."""
    groups: dict[str, list[Chip]] = {}
    for facet in results.facets:
        url = visit.url(filter=[*visit.values("filter"), facet.typed])
        groups.setdefault(_HEADINGS[facet.field], []).append(
            Chip(_filter_label(facet.field, facet.value), url, facet.count)
        )
    return groups


def _filter_label(field: str, value: str) -> str:
    match field:
        case "after" | "before":
            return _TIMES.get((field, value)) or f"{'Since' if field == 'after' else 'Before'} {value}"
        case "kind":
            return KINDS[Kind(value)].plural
        case "tag":
            return f"#{value}"
        case "ext":
            return f".{value}"
        case _:
            return value.strip("/").replace("/", " / ") or value
