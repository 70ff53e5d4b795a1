"""A `Library` holds the parts of a running Pocketleaf that all askers share."""

import os
import threading
from collections.abc import Callable, Container, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from pocketleaf import footprint
from pocketleaf.backends import open_source
from pocketleaf.backends.computer import ComputerSettings
from pocketleaf.backends.parsing import parse_form
from pocketleaf.catalog import Catalog
from pocketleaf.errors import NoSpace
from pocketleaf.library import data_dir
from pocketleaf.library.household.sign_in import SignIn
from pocketleaf.library.source_ids import needs_check, with_ids
from pocketleaf.library.supervisor import Supervisor, WorkerMain
from pocketleaf.locks import PathLocks
from pocketleaf.model import Location, SourceName
from pocketleaf.settings import Settings, SourceSettings
from pocketleaf.settings.agent_sources import find_sources
from pocketleaf.state import State
from pocketleaf.state.computers import Computer
from pocketleaf.storage.concurrency import run_in_background
from pocketleaf.storage.nesting import Nesting
from pocketleaf.storage.source import Source

if TYPE_CHECKING:
    from pocketleaf.library.access import Access
    from pocketleaf.search import Searcher


RECHECK_SECONDS = 5
RELEASE_SECONDS = 30


@dataclass(frozen=True)
class FileChange:
    """This describes a write. What is new or restored has no origin, and what is deleted has no target."""

    origin: Location | None
    target: Location | None
    # The bytes, of a file that exists and has at most `MAX_TEXT_BYTES`.
    before: bytes | None = None
    after: bytes | None = None
    # False for what is written on an agent's behalf.
    own: bool = True
    # If the writer knows that only some records of a store change, their texts before and after.
    records: Sequence[str] = ()
    # Set when just links were rewritten after a move, so that nobody has read or chosen any words.
    only_links: bool = False


# It is entered just before a write takes effect, and left just after.
WriteListener = Callable[["Access", FileChange], AbstractContextManager[None]]


class Library:
    """Handlers never get this, only an `Access` that narrows it to one asker."""

    def __init__(self, settings: Settings, run_worker: WorkerMain, on_write: WriteListener) -> None:
        data_dir.prepare(settings.data_dir)
        self.state = State(settings.data_dir)
        self.settings = replace(settings, sources=())
        self.sign_in = SignIn(self.state, settings)
        self.catalog = Catalog(settings.cache_dir)
        self.sources: dict[SourceName, Source] = {}
        self.nesting = Nesting((), self.catalog.sources.identities)
        self.supervisor = Supervisor(self.settings, self.catalog, run_worker)
        self.on_write = on_write
        self.locks = PathLocks()
        self._searcher: Searcher | None = None
        self._closed = threading.Event()

    def searcher(self) -> "Searcher":
        # NumPy and Whoosh would hold up the first page.
        from pocketleaf.search import Searcher

        with self.locks.hold("searcher"):
            vectors = self.settings.vectors_dir if self.settings.semantic else None
            self._searcher = self._searcher or Searcher(self.settings.index_dir, vectors)
        return self._searcher

    def open_sources(self, settings: Settings) -> None:
        """Open the configured and the added sources. Only the holder of the data directory may do this."""
        self.use_sources(with_added_sources(settings, self.state).sources)

    def use_sources(self, wanted: Sequence[SourceSettings], settled: Container[str] = ()) -> None:
        """Change the sources, also while running. Those that stay keep their connections."""
        with self.locks.hold("sources"):
            settings = with_ids(replace(self.settings, sources=tuple(wanted)), self.state.sources, settled)
            if settings == self.settings:
                return
            before = {source.settings: source for source in self.sources.values()}
            self.settings = settings
            self.nesting = Nesting(settings.sources, self.catalog.sources.identities)
            self.sources = {
                source.source_name: before.pop(source) if source in before else self._open(source)
                for source in settings.sources
            }
            self.supervisor.reconfigure(settings)
        for source in before.values():
            source.store.close()

    def _open(self, settings: SourceSettings) -> Source:
        source = open_source(settings, self.settings)
        source.look_up_encoding = self.state.encodings.chosen
        return source

    @contextmanager
    def syncing(self) -> Iterator[None]:
        self.supervisor.start()
        run_in_background(self._recheck_sources)
        run_in_background(self._release_memory)
        try:
            yield
        finally:
            self.supervisor.stop()

    def close(self) -> None:
        self._closed.set()
        for source in self.sources.values():
            source.store.close()
        if self._searcher:
            self._searcher.close()
        self.catalog.file.close()
        self.state.database.close()

    def _release_memory(self) -> None:
        while not self._closed.wait(RELEASE_SECONDS):
            if self._searcher:
                self._searcher.release_pages()
            footprint.release_memory()

    def _recheck_sources(self) -> None:
        """Watch for a new agent's folder, and for a source that answers at last or now leads elsewhere."""
        while not self._closed.wait(RECHECK_SECONDS):
            sources, records = self.sources, self.state.sources.all()
            offline = self.catalog.sources.offline()
            settled = {
                name.id
                for name, source in sources.items()
                if not needs_check(source, records[name.id], online=name.id not in offline)
            }
            if len(settled) < len(sources) or self._new_agent_folders():
                with self.locks.hold("sources"), suppress(NoSpace):
                    self.use_sources([*self.settings.sources, *self._new_agent_folders()], settled)

    def _new_agent_folders(self) -> list[SourceSettings]:
        settings = self.settings
        found = (
            find_sources(os.environ, settings.sources, writable=settings.writable) if settings.agents else []
        )
        taken = {name for source in settings.sources for name in (source.name, source.given_name)}
        return [source for source in found if source.name not in taken]


def with_added_sources(settings: Settings, state: State) -> Settings:
    """Add the Sources screen's servers and the linked computers. A configured source wins a shared name."""
    taken = {source.name for source in settings.sources}
    added = (parse_form(name, fields) for name, fields in state.sources.added() if name not in taken)
    linked = (each for each in state.computers.all().values() if each.linked and each.name not in taken)
    return replace(settings, sources=(*settings.sources, *added, *map(settings_of_computer, linked)))


def settings_of_computer(computer: Computer) -> SourceSettings:
    return ComputerSettings.of(computer.name, computer.id, computer.home, writable=computer.writable)
