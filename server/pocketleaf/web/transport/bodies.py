"""A request's body as plain chunks, for a handler's thread."""

from collections.abc import AsyncIterator, Iterator

import anyio
from starlette.requests import ClientDisconnect, Request

from pocketleaf.errors import BadInput

# A trip between threads costs as much as moving many kilobytes.
_BATCH_BYTES = 1024 * 1024
_SILENCE_SECONDS = 120


def chunks_of(request: Request) -> Iterator[bytes]:
    """Asks for no more than is being written, so memory stays flat. Raises if the sender breaks off."""
    stream = request.stream()
    while batch := anyio.from_thread.run(_batch, stream):
        yield batch


async def _batch(stream: AsyncIterator[bytes]) -> bytes:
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
