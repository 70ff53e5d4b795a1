"""The supervisor keeps one worker process running, and remakes the catalog when it is lost or damaged."""

import logging
import sqlite3
import threading
import time
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from multiprocessing.connection import Connection

from pocketleaf.catalog import Catalog
from pocketleaf.catalog.file import CatalogDamaged
from pocketleaf.catalog.sources import SourceState
from pocketleaf.processes import ChildProcess
from pocketleaf.settings import Settings

log = logging.getLogger(__name__)

CATALOG_DAMAGED = 3
CHECK_EVERY = 0.5
LONGEST_RESTART_DELAY = 30.0
# A worker that lives this long did not fail for the same reason as the one before it.
HEALTHY_AFTER = 20.0


WorkerMain = Callable[[Settings, dict[str, str], Connection], None]


class Supervisor:
    def __init__(self, settings: Settings, catalog: Catalog, run_worker: WorkerMain) -> None:
        # A source is up to date once the catalog shows the ticket that it has here.
        self.tickets = {source.name: uuid.uuid4().hex for source in settings.sources}
        # How many workers in a row have died soon after their start.
        self.failures = 0
        self._settings = settings
        self._catalog = catalog
        self._run_worker = run_worker
        self._worker: ChildProcess | None = None
        self._started = 0.0
        self._pauses = 0
        self._lock = threading.RLock()
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._supervise, daemon=True)

    def start(self) -> None:
        self._check()
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._thread.join()
        with self._lock:
            self._stop_worker()

    def scan(self, sources: Iterable[str]) -> None:
        with self._lock:
            asked = {name: uuid.uuid4().hex for name in sources}
            self.tickets |= asked
            self._send((asked, None))

    def is_scanning(self, state: SourceState) -> bool:
        """Tell whether a scan of the source was asked for and has not ended."""
        return state.ticket != self.tickets.get(state.name, state.ticket)

    def look_at(self, source: str, folders: Iterable[str]) -> None:
        """Have the worker list only these folders, and whatever in them looks changed."""
        with self._lock:
            self.tickets[source] = ticket = uuid.uuid4().hex
            self._send(({source: ticket}, list(folders)))

    def reconfigure(self, settings: Settings) -> None:
        """Restart the worker for another set of sources. It carries on where the old one was."""
        with self._lock:
            self._settings = settings
            self.tickets = {source.name: uuid.uuid4().hex for source in settings.sources}
            if self._worker:
                self._stop_worker()
                self._start_worker()

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Run no worker during the block, so that the caller alone writes the index."""
        with self._lock:
            was_running = self._worker is not None
            self._pauses += 1
            self._stop_worker()
        try:
            yield
        finally:
            with self._lock:
                self._pauses -= 1
                self.tickets = {name: uuid.uuid4().hex for name in self.tickets}
                if was_running and not self._stopping.is_set():
                    self._check()

    def _supervise(self) -> None:
        while not self._stopping.wait(min(CHECK_EVERY * 2**self.failures, LONGEST_RESTART_DELAY)):
            try:
                self._check()
            except (OSError, sqlite3.Error, CatalogDamaged) as error:
                self.failures += 1
                log.error("Indexing can't be started: %s", error)

    def _check(self) -> None:
        with self._lock:
            if self._pauses:
                return
            exit_code = self._worker.process.poll() if self._worker else None
            problem = "is damaged" if exit_code == CATALOG_DAMAGED else self._catalog.file.problem()
            if time.monotonic() - self._started > HEALTHY_AFTER:
                self.failures = 0
            if problem:
                if self._worker or self._catalog.file.path.exists():
                    log.warning("The catalog %s, so it is being rebuilt", problem)
                self._stop_worker()
                self._catalog.file.recreate()
            elif exit_code is not None:
                log.warning("The worker ended (exit status %d) and is started again", exit_code)
                self.failures += 1
                self._stop_worker()
            if not self._worker:
                self._start_worker()

    def _start_worker(self) -> None:
        run = partial(self._run_worker, self._settings, self.tickets)
        # Ctrl-C is for the server, which then ends the worker.
        self._worker = ChildProcess("pocketleaf.sync.worker", run, own_session=True)
        self._started = time.monotonic()

    def _send(self, message: object) -> None:
        # If the worker has died, the next one gets the current tickets at its start.
        if self._worker:
            self._worker.send(message)

    def _stop_worker(self) -> None:
        if worker := self._worker:
            self._worker = None
            worker.stop()
