"""Limits the calls to one server, and notices when all of them are left waiting."""

import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import TypeVar

from pocketleaf.storage.failures import Slow

T = TypeVar("T")

# A scan and its two readers never queue deeper than this many calls for each slot.
_USUAL_DEPTH = 3
_CROWD_PATIENCE = 0.5


def run_in_background(call: Callable[[], T]) -> Future[T]:
    """On a thread of its own: unlike an executor's, one that hangs does not hold up the program's exit."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(call())
        except Exception as error:  # noqa: BLE001
            future.set_exception(error)

    threading.Thread(target=run, name="source", daemon=True).start()
    return future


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
