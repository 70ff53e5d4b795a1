"""A response whose bytes come from a source, chunk by chunk."""

import logging
from collections.abc import Generator, Mapping
from itertools import chain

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
        super().__init__(chain([next(chunks, b"")], chunks), status, headers, media_type)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            # The server's `send` does not fail when the client has left, so its leaving is listened for.
            async with anyio.create_task_group() as tasks:

                async def stop_when_left() -> None:
                    await self.listen_for_disconnect(receive)
                    tasks.cancel_scope.cancel()

                tasks.start_soon(stop_when_left)
                try:
                    await self.stream_response(send)
                except PocketleafError as error:
                    # The reply stays unfinished, which tells the client that it did not get everything.
                    log.warning("A download was cut short: %s", error)
                tasks.cancel_scope.cancel()
        finally:
            with anyio.CancelScope(shield=True):
                await anyio.to_thread.run_sync(self._chunks.close)
