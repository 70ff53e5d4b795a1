"""The code that runs in a decoder process, one job at a time."""

import marshal
import mimetypes
import resource
import signal
from collections.abc import Callable, Generator, Mapping
from contextlib import suppress
from functools import lru_cache
from multiprocessing.connection import Connection
from typing import Any, NamedTuple

from pocketleaf.content.file import File
from pocketleaf.content.text import clean
from pocketleaf.errors import NotFound, Unreadable
from pocketleaf.model import Location, Node, NodeType

BLOCK_BYTES = 512 * 1024

_channel: Connection | None = None


class Job(NamedTuple):
    """A Job is a call of `function` with a file and these further arguments."""

    function: Callable[..., object]
    args: tuple[object, ...]
    kwargs: Mapping[str, object]
    expected: str


class _ParentFiles:
    """Reads one version of a file through the parent. Decoders jump about, so the blocks are cached."""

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
    """Return the same object for the same file, so that a decoder can cache what it parsed."""
    location = Location(*description[0])
    return File(location, Node(location.name, NodeType.FILE, *description[1:]), _ParentFiles(root_parts))


def _exchange(kind: str, value: object) -> Any:
    assert _channel
    # Not pickled: a hostile file may have taken over this process, and unpickling runs code.
    _channel.send_bytes(marshal.dumps((kind, value)))  # type: ignore[arg-type]
    return _channel.recv()


def _run(job: Job, file: File) -> tuple[str, object]:
    try:
        return "done", job.function(file, *job.args, **job.kwargs)
    except Unreadable as error:
        return "unreadable", str(error)
    except ImportError as error:
        return "unreadable", f"The server lacks a library for this type of file: {error}."
    except MemoryError:
        return "unreadable", "Reading it needs more memory than a file is allowed."
    except Exception:  # noqa: BLE001 (a damaged file can make a library raise anything)
        return "unreadable", f"It is damaged, or it is not {job.expected}.{_real_type(file)}"


def _real_type(file: File) -> str:
    """Return a sentence that names the type of the first bytes, if the name promises another."""
    import filetype

    found = filetype.guess(file.head)
    # Many types are zip archives inside.
    if not found or found.extension == "zip" or found.mime == mimetypes.guess_type(file.location.name)[0]:
        return ""
    return f" It begins like a .{found.extension} file."


def is_current_process() -> bool:
    return _channel is not None


def serve(seconds: float, memory: int, channel: Connection) -> None:
    """Run the jobs that arrive, each within `seconds` of processor time and `memory` bytes."""
    global _channel
    _channel = channel
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(ValueError):  # macOS has no such limit.
        resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))
    message = channel.recv()
    while True:
        job, root_parts, description = message
        # The signal's default action ends the process, even in the middle of a C library.
        signal.setitimer(signal.ITIMER_PROF, seconds)
        message = _exchange(*clean(_run(job, _file(root_parts, description))))
