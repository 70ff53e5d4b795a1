"""These tools keep a slow source from holding up the rest of the program."""

import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import TypeVar

from pocketleaf.storage.failures import Slow

T = TypeVar("T")

# A scan and its two readers never queue deeper than this many calls for each slot.
_QUEUED_PER_SLOT = 3
_QUEUE_WAIT_SECONDS = 0.5


def run_in_background(call: Callable[[], T]) -> Future[T]:
    """Run a call on a daemon thread, which unlike an executor's does not delay the exit if it hangs."""
    future: Future[T] = Future()

    def run() -> None:
        try:
            future.set_result(call())
        except Exception as error:  # noqa: BLE001
            future.set_exception(error)

    threading.Thread(target=run, name="source", daemon=True).start()
    return future


class CallLimiter:
    """A CallLimiter bounds the calls to one server, and measures how long all of them have waited."""

    def __init__(self, count: int, server: str) -> None:
        self._free = threading.BoundedSemaphore(count)
        self._max_queue = _QUEUED_PER_SLOT * count
        self._server = server
        self._lock = threading.Lock()
        self._calls = 0
        self._since = 0.0

    @property
    def silence(self) -> float:
        with self._lock:
            return time.monotonic() - self._since if self._calls else 0.0

    @contextmanager
    def slot(self) -> Iterator[None]:
        """Wait for a slot. A long queue at a silent server gets `Slow`, or it would tie up every thread."""
        with self.counted() as position:
            while not self._free.acquire(timeout=_QUEUE_WAIT_SECONDS):
                if position > self._max_queue and self.silence > _QUEUE_WAIT_SECONDS:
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
            position = self._calls
        try:
            yield position
            self._since = time.monotonic()
        finally:
            with self._lock:
                self._calls -= 1
