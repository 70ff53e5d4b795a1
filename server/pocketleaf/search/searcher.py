"""Answers queries from whatever the writer committed last."""

import threading
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path

import numpy as np

from pocketleaf.model import Entry, Kind
from pocketleaf.search import candidates, contents, facets, filters, ranking, spelling
from pocketleaf.search.arrays import Array
from pocketleaf.search.candidates import Candidates
from pocketleaf.search.documents import KINDS, key_of
from pocketleaf.search.matches import finder
from pocketleaf.search.meaning import fusion
from pocketleaf.search.meaning.reader import Loaded, Reader
from pocketleaf.search.meaning.related import related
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
    def __init__(self, folder: Path, vectors: Path | None = None) -> None:
        """With a folder of `vectors`, it searches by meaning too."""
        self._folder = folder
        self._snapshot: Snapshot | None = None
        self._meaning = Reader(vectors) if vectors else None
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
        loaded = self._meaning.model() if self._meaning else None
        with self._lock:
            scope = Scope(self._current(), sources)
            if not scope.count:
                return Results(query)
            better = spelling.corrected(scope, query, loaded.model.has_word if loaded else None)
            query = better or query
            allowed = filters.allowed(scope, query)
            found = ranking.match(scope, query, allowed)
            fused = self._fused(scope, query, loaded, found, allowed, kinds) if loaded else None
            found = fused.matches if fused else found
            matches = ranking.collapse(scope, found)
            counts = np.bincount(scope.snapshot.column("kind")[matches.docs]).tolist()
            matches = ranking.of_kinds(scope, matches, kinds)
            positions: dict[int, int] = {}
            if newest or not query.clauses:
                top = ranking.newest(scope, query, matches, offset + limit)
            elif fused:
                top = ranking.first(scope, matches, matches.merit, offset + limit)
            else:
                top, positions = ranking.best(scope, query, matches, offset + limit)
            docs = top.docs[offset:]
            ids, offsets = scope.snapshot.ids(docs), _offsets(scope, query, docs, positions)
            shown = fused.offsets if fused else {}
            choices = (
                facets.narrowing(scope, query, ranking.of_kinds(scope, found, kinds).docs)
                if with_facets
                else []
            )
        entries, find = load(ids), finder(query)
        hits = [
            Hit(entry, snippet(entry, shown.get(doc, offsets[doc]), find), by_meaning=doc in shown)
            for identifier, doc in zip(ids, docs.tolist(), strict=True)
            if (entry := entries.get(identifier))
        ]
        by_kind = {KINDS[number]: count for number, count in enumerate(counts) if count}
        return Results(query, better is not None, hits, len(matches.docs), by_kind, choices)

    def candidates(
        self, weights: Mapping[str, float], sources: Collection[str], kinds: Collection[Kind], limit: int
    ) -> Candidates:
        with self._lock:
            scope = Scope(self._current(), sources)
            return candidates.find(scope, weights, kinds, limit) if scope.count else Candidates()

    def tags(self, sources: Collection[str], limit: int) -> list[facets.Facet]:
        with self._lock:
            scope = Scope(self._current(), sources)
            return facets.tags(scope, limit) if scope.count else []

    def related(self, entry_id: str, sources: Collection[str], limit: int) -> list[str]:
        """The ids of the entries that are closest in meaning. None without the vectors."""
        with self._lock:
            if self._meaning and (scope := Scope(self._current(), sources)).count:
                with self._meaning.sketches(scope.snapshot) as sketches:
                    return scope.snapshot.ids(related(scope, sketches, key_of(entry_id), limit))
        return []

    def close(self) -> None:
        if self._meaning:
            self._meaning.close()

    def _fused(
        self,
        scope: Scope,
        query: Query,
        loaded: Loaded,
        found: ranking.Matches,
        allowed: Array,
        kinds: Collection[Kind],
    ) -> fusion.Fused | None:
        if self._meaning and fusion.has_meaning(scope, query, loaded.model):
            wanted = ranking.of_kinds(scope, ranking.collapse(scope, found), kinds)
            leaders, positions = ranking.best(scope, query, wanted, ranking.REREAD)
            offsets = _offsets(scope, query, leaders.docs[: fusion.LEADERS], positions)
            masks = [allowed, allowed & ranking.kind_mask(scope, kinds)] if kinds else [allowed]
            with self._meaning.sketches(scope.snapshot) as sketches:
                words = fusion.ByWords(found, leaders, offsets)
                return fusion.fuse(scope, query, loaded.embed(query.wording), sketches, words, masks)
        return None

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


def _offsets(scope: Scope, query: Query, docs: Array, positions: dict[int, int]) -> dict[int, int | None]:
    """Where in each document's text its snippet should be taken from."""
    snapshot = scope.snapshot
    if unread := [doc for doc in docs.tolist() if doc not in positions]:
        passages = best_passages(scope, np.array(unread), ranking.telling_words(scope, query))
        positions |= zip(unread, passages.positions.tolist(), strict=True)
    for words in query.phrases[:1]:
        phrase = find_phrase(snapshot, words)
        shown = np.isin(phrase.text_docs, docs)
        positions |= zip(phrase.text_docs[shown].tolist(), phrase.positions[shown].tolist(), strict=True)
    return {
        doc: snapshot.offset(doc, positions[doc]) if positions[doc] >= 0 else None for doc in docs.tolist()
    }
