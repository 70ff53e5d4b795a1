"""This module moves large bodies between a client and a handler's thread, chunk by chunk."""

import logging
from collections.abc import Generator, Iterator, Mapping

import anyio
from starlette.requests import Request
from starlette.responses import StreamingResponse
from starlette.types import Receive, Scope, Send

from pocketleaf.errors import BadInput, PocketleafError

log = logging.getLogger(__name__)
# A trip between threads costs as much as moving many kilobytes.
_BATCH_BYTES = 1024 * 1024
# On a slow line a batch is smaller, so that little is lost if the line goes silent.
_BATCH_SECONDS = 0.5
_SILENCE_SECONDS = 120


class Download(StreamingResponse):
    """A Download reads its first chunk when it is made, so that a failure still gets its own status.

    Make it in a handler's thread.
    """

    def __init__(
        self, chunks: Generator[bytes, None, None], status: int, headers: Mapping[str, str], media_type: str
    ) -> None:
        self._chunks = chunks
        self._ready: bytes | None = next(chunks, b"")
        self._complete = True
        super().__init__((), status, headers, media_type)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await super().__call__(scope, receive, send)
        finally:
            with anyio.CancelScope(shield=True):
                await anyio.to_thread.run_sync(self._chunks.close)

    async def stream_response(self, send: Send) -> None:
        await send({"type": "http.response.start", "status": self.status_code, "headers": self.raw_headers})
        while (chunk := self._ready) is not None:
            # The next chunk is fetched while this one goes out, so that neither line waits for the other.
            async with anyio.create_task_group() as both:
                both.start_soon(anyio.to_thread.run_sync, self._fetch)
                await anyio.lowlevel.checkpoint()
                await send({"type": "http.response.body", "body": chunk, "more_body": True})
        # A reply that stays unfinished tells the client that it did not get everything.
        if self._complete:
            await send({"type": "http.response.body"})

    def _fetch(self) -> None:
        try:
            self._ready = next(self._chunks, None)
        except PocketleafError as error:
            log.warning("A download was cut short: %s", error)
            self._ready, self._complete = None, False


def read_upload(request: Request) -> Iterator[bytes]:
    """Yield the body only as fast as it is used, so that memory stays flat.

    If it breaks off, yield what has come and then raise.
    """
    body = _Body(request.receive)
    while not body.is_whole:
        if body.broke_off:
            raise BadInput("The upload broke off, so nothing was written.")
        if batch := anyio.from_thread.run(body.read_batch):
            yield batch


class _Body:
    def __init__(self, receive: Receive) -> None:
        self._receive = receive
        self.is_whole = self.broke_off = False

    async def read_batch(self) -> bytes:
        parts: list[bytes] = []
        size = 0
        with anyio.move_on_after(_SILENCE_SECONDS) as waiting:
            while size < _BATCH_BYTES and not (self.is_whole or self.broke_off):
                message = await self._receive()
                self.broke_off = message["type"] == "http.disconnect"
                self.is_whole = not (self.broke_off or message.get("more_body"))
                parts.append(message.get("body", b""))
                size += len(parts[-1])
                if size:
                    waiting.deadline = min(waiting.deadline, anyio.current_time() + _BATCH_SECONDS)
        self.broke_off |= waiting.cancelled_caught and not size
        return b"".join(parts)
