"""Searching what an account may see."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import TYPE_CHECKING

from pocketleaf.errors import BadInput, Rebuilding
from pocketleaf.library import cursors
from pocketleaf.library.access import Access
from pocketleaf.library.status import status
from pocketleaf.model import Kind

if TYPE_CHECKING:
    from pocketleaf.previews.preview import Finder
    from pocketleaf.search.results import Hit, Results

MAX_OFFSET = 100_000


@dataclass(frozen=True)
class Request:
    text: str
    # In the reader's zone, which decides what "yesterday" means.
    now: datetime
    sources: Collection[str] = ()
    kinds: Collection[Kind] = ()
    newest: bool = False


@dataclass(frozen=True)
class Found:
    results: "Results"
    next: str | None
    # False while files wait to be indexed: finding nothing then proves nothing.
    complete: bool
    # False if the index could not be opened at all.
    index_ready: bool


def search(access: Access, request: Request, cursor: str | None, limit: int) -> Found:
    # NumPy and Whoosh would hold up the first page.
    from pocketleaf.search.query import parse
    from pocketleaf.search.results import Results

    sources, offset = access.source_names(request.sources), _offset(cursor)
    query = parse(request.text, request.now)
    idle, ready = status(access).idle, True
    try:
        results = access.library.searcher.search(
            query,
            sources=sources,
            kinds=request.kinds,
            offset=offset,
            limit=limit,
            load=access.catalog.entries.load,
            newest=request.newest,
        )
    except Rebuilding:
        results, ready = Results(query), False
    following = cursors.encode((offset + limit, "")) if offset + limit < results.total else None
    if not idle and not offset and not request.kinds:
        named = _found_by_name(access, sources, results, limit - len(results.hits))
        results = replace(results, hits=results.hits + named, total=results.total + len(named))
    return Found(results, following, idle and ready, ready)


def finder(text: str, now: datetime) -> "Finder":
    """Marks a query's words in a file that the search led to."""
    from pocketleaf.search import matches, query

    return matches.finder(query.parse(text, now))


def _offset(cursor: str | None) -> int:
    offset, _ = cursors.decode(cursor) or (0, "")
    if not 0 <= offset <= MAX_OFFSET:
        raise BadInput(f"A search gives its first {MAX_OFFSET:,} results. Narrow it to see others.")
    return int(offset)


def _found_by_name(access: Access, sources: Sequence[str], results: "Results", room: int) -> list["Hit"]:
    """Names are known long before contents are indexed."""
    from pocketleaf.search.results import Hit
    from pocketleaf.search.snippets import Snippet

    query = results.query
    if room <= 0 or not query.clauses or query.filters or query.excluded:
        return []
    try:
        entries = access.catalog.entries.not_yet_indexed(sources, query.wording.split()[:8] or [""], room)
    except Rebuilding:
        return []
    shown = {hit.entry.location for hit in results.hits}
    return [Hit(entry, Snippet(entry.snippet)) for entry in entries if entry.location not in shown]
