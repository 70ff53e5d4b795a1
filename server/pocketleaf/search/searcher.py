"""The Searcher answers queries from the writer's last commit.

Every query names the sources that it may look in and the folders that it may not, and nothing else affects
its answer.
"""

import threading
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from pocketleaf.model import Entry, Kind
from pocketleaf.search import facets, filters, ranking, spacing, spelling, toc
from pocketleaf.search.arrays import Array
from pocketleaf.search.bm25 import Bm25Scorer
from pocketleaf.search.candidates import find_candidates
from pocketleaf.search.context import ProjectLookup
from pocketleaf.search.documents import KINDS, key_of
from pocketleaf.search.highlighting import Highlighter
from pocketleaf.search.phrases import find_phrase
from pocketleaf.search.proximity import best_passages
from pocketleaf.search.query import Query
from pocketleaf.search.results import Candidates, Facet, Hit, Results
from pocketleaf.search.semantic import fusion
from pocketleaf.search.semantic.model import Embedding
from pocketleaf.search.semantic.reader import VectorReader
from pocketleaf.search.snapshot import IndexSnapshot
from pocketleaf.search.snippets import make_snippet

Load = Callable[[Sequence[str]], Mapping[str, Entry]]
_OPEN_RETRIES = 4


class Searcher:
    def __init__(self, folder: Path, vectors: Path | None = None) -> None:
        """Given a folder of `vectors`, the searcher searches by meaning too."""
        self._folder = folder
        self._snapshot: IndexSnapshot | None = None
        self._vectors = VectorReader(vectors) if vectors else None
        # Ranking takes about a millisecond, so threads take turns and the caches need no locks.
        self._lock = threading.Lock()

    def search(
        self,
        query: Query,
        *,
        sources: Collection[str],
        excluded: Collection[str] = (),
        kinds: Collection[Kind] = (),
        offset: int = 0,
        limit: int,
        load: Load,
        newest: bool = False,
        with_facets: bool = False,
        projects: ProjectLookup | None = None,
    ) -> Results:
        if query.empty:
            return Results(query)
        model = self._vectors.model() if self._vectors else None
        with self._lock:
            scorer = Bm25Scorer(self._latest_snapshot(), sources, excluded, projects)
            if not scorer.count:
                return Results(query)
            query = spacing.with_variants(scorer, query)
            better = spelling.correct_spelling(scorer, query, model.embedder.has_word if model else None)
            query = spacing.with_variants(scorer, better) if better else query
            has_meaning = model and fusion.is_embeddable(scorer, query, model.embedder)
        # The model is slow, so no other search waits for it.
        embedding = model.embed(query.free_text) if model and has_meaning else None
        with self._lock:
            allowed = filters.query_mask(scorer, query)
            found = ranking.score_matches(scorer, query, allowed)
            fused = self._fuse(scorer, query, embedding, found, allowed, kinds) if embedding else None
            found = fused.matches if fused else found
            matches = ranking.collapse(scorer, found)
            counts = np.bincount(scorer.snapshot.column("kind")[matches.docs]).tolist()
            matches = ranking.keep_kinds(scorer, matches, kinds)
            positions: dict[int, int] = {}
            if newest or not query.clauses:
                top = ranking.top_by_time(scorer, query, matches, offset + limit)
            elif fused:
                top = ranking.top_by(scorer, matches, matches.rank, offset + limit)
            else:
                top, positions = ranking.top_by_relevance(scorer, query, matches, offset + limit)
            docs = top.docs[offset:]
            ids, offsets = scorer.snapshot.ids(docs), _offsets(scorer, query, docs, positions)
            shown = fused.offsets if fused else {}
            choices = []
            if with_facets:
                choices = facets.count_facets(scorer, query, ranking.keep_kinds(scorer, found, kinds).docs)
        entries, find = load(ids), Highlighter(query)
        hits = [
            Hit(entry, make_snippet(entry, shown.get(doc, offsets[doc]), find), by_meaning=doc in shown)
            for identifier, doc in zip(ids, docs.tolist(), strict=True)
            if (entry := entries.get(identifier))
        ]
        by_kind = {KINDS[number]: count for number, count in enumerate(counts) if count}
        return Results(query, better is not None, hits, len(matches.docs), by_kind, choices)

    def candidates(
        self,
        words: Collection[str],
        limit: int,
        *,
        ids: Collection[str],
        notes_in: Collection[str],
        sources: Collection[str],
        excluded: Collection[str] = (),
    ) -> Candidates:
        with self._lock:
            scorer = Bm25Scorer(self._latest_snapshot(), sources, excluded)
            return find_candidates(scorer, words, limit, ids, notes_in) if scorer.count else Candidates()

    def similarities(self, text: str, others: Sequence[str]) -> list[float]:
        """Return how close in meaning each of the others is, or nothing if the model is not loaded."""
        if not (others and self._vectors and (model := self._vectors.loaded_model())):
            return []
        vector = model.embed(text).mean
        return [float(model.embed(other).mean @ vector) for other in others]

    def load_model(self) -> None:
        if self._vectors:
            self._vectors.model()

    def tags(self, sources: Collection[str], limit: int, excluded: Collection[str] = ()) -> list[Facet]:
        with self._lock:
            scorer = Bm25Scorer(self._latest_snapshot(), sources, excluded)
            return facets.count_tags(scorer, limit) if scorer.count else []

    def related(
        self, entry_id: str, sources: Collection[str], limit: int, excluded: Collection[str] = ()
    ) -> list[str]:
        """Return the ids of the entries that are closest in meaning, or none without vectors."""
        with self._lock:
            if self._vectors and (scorer := Bm25Scorer(self._latest_snapshot(), sources, excluded)).count:
                with self._vectors.sketches(scorer.snapshot) as sketches:
                    docs = sketches.related(scorer.snapshot, scorer.mask, key_of(entry_id), limit)
                    return scorer.snapshot.ids(docs)
        return []

    def verify(self) -> None:
        with self._lock:
            snapshot = self._latest_snapshot()
        snapshot.verify()

    def release_pages(self) -> None:
        """Leave the index's pages to the system's cache, from which a query maps again only what it reads."""
        for segment in snapshot.segments if (snapshot := self._snapshot) else ():
            segment.release_pages()

    def close(self) -> None:
        if self._vectors:
            self._vectors.close()

    def _fuse(
        self,
        scorer: Bm25Scorer,
        query: Query,
        embedding: Embedding,
        found: ranking.Matches,
        allowed: Array,
        kinds: Collection[Kind],
    ) -> fusion.FusedRanking | None:
        if self._vectors:
            wanted = ranking.keep_kinds(scorer, ranking.collapse(scorer, found), kinds)
            top, positions = ranking.top_by_relevance(scorer, query, wanted, ranking.RERANKED)
            offsets = _offsets(scorer, query, top.docs[: fusion.TOP_BY_WORDS], positions)
            masks = [allowed, allowed & scorer.snapshot.kind_mask(kinds)] if kinds else [allowed]
            with self._vectors.sketches(scorer.snapshot) as sketches:
                words = fusion.WordRanking(found, top, offsets)
                return fusion.fuse(scorer, query, embedding, sketches, words, masks)
        return None

    def _latest_snapshot(self) -> IndexSnapshot:
        if self._snapshot and self._snapshot.listing == toc.list_files(self._folder):
            return self._snapshot
        for _ in range(_OPEN_RETRIES):
            with suppress(toc.IndexDamaged):  # A commit may have removed files while they were being opened.
                self._snapshot = IndexSnapshot(self._folder, self._snapshot)
                return self._snapshot
        self._snapshot = None  # Its segments may be the damaged ones.
        return IndexSnapshot(self._folder)


def _offsets(
    scorer: Bm25Scorer, query: Query, docs: Array, positions: dict[int, int]
) -> dict[int, int | None]:
    """Return where in each document's text its snippet should start."""
    snapshot = scorer.snapshot
    if unread := [doc for doc in docs.tolist() if doc not in positions]:
        passages = best_passages(scorer, np.array(unread), ranking.key_terms(scorer, query))
        positions |= zip(unread, passages.positions.tolist(), strict=True)
    unmatched = np.array([doc for doc in docs.tolist() if positions[doc] < 0])
    variants = [(tuple(word.text for word in each.words), unmatched) for each in query.variants]
    for words, wanted in (*variants, *((words, docs) for words in query.phrases[:1])):
        phrase = find_phrase(snapshot, words)
        shown = np.isin(phrase.text_docs, wanted)
        positions |= zip(phrase.text_docs[shown].tolist(), phrase.positions[shown].tolist(), strict=True)
    return {
        doc: snapshot.offset(doc, positions[doc]) if positions[doc] >= 0 else None for doc in docs.tolist()
    }
