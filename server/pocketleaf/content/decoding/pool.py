"""Starts decoder processes when they are needed, and stops them when they are idle."""

import atexit
import marshal
import signal
import threading
import time
from dataclasses import astuple
from functools import partial
from typing import Any

from pocketleaf.content.decoding.child import Job, serve
from pocketleaf.content.file import File
from pocketleaf.errors import Unreadable
from pocketleaf.processes import ChildProcess

MAX_PROCESSES = 4
IDLE_SECONDS = 8
MAX_CPU_SECONDS = 20
MAX_MEMORY_BYTES = 2 << 30

# On a busy machine a job takes longer than its processor time.
_WALL_TIME_FACTOR = 4


class DecoderPool:
    def __init__(self, seconds: float = MAX_CPU_SECONDS, memory: int = MAX_MEMORY_BYTES) -> None:
        self._seconds, self._memory = seconds, memory
        self._free = threading.Semaphore(MAX_PROCESSES)
        self._lock = threading.Lock()
        self._idle: dict[ChildProcess, threading.Timer] = {}
        atexit.register(self.close)

    def run(self, job: Job, file: File) -> Any:
        with self._free:
            child = self._acquire()
            try:
                kind, value = self._run_in(child, job, file)
            except BaseException:
                child.stop()
                raise
            self._release(child)
        if kind == "unreadable":
            raise Unreadable(value)
        return value

    def close(self) -> None:
        for child in list(self._idle):
            self._stop_if_idle(child)

    def _acquire(self) -> ChildProcess:
        with self._lock:
            while self._idle:
                child, timer = self._idle.popitem()  # The last used, which still has its file open.
                timer.cancel()
                if child.process.poll() is None:
                    return child
                child.stop()
        return ChildProcess("decoder", partial(serve, self._seconds, self._memory), untrusted=True)

    def _release(self, child: ChildProcess) -> None:
        with self._lock:
            timer = self._idle[child] = threading.Timer(IDLE_SECONDS, self._stop_if_idle, [child])
            timer.daemon = True
            timer.start()

    def _stop_if_idle(self, child: ChildProcess) -> None:
        with self._lock:
            if self._idle.pop(child, None):
                child.stop()

    def _run_in(self, child: ChildProcess, job: Job, file: File) -> tuple[str, Any]:
        """Send the job, and answer the child's requests for bytes until it has a result."""
        files = {file.location.path: file}
        reply: Any = (job, file.origin.root_parts, _describe(file))
        remaining = self._seconds * _WALL_TIME_FACTOR
        while True:
            began = time.monotonic()
            kind, value = self._exchange(child, reply, remaining)
            # Waiting for a slow source is not held against the file.
            remaining -= time.monotonic() - began
            if kind == "read":
                path, start, end = value
                reply = files[path].read(start, end)
            elif kind == "open":
                # A database's log is the only other file that a decoder has any business with.
                wanted = value == f"{file.location.path}-wal"
                if reply := file.sibling(f"/{value}") if wanted else None:
                    files[value] = reply
                    reply = _describe(reply)
            else:
                return kind, value

    def _exchange(self, child: ChildProcess, message: object, seconds: float) -> Any:
        try:
            child.send(message)
            if child.channel.poll(max(seconds, 0)):
                return marshal.loads(child.channel.recv_bytes())
        except (EOFError, OSError):
            if child.process.wait() != -signal.SIGPROF:
                raise Unreadable("It is damaged, or needs more memory than a file is allowed.") from None
        raise Unreadable(f"Reading it takes more than the {self._seconds:g} seconds that a file is allowed.")


def _describe(file: File) -> tuple[Any, ...]:
    return astuple(file.location), file.size, file.node.modified, file.node.version
