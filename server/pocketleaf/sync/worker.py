"""The worker process scans, reads and indexes. The supervisor tells it when to scan."""

import errno
import logging
import os
import threading
from collections.abc import Callable, Mapping
from multiprocessing.connection import Connection

from filelock import FileLock

from pocketleaf import footprint, formats, logs
from pocketleaf.backends import remove_stale_copies
from pocketleaf.catalog.file import CatalogDamaged
from pocketleaf.database import DISK_FULL
from pocketleaf.errors import NoSpace
from pocketleaf.library.supervisor import CATALOG_DAMAGED
from pocketleaf.memory.review.observe import SourceObserver, finish_migration
from pocketleaf.model import Location
from pocketleaf.settings import Settings
from pocketleaf.state.sources import SourceRecords
from pocketleaf.sync.archiving import keep_copies, prepare_archive
from pocketleaf.sync.context import Context
from pocketleaf.sync.embedding import Embedder
from pocketleaf.sync.indexing import Indexer
from pocketleaf.sync.lanes import Lane, reader_processes
from pocketleaf.sync.moves import MoveFollower
from pocketleaf.sync.recognising import Recogniser
from pocketleaf.sync.sampling import Sampler
from pocketleaf.sync.scanning import Scanner

log = logging.getLogger(__name__)

NICENESS = 5


class Worker:
    def __init__(self, settings: Settings, tickets: Mapping[str, str]) -> None:
        self._context = context = Context(settings, self._look_at)
        catalog, sources = context.catalog, list(context.sources.values())
        catalog.sources.keep_only({source.source_name: source.url for source in settings.sources})
        catalog.readings.use_formats(formats.versions())
        embedder = Embedder(catalog, settings)
        self._indexer = Indexer(catalog, settings.index_dir, embedder.wake.set)
        self._records = SourceRecords(context.state)
        finish_migration(context.grant)
        prepare_archive(settings, self._records)
        self._readers = {large: reader_processes(settings) for large in (False, True)}
        self._scanners: dict[str, Scanner] = {}
        self._lanes: list[Lane] = []
        recogniser = Recogniser(catalog, sources, settings, self._wake_all)
        for each in [context.observer(source) for source in sources]:
            self._scanners[each.source.name] = self._follow(each, tickets[each.source.name])
        _start(lambda: remove_stale_copies(sources, settings))
        _start(lambda: keep_copies(sources, catalog))
        _start(self._indexer.run)
        if settings.semantic:
            _start(embedder.run)
        _start(recogniser.run)
        _start(catalog.file.verify)

    def scan(self, tickets: Mapping[str, str], folders: list[str] | None) -> None:
        for name, ticket in tickets.items():
            if folders is None:
                self._scanners[name].scan_soon(ticket)
            else:
                self._scanners[name].written(folders, ticket)

    def _wake_all(self) -> None:
        self._indexer.wake.set()
        for lane in self._lanes:
            lane.wake.set()

    def _look_at(self, file: Location) -> None:
        if scanner := self._scanners.get(file.source):
            scanner.touch([file.parent.path])

    def _follow(self, observer: SourceObserver, ticket: str) -> Scanner:
        def found() -> None:
            self._indexer.wake.set()
            for lane in lanes:
                lane.wake.set()

        context, catalog = self._context, self._context.catalog
        sampler = Sampler(observer.source, catalog, self._records)
        moves = MoveFollower(observer, catalog, context.grant)
        scanner = Scanner(observer, catalog, sampler, context.nesting, moves, ticket, found)
        lanes = [
            Lane(context, observer, scanner, readers, self._indexer.wake.set, self._wake_all, large=large)
            for large, readers in self._readers.items()
        ]
        self._lanes += lanes
        _start(scanner.run)
        for lane in lanes:
            _start(lane.run)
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
    if isinstance(error, NoSpace) or getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT):
        log.error(DISK_FULL)
    else:
        log.error("The worker failed", exc_info=error)
    os._exit(1)
