"""An `IndexView` is the search index, confined to the sources that one asker may read."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, TypeVar

from pocketleaf.catalog import CatalogView
from pocketleaf.errors import Rebuilding
from pocketleaf.library.projects import Projects
from pocketleaf.model import Kind, Location, SourceSet
from pocketleaf.search import Candidates, Facet, Query, Results, key_terms
from pocketleaf.storage.concurrency import run_in_background

if TYPE_CHECKING:
    from pocketleaf.search import Searcher

T = TypeVar("T")


class IndexView:
    """Each query returns None while the index is being rebuilt."""

    def __init__(
        self, searcher: Callable[[], "Searcher"], sources: SourceSet, catalog: CatalogView, projects: Projects
    ) -> None:
        self._searcher = searcher
        self._sources = [str(name) for name in sources]
        self._excluded = [f"{each.source}/{each.path}" for each in sources.excluded]
        self._catalog = catalog
        self._projects = projects

    def search(
        self,
        query: Query,
        kinds: Collection[Kind],
        offset: int,
        limit: int,
        *,
        newest: bool,
        with_facets: bool,
    ) -> Results | None:
        from pocketleaf.search import ProjectLookup  # It loads NumPy.

        return self._ask(
            lambda index: index.search(
                query,
                sources=self._sources,
                excluded=self._excluded,
                kinds=kinds,
                offset=offset,
                limit=limit,
                load=self._catalog.entries.load_indexed,
                newest=newest,
                with_facets=with_facets,
                projects=ProjectLookup(self._projects.clues_for, self._projects.entry_ids),
            ),
            is_nothing=lambda found: not (found.hits or query.empty),
        )

    def candidates(
        self,
        words: Collection[str],
        limit: int,
        *,
        ids: Collection[str] = (),
        notes_in: Sequence[Location] = (),
        can_wait: bool = False,
    ) -> Candidates | None:
        """Look for recall's candidates among the entries with these ids, and the notes in these folders.

        Finding none has the index checked, and in the background unless the asker `can_wait`.
        """
        folders = list(map(str, notes_in))
        candidates = self._ask(
            lambda index: index.candidates(
                words, limit, ids=ids, notes_in=folders, sources=self._sources, excluded=self._excluded
            ),
            is_nothing=lambda found: can_wait and not found.ids,
        )
        if ids and not can_wait and not (candidates and candidates.ids):
            run_in_background(self.is_sound)
        return candidates

    def similarities(self, text: str, others: Sequence[str]) -> list[float]:
        return self._searcher().similarities(text, others)

    def warm_up(self) -> None:
        """Load all that a first recall would have to wait for."""
        self.candidates(key_terms("memories").values(), 1)
        self._searcher().load_model()

    def tags(self, limit: int) -> list[Facet] | None:
        return self._ask(lambda index: index.tags(self._sources, limit, self._excluded))

    def related(self, entry: str, limit: int) -> list[str] | None:
        return self._ask(lambda index: index.related(entry, self._sources, limit, self._excluded))

    def is_sound(self) -> bool:
        return self._ask(lambda index: True, is_nothing=bool) is not None

    def _ask(
        self, query: Callable[["Searcher"], T], is_nothing: Callable[[T], bool] = lambda _: False
    ) -> T | None:
        """Run a query. Checksums take a full read, so they are compared only if it fails or finds nothing."""
        searcher = self._searcher()
        with suppress(Rebuilding):
            try:
                found = query(searcher)
            except Exception:
                searcher.verify()
                raise
            if is_nothing(found):
                searcher.verify()
            return found
        return None
