"""A helper process. It does one job at a time, and ends when the process that started it does."""

import marshal
import mimetypes
import resource
import signal
import sys
from collections.abc import Generator
from contextlib import suppress
from functools import lru_cache
from importlib import import_module
from multiprocessing.connection import Connection
from typing import Any

from pocketleaf.content.file import File
from pocketleaf.errors import NotFound, Unreadable
from pocketleaf.model import Location, Node, NodeType

BLOCK_BYTES = 512 * 1024

_channel: Any = None


class _Parent:
    """The origin of one version of a file. Decoders jump about, so the blocks that they read are kept."""

    def __init__(self, root_parts: tuple[str, ...]) -> None:
        self.root_parts = root_parts
        self._block = lru_cache(maxsize=64)(self._fetch)

    def open(self, path: str) -> File:
        if not (description := _exchange("open", path)):
            raise NotFound(path)
        return _file.__wrapped__(self.root_parts, description)

    def stream(self, path: str, start: int, end: int) -> Generator[bytes, None, None]:
        if end - start > 4 * BLOCK_BYTES:
            step = 16 * BLOCK_BYTES
            yield from (_exchange("read", (path, at, min(at + step, end))) for at in range(start, end, step))
        else:
            for at in range(start - start % BLOCK_BYTES, end, BLOCK_BYTES):
                yield self._block(path, at)[max(start - at, 0) : end - at]

    def _fetch(self, path: str, at: int) -> Any:
        return _exchange("read", (path, at, at + BLOCK_BYTES))


@lru_cache(maxsize=1)
def _file(root_parts: tuple[str, ...], description: tuple[Any, ...]) -> File:
    """The same object for the same file, so that a decoder can cache what it parsed."""
    location = Location(*description[0])
    return File(location, Node(location.name, NodeType.FILE, *description[1:]), _Parent(root_parts))


def _exchange(kind: str, value: Any) -> Any:
    _channel.send_bytes(marshal.dumps((kind, value)))
    return marshal.loads(_channel.recv_bytes())


def _do(task: str, file: File, arguments: dict[str, Any]) -> tuple[str, Any]:
    module, _, function = task.partition(".")
    try:
        decoder = import_module(f"pocketleaf.content.decoders.{module}")
    except ImportError as error:
        return "unreadable", f"The server lacks a library for this type of file: {error}."
    try:
        return "done", getattr(decoder, function)(file, **arguments)
    except Unreadable as error:
        return "unreadable", str(error)
    except MemoryError:
        return "unreadable", "Reading it needs more memory than a file is allowed."
    except Exception:  # noqa: BLE001 (a damaged file can make a library raise anything)
        return "unreadable", f"It is damaged, or it is not {decoder.READS}.{_real_type(file)}"


def _real_type(file: File) -> str:
    """For a file whose name says one thing and whose first bytes say another."""
    import filetype

    found = filetype.guess(file.head)
    # Many types are zip archives inside.
    if not found or found.extension == "zip" or found.mime == mimetypes.guess_type(file.location.name)[0]:
        return ""
    return f" It begins like a .{found.extension} file."


def main(seconds: float, memory: int) -> None:
    global _channel
    _channel = Connection(sys.stdin.fileno())
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(ValueError):  # macOS has no such limit.
        resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))
    job = marshal.loads(_channel.recv_bytes())
    while True:
        task, root_parts, description, arguments = job
        # The signal's default action ends the process, even in the middle of a C library.
        signal.setitimer(signal.ITIMER_PROF, seconds)
        job = _exchange(*_do(task, _file(root_parts, description), arguments))


if __name__ == "__main__":
    with suppress(EOFError, OSError, KeyboardInterrupt):
        main(float(sys.argv[1]), int(sys.argv[2]))
