"""This module moves large bodies between a client and a handler's thread, chunk by chunk."""

import logging
from collections.abc import AsyncIterator, Generator, Iterator, Mapping

import anyio
from starlette.requests import ClientDisconnect, Request
from starlette.responses import StreamingResponse
from starlette.types import Receive, Scope, Send

from pocketleaf.errors import BadInput, PocketleafError

log = logging.getLogger(__name__)
# A trip between threads costs as much as moving many kilobytes.
_BATCH_BYTES = 1024 * 1024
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
    """Yield the body only as fast as it is used, so that memory stays flat. Raise if it breaks off."""
    stream = request.stream()
    while batch := anyio.from_thread.run(_read_batch, stream):
        yield batch


async def _read_batch(stream: AsyncIterator[bytes]) -> bytes:
    parts: list[bytes] = []
    size = 0
    try:
        while size < _BATCH_BYTES:
            with anyio.fail_after(_SILENCE_SECONDS):
                parts.append(await anext(stream))
            size += len(parts[-1])
    except StopAsyncIteration:
        pass
    except (ClientDisconnect, TimeoutError):
        raise BadInput("The upload broke off, so nothing was written.") from None
    return b"".join(parts)
