"""An SshSession is one SSH connection that any thread can use."""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Iterable, Iterator
from concurrent.futures import Future, wait
from pathlib import Path
from typing import TypeVar

import asyncssh

from pocketleaf.backends.sftp import SshSettings
from pocketleaf.backends.sftp.connection import connect

T = TypeVar("T")


class SshSession:
    """A session times out on silence, not on duration: a huge folder or a slow line is not an outage.

    SSH's keep-alive is not enough, as a server whose disk hangs still answers it.
    """

    def __init__(self, settings: SshSettings, data_dir: Path) -> None:
        self._files = connect(settings, data_dir)
        self.connection: asyncssh.SSHClientConnection = self._files.client
        self._timeout = settings.timeout
        self._last_reply = time.monotonic()
        self._timed_out = False
        self._closed = False

    @property
    def is_open(self) -> bool:
        return not self._closed and not self.connection.is_closed()

    def note_reply(self) -> None:
        self._last_reply = time.monotonic()

    async def reply(self, request: Awaitable[T]) -> T:
        """Await one step of a longer job, and restart the timeout."""
        result = await request
        self.note_reply()
        return result

    def start(self, job: Awaitable[T]) -> Future[T]:
        return asyncio.run_coroutine_threadsafe(self.reply(job), self._files.loop)

    def _finish(self, future: Future[T]) -> T:
        began = time.monotonic()
        while not future.done():
            wait_seconds = max(began, self._last_reply) + self._timeout - time.monotonic()
            if wait_seconds <= 0:
                self._timed_out = True
                self.close()
                raise TimeoutError
            wait([future], wait_seconds)
        if future.exception() and not self.is_open:
            raise TimeoutError if self._timed_out else ConnectionResetError
        return future.result()

    def run(self, job: Awaitable[T]) -> T:
        return self._finish(self.start(job))

    def pipeline(self, jobs: Iterable[Awaitable[T]], ahead: int) -> Iterator[T]:
        """Yield the jobs' results in order, with `ahead` more under way to hide the round trips."""
        started: deque[Future[T]] = deque()
        for job in jobs:
            started.append(self.start(job))
            if len(started) > ahead:
                yield self._finish(started.popleft())
        while started:
            yield self._finish(started.popleft())

    def close(self) -> None:
        """Close the connection, which fails every waiting request at once."""
        self._closed = True
        self._files.loop.call_soon_threadsafe(self.connection.abort)
