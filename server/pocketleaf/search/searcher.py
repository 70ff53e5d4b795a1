"""Answers queries from whatever the writer committed last."""

import threading
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path

import numpy as np

from pocketleaf.model import Entry, Kind
from pocketleaf.search import contents, facets, filters, ranking, spelling
from pocketleaf.search.arrays import Array
from pocketleaf.search.documents import KINDS
from pocketleaf.search.matches import finder
from pocketleaf.search.passages import best_passages
from pocketleaf.search.phrases import find_phrase
from pocketleaf.search.query import Query
from pocketleaf.search.results import Hit, Results
from pocketleaf.search.scope import Scope
from pocketleaf.search.snapshot import Snapshot
from pocketleaf.search.snippets import snippet

Load = Callable[[Sequence[str]], Mapping[str, Entry]]
_OPEN_ATTEMPTS = 5


class Searcher:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._snapshot: Snapshot | None = None
        # Ranking takes about a millisecond, so threads take turns and the caches need no locks.
        self._lock = threading.Lock()

    def search(
        self,
        query: Query,
        *,
        sources: Collection[str],
        kinds: Collection[Kind] = (),
        offset: int = 0,
        limit: int,
        load: Load,
        newest: bool = False,
        with_facets: bool = False,
    ) -> Results:
        if query.empty:
            return Results(query)
        with self._lock:
            scope = Scope(self._current(), sources)
            if not scope.count:
                return Results(query)
            better = spelling.corrected(scope, query)
            query = better or query
            found = ranking.match(scope, query, filters.allowed(scope, query))
            matches = ranking.collapse(scope, found)
            kind = scope.snapshot.column("kind")[matches.docs]
            counts = {
                KINDS[number]: count for number, count in enumerate(np.bincount(kind).tolist()) if count
            }
            matches = ranking.of_kinds(scope, matches, kinds)
            choices = (
                facets.narrowing(scope, query, ranking.of_kinds(scope, found, kinds).docs)
                if with_facets
                else []
            )
            positions: dict[int, int] = {}
            if newest or not query.clauses:
                top = ranking.newest(scope, query, matches, offset + limit)
            else:
                top, positions = ranking.best(scope, query, matches, offset + limit)
            docs = top.docs[offset:]
            ids, offsets = scope.snapshot.ids(docs), _offsets(scope, query, docs, positions)
        entries, find = load(ids), finder(query)
        hits = [
            Hit(entry, snippet(entry, place, find))
            for identifier, place in zip(ids, offsets, strict=True)
            if (entry := entries.get(identifier))
        ]
        return Results(query, better is not None, hits, len(matches.docs), counts, choices)

    def tags(self, sources: Collection[str], limit: int) -> list[facets.Facet]:
        with self._lock:
            scope = Scope(self._current(), sources)
            return facets.tags(scope, limit) if scope.count else []

    def _current(self) -> Snapshot:
        attempts = 0
        while True:
            listing = contents.listing(self._folder)
            if self._snapshot and self._snapshot.listing == listing:
                return self._snapshot
            try:
                self._snapshot = Snapshot(self._folder, self._snapshot)
            except contents.Damaged:
                # A commit may have removed files while they were being opened.
                attempts += 1
                if attempts == _OPEN_ATTEMPTS:
                    self._snapshot = None
                    raise
            else:
                return self._snapshot


def _offsets(scope: Scope, query: Query, docs: Array, positions: dict[int, int]) -> list[int | None]:
    """Where in each document's text its snippet should be taken from."""
    snapshot = scope.snapshot
    if unread := [doc for doc in docs.tolist() if doc not in positions]:
        passages = best_passages(scope, np.array(unread), ranking.telling_words(scope, query))
        positions |= zip(unread, passages.positions.tolist(), strict=True)
    for words in query.phrases[:1]:
        phrase = find_phrase(snapshot, words)
        shown = np.isin(phrase.text_docs, docs)
        positions |= zip(phrase.text_docs[shown].tolist(), phrase.positions[shown].tolist(), strict=True)
    return [snapshot.offset(doc, positions[doc]) if positions[doc] >= 0 else None for doc in docs.tolist()]
