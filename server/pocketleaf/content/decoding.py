"""Runs the functions that parse complex files in child processes, with limits on time and memory.

A child has no access to the sources. It asks for the ranges that it needs, so a file on a remote
source is never copied whole, and a decoder that crashes or explodes takes only its process with it.
"""

import atexit
import marshal
import resource
import signal
import threading
import time
from collections.abc import Callable, Generator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache, partial, wraps
from multiprocessing.connection import Connection
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

from pocketleaf.content.file import File, FileOrigin
from pocketleaf.content.media_types import media_type_of
from pocketleaf.content.text import clean
from pocketleaf.errors import NotFound, Unreadable
from pocketleaf.model import Location, Node
from pocketleaf.processes import ChildProcess, ProcessPool

P = ParamSpec("P")
T = TypeVar("T")

# A child waits for its source, so one that is slow must not get them all.
MAX_PROCESSES, MAX_PROCESSES_PER_SOURCE = 6, 4
MAX_CPU_SECONDS = 20
MAX_MEMORY_BYTES = 2 << 30
BLOCK_BYTES = 512 * 1024
ENCRYPTED = "It is protected by a password."
OUT_OF_MEMORY = "Reading it needs more memory than a file is allowed."

# On a busy machine a job takes longer than its processor time.
_WALL_TIME_FACTOR = 4
# Set only in a child.
_parent: Connection | None = None


@dataclass(frozen=True)
class Decoder:
    """A Decoder decorates a function of a file, so that every call of it runs in a child process.

    The function returns built-in values only, such as a `TypedDict`. Whatever goes wrong in it reaches the
    caller as `Unreadable`, with the cause. `expected` completes "It is damaged, or it is not …".
    """

    expected: str

    def __call__(self, function: Callable[Concatenate[File, P], T]) -> Callable[Concatenate[File, P], T]:
        @wraps(function)
        def decode(file: File, /, *args: P.args, **kwargs: P.kwargs) -> T:
            if _parent:
                return function(file, *args, **kwargs)
            return cast(T, _pool.run(partial(_call, self.expected, decode, args, kwargs), file))

        return decode


class DecoderPool:
    def __init__(self, seconds: float = MAX_CPU_SECONDS, memory: int = MAX_MEMORY_BYTES) -> None:
        self._seconds = seconds
        self._free = threading.Semaphore(MAX_PROCESSES)
        self._shares: dict[str, threading.Semaphore] = {}
        self.processes = ProcessPool(
            partial(ChildProcess, "decoder", partial(_serve, seconds, memory), untrusted=True)
        )
        atexit.register(self.processes.close)

    def run(self, job: Callable[[File], tuple[str, object]], file: File) -> object:
        """Send the job to a child, and answer its requests for bytes until it has a result."""
        files = {file.location.path: file}
        message: object = (job, file.origin.root_parts, file.chosen_encoding, file.location, file.node)
        remaining = self._seconds * _WALL_TIME_FACTOR
        share = self._shares.setdefault(
            file.location.source.id, threading.Semaphore(MAX_PROCESSES_PER_SOURCE)
        )
        with share, self._free, self.processes.borrow() as child:
            while True:
                began = time.monotonic()
                kind, value = self._exchange(child, message, remaining)
                # Waiting for a slow source is not held against the file.
                remaining -= time.monotonic() - began
                if kind == "read":
                    path, start, end = value
                    message = files[path].read(start, end)
                elif kind == "open":
                    # A database's log is the only other file that a decoder has any business with.
                    log = file.sibling(f"/{value}") if value == f"{file.location.path}-wal" else None
                    if log:
                        files[value] = log
                    message = log and (log.location, log.node)
                else:
                    break
        if kind == "unreadable":
            raise Unreadable(value)
        return value

    def _exchange(self, child: ChildProcess, message: object, seconds: float) -> Any:
        try:
            child.send(message)
            if child.channel.poll(max(seconds, 0)):
                # Not pickled: a hostile file may have taken over the child, and unpickling runs code.
                return marshal.loads(child.channel.recv_bytes())
        except (EOFError, OSError):
            if child.process.wait() != -signal.SIGPROF:
                raise Unreadable("It is damaged, or needs more memory than a file is allowed.") from None
        raise Unreadable(f"Reading it takes more than the {self._seconds:g} seconds that a file is allowed.")


# The functions from here on run in the child.
def _serve(seconds: float, memory: int, channel: Connection) -> None:
    global _parent
    _parent = channel
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(ValueError):  # macOS has no such limit.
        resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))
    job, *description = channel.recv()
    while True:
        # The signal's default action ends the process, even in the middle of a C library.
        signal.setitimer(signal.ITIMER_PROF, seconds)
        job, *description = _ask_parent(*clean(job(_file(*description))))


def _ask_parent(kind: str, value: Any) -> Any:
    assert _parent
    _parent.send_bytes(marshal.dumps((kind, value)))
    return _parent.recv()


def _call(
    expected: str, function: Callable[..., object], args: Any, kwargs: Any, file: File
) -> tuple[str, object]:
    try:
        return "done", function(file, *args, **kwargs)
    except Unreadable as error:
        return "unreadable", str(error)
    except ImportError as error:
        return "unreadable", f"The server lacks a library for this type of file: {error}."
    except MemoryError:
        return "unreadable", OUT_OF_MEMORY
    except Exception:  # noqa: BLE001 (a damaged file can make a library raise anything)
        return "unreadable", f"It is damaged, or it is not {expected}.{_real_type(file)}"


@lru_cache(maxsize=1)
def _file(root_parts: tuple[str, ...], encoding: str, location: Location, node: Node) -> File:
    """Return the same object for the same file, so that a decoder can cache what it parsed."""
    files = _ParentFiles(root_parts, encoding)
    return File(location, node, partial(files.stream, location.path), files)


class _ParentFiles(FileOrigin):
    """Reads one version of a file through the parent. Decoders jump about, so the blocks are cached."""

    def __init__(self, root_parts: tuple[str, ...], encoding: str) -> None:
        self.root_parts = root_parts
        self._encoding = encoding
        self._block = lru_cache(maxsize=64)(self._fetch)

    def open(self, path: str) -> File:
        if not (description := _ask_parent("open", path)):
            raise NotFound(path)
        return _file.__wrapped__(self.root_parts, "", *description)

    def chosen_encoding(self, path: str) -> str:
        return self._encoding

    def stream(self, path: str, start: int, end: int) -> Generator[bytes, None, None]:
        if end - start > 4 * BLOCK_BYTES:
            step = 16 * BLOCK_BYTES
            yield from (
                _ask_parent("read", (path, at, min(at + step, end))) for at in range(start, end, step)
            )
        else:
            for at in range(start - start % BLOCK_BYTES, end, BLOCK_BYTES):
                yield self._block(path, at)[max(start - at, 0) : end - at]

    def _fetch(self, path: str, at: int) -> Any:
        return _ask_parent("read", (path, at, at + BLOCK_BYTES))


def _real_type(file: File) -> str:
    """Return a sentence that names the type of the first bytes, if the name promises another."""
    import filetype

    found = filetype.guess(file.head)
    # Many types are zip archives inside.
    if not found or found.extension == "zip" or found.mime == media_type_of(file.location.name):
        return ""
    return f" It begins like a .{found.extension} file."


_pool = DecoderPool()
