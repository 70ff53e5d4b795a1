"""A response whose bytes come from a source, chunk by chunk."""

import logging
from collections.abc import Generator, Mapping

import anyio
from starlette.responses import StreamingResponse
from starlette.types import Receive, Scope, Send

from pocketleaf.errors import PocketleafError

log = logging.getLogger(__name__)


class Stream(StreamingResponse):
    """Make it in a handler's thread: it reads the first chunk, so a failure still gets its own status."""

    def __init__(
        self, chunks: Generator[bytes, None, None], status: int, headers: Mapping[str, str], media_type: str
    ) -> None:
        self._chunks = chunks
        self._ready: bytes | None = next(chunks, b"")
        self._whole = True
        super().__init__((), status, headers, media_type)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            # The server's `send` does not fail when the client has left, so its leaving is listened for.
            async with anyio.create_task_group() as tasks:

                async def stop_when_left() -> None:
                    await self.listen_for_disconnect(receive)
                    tasks.cancel_scope.cancel()

                tasks.start_soon(stop_when_left)
                await self._send_all(send)
                tasks.cancel_scope.cancel()
        finally:
            with anyio.CancelScope(shield=True):
                await anyio.to_thread.run_sync(self._chunks.close)

    async def _send_all(self, send: Send) -> None:
        await send({"type": "http.response.start", "status": self.status_code, "headers": self.raw_headers})
        while (chunk := self._ready) is not None:
            # The next chunk is fetched while this one goes out, so that neither line waits for the other.
            async with anyio.create_task_group() as both:
                both.start_soon(anyio.to_thread.run_sync, self._fetch)
                await anyio.lowlevel.checkpoint()
                await send({"type": "http.response.body", "body": chunk, "more_body": True})
        # A reply that stays unfinished tells the client that it did not get everything.
        if self._whole:
            await send({"type": "http.response.body"})

    def _fetch(self) -> None:
        try:
            self._ready = next(self._chunks, None)
        except PocketleafError as error:
            log.warning("A download was cut short: %s", error)
            self._ready, self._whole = None, False
