"""Pages take turns. Many threads at once would spend their time on handing over the interpreter's lock."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache

AT_ONCE = 2
# A page that takes longer is probably waiting for a source, and goes on beside the next ones.
TURN_SECONDS = 0.1


class Turns:
    def __init__(self) -> None:
        self._free = asyncio.Semaphore(AT_ONCE)

    @asynccontextmanager
    async def take(self) -> AsyncIterator[None]:
        await self._free.acquire()
        end_once = cache(self._free.release)
        timer = asyncio.get_running_loop().call_later(TURN_SECONDS, end_once)
        try:
            yield
        finally:
            timer.cancel()
            end_once()
