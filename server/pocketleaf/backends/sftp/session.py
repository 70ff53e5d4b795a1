"""One SSH connection, for use from any thread."""

import asyncio
import time
from collections.abc import Awaitable, Coroutine
from concurrent.futures import Future, wait
from pathlib import Path
from typing import Any, TypeVar

import asyncssh

from pocketleaf.backends.sftp import SshSettings
from pocketleaf.backends.sftp.connection import connect

T = TypeVar("T")


class Session:
    """Times out on silence, not on duration: a huge folder or a slow line is not an outage.

    SSH's keep-alive is not enough, as a server whose disk hangs still answers it.
    """

    def __init__(self, settings: SshSettings, data_dir: Path) -> None:
        self._files = connect(settings, data_dir)
        self.connection: asyncssh.SSHClientConnection = self._files.client
        self._timeout = settings.timeout
        self._heard = time.monotonic()
        self._given_up = False
        self._closed = False

    @property
    def is_open(self) -> bool:
        return not self._closed and not self.connection.is_closed()

    def heard(self) -> None:
        self._heard = time.monotonic()

    async def reply(self, request: Awaitable[T]) -> T:
        """Awaits one step of a longer job, and counts it as a sign of life."""
        result = await request
        self.heard()
        return result

    def start(self, job: Coroutine[Any, Any, T]) -> Future[T]:
        return asyncio.run_coroutine_threadsafe(self.reply(job), self._files.loop)

    def finish(self, future: Future[T]) -> T:
        began = time.monotonic()
        while not future.done():
            patience = max(began, self._heard) + self._timeout - time.monotonic()
            if patience <= 0:
                self._given_up = True
                self.close()
                raise TimeoutError
            wait([future], patience)
        if future.exception() and not self.is_open:
            raise TimeoutError if self._given_up else ConnectionResetError
        return future.result()

    def run(self, job: Coroutine[Any, Any, T]) -> T:
        return self.finish(self.start(job))

    def close(self) -> None:
        """Every request that still waits fails at once."""
        self._closed = True
        self._files.loop.call_soon_threadsafe(self.connection.abort)
