"""Keeps one worker process running, and makes the catalog again when it is lost or damaged."""

import logging
import pickle
import sqlite3
import subprocess
import sys
import threading
import time
import uuid
from collections.abc import Iterable
from contextlib import suppress

from pocketleaf.catalog import Catalog
from pocketleaf.errors import Rebuilding
from pocketleaf.settings import Settings

log = logging.getLogger(__name__)

CATALOG_DAMAGED = 3
CHECK_EVERY = 0.5
LONGEST_RESTART_DELAY = 30.0
# A worker that lives this long did not fail for the same reason as the one before it.
HEALTHY_AFTER = 20.0


class Supervisor:
    def __init__(self, settings: Settings, catalog: Catalog) -> None:
        # A source is up to date once the catalog shows the ticket that it has here.
        self.tickets = {source.name: uuid.uuid4().hex for source in settings.sources}
        # How many workers in a row have died young.
        self.failures = 0
        self._settings = settings
        self._catalog = catalog
        self._process: subprocess.Popen[bytes] | None = None
        self._started = 0.0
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
            self._end_worker()

    def scan(self, sources: Iterable[str]) -> None:
        with self._lock:
            asked = {name: uuid.uuid4().hex for name in sources}
            self.tickets |= asked
            self._send((asked, None))

    def look_at(self, source: str, folders: Iterable[str]) -> None:
        """Lists only these folders, and whatever in them looks changed."""
        with self._lock:
            self.tickets[source] = ticket = uuid.uuid4().hex
            self._send(({source: ticket}, list(folders)))

    def reconfigure(self, settings: Settings) -> None:
        """For another set of sources. The new worker carries on where the old one was."""
        with self._lock:
            self._settings = settings
            self.tickets = {
                source.name: self.tickets.get(source.name) or uuid.uuid4().hex for source in settings.sources
            }
            if self._process:
                self._end_worker()
                self._start_worker()

    def _supervise(self) -> None:
        while not self._stopping.wait(min(CHECK_EVERY * 2**self.failures, LONGEST_RESTART_DELAY)):
            try:
                self._check()
            except (OSError, sqlite3.Error, Rebuilding) as error:
                self.failures += 1
                log.error("Indexing can't be started: %s", error)

    def _check(self) -> None:
        with self._lock:
            exit_code = self._process.poll() if self._process else None
            trouble = "is damaged" if exit_code == CATALOG_DAMAGED else self._catalog.file.trouble()
            if time.monotonic() - self._started > HEALTHY_AFTER:
                self.failures = 0
            if trouble:
                if self._process or self._catalog.file.path.exists():
                    log.warning("The catalog %s, so it is being rebuilt", trouble)
                self._end_worker()
                self._catalog.file.recreate()
            elif exit_code is not None:
                log.warning("The worker ended (exit status %d) and is started again", exit_code)
                self.failures += 1
                self._end_worker()
            if not self._process:
                self._start_worker()

    def _start_worker(self) -> None:
        # -P: a module in the current folder, which may be a source, must not be imported.
        # Its own session: Ctrl-C is for the server, which then ends the worker.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "pocketleaf.sync.worker"],
            stdin=subprocess.PIPE,
            start_new_session=True,
        )
        self._started = time.monotonic()
        # Through the pipe, because anyone on the machine can read a command line.
        self._send((self._settings, self.tickets))

    def _send(self, message: object) -> None:
        if self._process and self._process.stdin:
            with suppress(BrokenPipeError):  # The next worker gets the current tickets at its start.
                self._process.stdin.write(pickle.dumps(message))
                self._process.stdin.flush()

    def _end_worker(self) -> None:
        if process := self._process:
            self._process = None
            process.kill()
            process.communicate()
