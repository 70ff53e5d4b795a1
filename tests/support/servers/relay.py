"""Stands between a client and a server, to count what passes, delay it, hold it back or add TLS."""

import asyncio
import threading
from contextlib import suppress


class Relay:
    def __init__(self, port, round_trip=0.0, tls=None):
        self._tls = tls
        self.bytes_down = self.bytes_up = 0
        self.held = threading.Event()
        self._limit = None
        self._holds_down = True
        self._drop = False
        self._target = port
        self._delay = round_trip / 2

    def __enter__(self):
        ready = threading.Event()
        self._thread = threading.Thread(target=lambda: asyncio.run(self._serve(ready)), daemon=True)
        self._thread.start()
        ready.wait()
        return self

    def __exit__(self, *_):
        self._loop.call_soon_threadsafe(self._ended.set)
        self._thread.join()

    def hold_after(self, size, down=True):
        """Lets about `size` more bytes come down, or go up, then sets `held` and waits for `release`."""
        self.held.clear()
        self._holds_down = down
        self._limit = self._passed(down) + size

    def release(self, drop=False):
        """`drop` loses all that the held connections still had to send."""
        self._drop = drop
        self._limit = None

    def _passed(self, down):
        return self.bytes_down if down else self.bytes_up

    async def _serve(self, ready):
        self._loop, self._ended = asyncio.get_running_loop(), asyncio.Event()
        server = await asyncio.start_server(self._connect, "127.0.0.1", 0, ssl=self._tls)
        self.port = server.sockets[0].getsockname()[1]
        ready.set()
        await self._ended.wait()
        server.close()

    async def _connect(self, from_client, to_client):
        writers, pumps = [to_client], []
        try:
            with suppress(OSError, asyncio.CancelledError):
                # TCP's handshake is a round trip too.
                await asyncio.sleep(2 * self._delay)
                from_server, to_server = await asyncio.open_connection("127.0.0.1", self._target)
                writers.append(to_server)
                pumps = [
                    asyncio.create_task(self._pump(from_client, to_server, down=False)),
                    asyncio.create_task(self._pump(from_server, to_client, down=True)),
                ]
                await asyncio.wait(pumps, return_when=asyncio.FIRST_COMPLETED)
                await asyncio.sleep(2 * self._delay)
        finally:
            for pump in pumps:
                pump.cancel()
            for writer in writers:
                writer.transport.abort() if self._ended.is_set() else writer.close()

    async def _pump(self, reader, writer, down):
        held = False
        with suppress(OSError):
            while data := await reader.read(65536):
                while (
                    down == self._holds_down and self._limit is not None and self._passed(down) >= self._limit
                ):
                    held = True
                    self.held.set()
                    await asyncio.sleep(0.01)
                if held and self._drop:
                    continue
                self.bytes_down += len(data) if down else 0
                self.bytes_up += 0 if down else len(data)
                if self._delay:
                    self._loop.call_later(self._delay, _write, writer, data)
                else:
                    _write(writer, data)
                await writer.drain()


def _write(writer, data):
    if not writer.is_closing():
        writer.write(data)
