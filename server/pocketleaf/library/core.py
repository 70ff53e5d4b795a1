"""The parts of a running Pocketleaf, put together."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from pocketleaf.backends import open_source
from pocketleaf.catalog import Catalog
from pocketleaf.library import data_dir
from pocketleaf.library.household.sign_in import SignIn
from pocketleaf.settings import Settings, SourceSettings
from pocketleaf.state import State
from pocketleaf.sync.supervisor import Supervisor

if TYPE_CHECKING:
    from pocketleaf.search import Searcher


class Library:
    def __init__(self, settings: Settings) -> None:
        data_dir.prepare(settings.data_dir)
        self.state = State(settings.data_dir)
        self.settings = settings = with_added_sources(settings, self.state)
        self.sign_in = SignIn(self.state)
        self.catalog = Catalog(settings.cache_dir)
        self.sources = {source.name: open_source(source, settings) for source in settings.sources}
        self.supervisor = Supervisor(settings, self.catalog)

    @cached_property
    def searcher(self) -> "Searcher":
        # NumPy and Whoosh would hold up the first page.
        from pocketleaf.search import Searcher

        return Searcher(
            self.settings.index_dir, self.settings.vectors_dir if self.settings.semantic else None
        )

    def use_sources(self, wanted: Sequence[SourceSettings]) -> None:
        """Changes the sources while running. Those that stay keep their connections."""
        before = self.sources
        self.settings = replace(self.settings, sources=tuple(wanted))
        self.sources = {
            source.name: before.get(source.name) or open_source(source, self.settings) for source in wanted
        }
        self.supervisor.reconfigure(self.settings)
        for name in before.keys() - self.sources.keys():
            before[name].store.close()

    def exclusive(self) -> AbstractContextManager[None]:
        return data_dir.exclusive(self.settings.data_dir)

    @contextmanager
    def syncing(self) -> Iterator[None]:
        self.supervisor.start()
        try:
            yield
        finally:
            self.supervisor.stop()

    def close(self) -> None:
        for source in self.sources.values():
            source.store.close()
        if "searcher" in vars(self):
            self.searcher.close()
        self.catalog.file.close()
        self.state.database.close()


def with_added_sources(settings: Settings, state: State) -> Settings:
    """A source from the command line or the config file stands in for an added one of the same name."""
    taken = {source.name for source in settings.sources}
    added = (source for source in state.added_sources.all() if source.name not in taken)
    return replace(settings, sources=(*settings.sources, *added))
