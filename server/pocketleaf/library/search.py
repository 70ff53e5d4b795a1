"""These functions search the sources that an asker may read."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import TYPE_CHECKING

from pocketleaf.catalog.ocr_queue import OcrState
from pocketleaf.catalog.queues import SemanticState
from pocketleaf.errors import BadInput
from pocketleaf.formats.transcripts.summary import rewound_title
from pocketleaf.library import cursors, freshness
from pocketleaf.library.access import Access
from pocketleaf.library.status import status
from pocketleaf.model import Entry, Kind, Location, entry_id
from pocketleaf.search import Facet, Highlighter, Hit, Query, Results, Snippet, format_filter, parse_query

if TYPE_CHECKING:
    from pocketleaf.rendering.view import MatchFinder

__all__ = ["Highlighter", "Hit", "Query", "Results", "format_filter"]

RELATED = 5
MAX_OFFSET = 100_000
MAX_PARTLY_SEARCHED = 20


@dataclass(frozen=True)
class SearchRequest:
    text: str
    # In the reader's zone, which decides what "yesterday" means.
    now: datetime
    sources: Collection[str] = ()
    kinds: Collection[Kind] = ()
    newest: bool = False
    # Chosen by a tap, and spelled as in a query: `after:7d`.
    filters: Sequence[str] = ()

    @property
    def with_filters(self) -> str:
        # The text comes last, as its last word may be unfinished.
        return " ".join([*self.filters, self.text])

    def without_filters(self, text: str) -> str:
        return text.removeprefix(" ".join([*self.filters, ""]))


@dataclass(frozen=True)
class SearchPage:
    results: Results
    next: str | None
    # False while files wait to be indexed: finding nothing then proves nothing.
    complete: bool
    # False if the index could not be opened at all.
    index_ready: bool
    meaning: SemanticState
    ocr: OcrState
    # Files that are too long to be searched whole: finding nothing in them proves nothing either.
    partly_searched: list[Location]
    # See freshness.py.
    stamp: str


def search(
    access: Access, request: SearchRequest, cursor: str | None, limit: int, *, with_facets: bool = False
) -> SearchPage:

    offset, query = _offset(cursor), parse_query(request.with_filters, request.now)
    state = status(access)
    stamp, access = freshness.stamp(access, complete=state.idle), access.only(request.sources)
    found = access.index.search(
        query, request.kinds, offset, limit, newest=request.newest, with_facets=with_facets
    )
    ready = found is not None
    if found and not found.hits and not query.empty and state.idle:
        state = status(access)  # The index may have been started anew since.
    results = replace(found, hits=_hits_with_file_titles(access, found.hits)) if found else Results(query)
    used, total = min(limit, results.total - offset), results.total
    if not state.idle and not offset and not request.kinds:
        indexed = results.hits
        results = _with_unindexed(access, query.free_text, results, limit)
        # Those that were pushed off this page start the next one.
        used -= sum(hit not in results.hits for hit in indexed)
    following = cursors.encode((offset + used, "")) if offset + used < total else None
    cut = access.catalog.entries.partly_searched(MAX_PARTLY_SEARCHED)
    return SearchPage(results, following, state.idle and ready, ready, state.meaning, state.ocr, cut, stamp)


def as_query_text(request: SearchRequest) -> str:
    """Return one query text that asks for the same as the request."""

    named = [*(("source", source) for source in request.sources), *(("kind", kind) for kind in request.kinds)]
    return " ".join([*(format_filter(field, value) for field, value in named), request.with_filters])


def tags(access: Access, limit: int) -> list[Facet]:
    return access.index.tags(limit) or []


def related(access: Access, location: Location, key: str = "") -> list[Entry]:
    """Return the entries closest in meaning, or none while search by meaning is off."""
    if not access.settings.semantic:
        return []
    ids = access.index.related(entry_id(location, key), RELATED) or []
    found = access.catalog.entries.heads(ids)
    return _with_file_titles(access, [found[one] for one in ids if one in found])


def finder(text: str, now: datetime) -> "MatchFinder":
    """Return the function that marks a query's words in a file that the search led to."""

    return Highlighter(parse_query(text, now))


def _offset(cursor: str | None) -> int:
    offset, _ = cursors.decode(cursor) or (0, "")
    if not 0 <= offset <= MAX_OFFSET:
        raise BadInput(f"A search gives its first {MAX_OFFSET:,} results. Narrow it to see others.")
    return int(offset)


def _hits_with_file_titles(access: Access, hits: list[Hit]) -> list[Hit]:
    if not any(hit.entry.part for hit in hits):
        return hits
    entries = _with_file_titles(access, [hit.entry for hit in hits])
    return [replace(hit, entry=entry) for hit, entry in zip(hits, entries, strict=True)]


def _with_file_titles(access: Access, entries: list[Entry]) -> list[Entry]:
    """Give each part its file's title and facts, which may have arrived after it."""
    wholes = access.catalog.entries.heads([entry_id(entry.location) for entry in entries if entry.part])
    return [
        replace(
            entry,
            title=rewound_title(whole.title) if entry.facts.chunk.rewound else whole.title,
            project=whole.project,
            facts=replace(whole.facts, place=entry.facts.place, span=entry.facts.span),
        )
        if entry.part and (whole := wholes.get(entry_id(entry.location)))
        else entry
        for entry in entries
    ]


def _with_unindexed(access: Access, typed: str, results: Results, limit: int) -> Results:
    """Add the files that match by name and are not indexed yet. Typos are not corrected for these."""

    query, catalog = results.query, access.catalog.entries
    if not query.clauses or query.filters or query.excluded:
        return results
    room = limit - len(results.hits)
    called = catalog.unindexed_named(typed, max(limit // 2, 1))
    others = catalog.unindexed_with_words(typed.split()[:8], room) if room > 0 else []
    shown = {hit.entry.location for hit in results.hits}
    first, last = (
        [Hit(entry, Snippet(entry.snippet)) for entry in entries if entry.location not in shown]
        for entries in (called, [entry for entry in others if entry not in called])
    )
    hits = [*first, *results.hits, *last][:limit]
    return replace(results, hits=hits, total=results.total + len(first) + len(last))
