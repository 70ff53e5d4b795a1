"""The worker process scans, reads and indexes. The supervisor tells it when to scan."""

import logging
import os
import threading
from collections.abc import Callable, Mapping
from functools import partial
from multiprocessing.connection import Connection

from filelock import FileLock

from pocketleaf import footprint, formats, logs
from pocketleaf.backends import open_source, remove_stale_copies
from pocketleaf.catalog import Catalog
from pocketleaf.catalog.file import CatalogDamaged
from pocketleaf.database import Database
from pocketleaf.errors import NoSpace
from pocketleaf.library.supervisor import CATALOG_DAMAGED
from pocketleaf.memory.recall.added_cues import with_added_cues
from pocketleaf.memory.review.observe import SourceObserver, finish_migration
from pocketleaf.model import Location, SourceSet
from pocketleaf.settings import Settings
from pocketleaf.state.accounts import OWNER
from pocketleaf.state.encodings import Encodings
from pocketleaf.state.erasures import Erasures
from pocketleaf.state.grant import Grant
from pocketleaf.state.sources import SourceRecords
from pocketleaf.storage.nesting import Nesting
from pocketleaf.sync.archiving import keep_copies, prepare_archive
from pocketleaf.sync.embedding import Embedder
from pocketleaf.sync.indexing import Indexer
from pocketleaf.sync.moves import MoveFollower
from pocketleaf.sync.reading import LANES, Reader
from pocketleaf.sync.recognising import Recogniser
from pocketleaf.sync.sampling import Sampler
from pocketleaf.sync.scanning import Scanner

log = logging.getLogger(__name__)

NICENESS = 5


class Worker:
    def __init__(self, settings: Settings, tickets: Mapping[str, str]) -> None:
        Erasures(settings.data_dir).enforce()
        names = SourceSet(source.source_name for source in settings.sources)
        self._catalog = Catalog(settings.cache_dir, names)
        self._catalog.sources.keep_only({source.source_name: source.url for source in settings.sources})
        self._catalog.readings.use_formats(formats.versions())
        embedder = Embedder(self._catalog, settings)
        self._indexer = Indexer(self._catalog, settings.index_dir, embedder.wake.set)
        sources = [open_source(source, settings) for source in settings.sources]
        # What a power cut takes of the worker's writes is seen again, so they need not wait for the disk.
        state = Database(settings.data_dir / "state.db", durable=False)
        self._records, grant = SourceRecords(state), Grant(OWNER, names, names, state)
        for source in sources:
            source.look_up_encoding = Encodings(state).chosen
        finish_migration(grant)
        prepare_archive(settings, self._records)
        self._grant = grant
        self._with_cues = partial(with_added_cues, grant)
        self._nesting = Nesting(settings.sources, self._catalog.sources.identities)
        self._scanners: dict[str, Scanner] = {}
        self._readers: list[Reader] = []
        self._recogniser = Recogniser(self._catalog, sources, settings, self._wake_readers)
        observers = [
            SourceObserver(
                source, self._catalog, grant, settings.history_bytes, self._reread, self._nesting.original
            )
            for source in sources
        ]
        for each in observers:
            self._scanners[each.source.name] = self._follow(each, tickets[each.source.name])
        _start(lambda: remove_stale_copies(sources, settings))
        _start(lambda: keep_copies(sources, self._catalog))
        _start(self._indexer.run)
        if settings.semantic:
            _start(embedder.run)
        _start(self._recogniser.run)
        _start(self._catalog.file.verify)

    def scan(self, tickets: Mapping[str, str], folders: list[str] | None) -> None:
        for name, ticket in tickets.items():
            if folders is None:
                self._scanners[name].scan_soon(ticket)
            else:
                self._scanners[name].written(folders, ticket)

    def _wake_readers(self) -> None:
        for reader in self._readers:
            reader.wake.set()

    def _reread(self, file: Location) -> None:
        self._catalog.readings.read_again(file)
        for alias in self._nesting.aliases(file):
            if self._catalog.tree.file(alias):
                self._catalog.readings.read_again(alias)
                if scanner := self._scanners.get(alias.source):
                    scanner.touch([alias.parent.path])

    def _follow(self, observer: SourceObserver, ticket: str) -> Scanner:
        def found() -> None:
            self._indexer.wake.set()
            for reader in readers:
                reader.wake.set()

        sampler = Sampler(observer.source, self._catalog, self._records)
        moves = MoveFollower(observer, self._catalog, self._grant)
        scanner = Scanner(observer, self._catalog, sampler, self._nesting, moves, ticket, found)
        readers = [
            Reader(
                observer,
                self._catalog,
                scanner,
                sizes,
                self._indexer.wake.set,
                self._with_cues,
                self._recogniser.look_up,
            )
            for sizes in LANES
        ]
        self._readers += readers
        _start(scanner.run)
        for reader in readers:
            _start(reader.run)
        return scanner


def main(settings: Settings, tickets: Mapping[str, str], channel: Connection) -> None:
    logs.to_stderr()
    footprint.limit_memory()
    threading.excepthook = lambda failure: _die(failure.exc_value)
    os.nice(NICENESS)
    try:
        # The worker of a server that was killed may need a moment to notice.
        lock = FileLock(settings.data_dir / "worker.lock")
        lock.acquire()
        worker = Worker(settings, tickets)
        while True:
            worker.scan(*channel.recv())
    except EOFError:
        return  # The server has ended. Every commit is atomic, so there is nothing to finish.
    except Exception as error:  # noqa: BLE001
        _die(error)


def _start(job: Callable[[], None]) -> None:
    threading.Thread(target=job, daemon=True).start()


def _die(error: BaseException | None) -> None:
    """End the worker so that it is started again. With a dead thread it would look alive and do nothing."""
    if isinstance(error, CatalogDamaged):
        os._exit(CATALOG_DAMAGED)
    if isinstance(error, NoSpace):
        log.error("%s", error)
    else:
        log.error("The worker failed", exc_info=error)
    os._exit(1)
