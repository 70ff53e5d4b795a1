"""Limits the calls to one server, and notices when all of them are left waiting."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from pocketleaf.storage.failures import Slow

# A scan and its two readers never queue deeper than this many calls for each slot.
_USUAL_DEPTH = 3
_CROWD_PATIENCE = 0.5


class Slots:
    def __init__(self, count: int, server: str) -> None:
        self._free = threading.BoundedSemaphore(count)
        self._crowd = _USUAL_DEPTH * count
        self._server = server
        self._lock = threading.Lock()
        self._calls = 0
        self._since = 0.0

    @property
    def silence(self) -> float:
        with self._lock:
            return time.monotonic() - self._since if self._calls else 0.0

    @contextmanager
    def taken(self) -> Iterator[None]:
        """A crowd at a silent server is sent away, or it would tie up the threads that serve the rest."""
        with self.counted() as place:
            while not self._free.acquire(timeout=_CROWD_PATIENCE):
                if place > self._crowd and self.silence > _CROWD_PATIENCE:
                    raise Slow(f"{self._server} is slow to answer, and has too many requests waiting.")
            try:
                yield
            finally:
                self._free.release()

    @contextmanager
    def counted(self) -> Iterator[int]:
        with self._lock:
            if not self._calls:
                self._since = time.monotonic()
            self._calls += 1
            place = self._calls
        try:
            yield place
            self._since = time.monotonic()
        finally:
            with self._lock:
                self._calls -= 1
