"""The helper processes: started when needed, ended when idle."""

import atexit
import marshal
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Mapping
from dataclasses import astuple
from multiprocessing import Pipe
from typing import Any

from pocketleaf.content.file import File
from pocketleaf.errors import Unreadable

HELPERS = 4
IDLE_SECONDS = 8
MAX_CPU_SECONDS = 20
MAX_MEMORY_BYTES = 2 << 30

# On a busy machine a job takes longer than its processor time.
_PATIENCE = 4


class Pool:
    def __init__(self, seconds: float = MAX_CPU_SECONDS, memory: int = MAX_MEMORY_BYTES) -> None:
        self._limits = seconds, memory
        self._free = threading.Semaphore(HELPERS)
        self._lock = threading.Lock()
        self._idle: dict[_Helper, threading.Timer] = {}
        atexit.register(self.close)

    def run(self, task: str, file: File, arguments: Mapping[str, Any]) -> Any:
        with self._free:
            helper = self._take()
            try:
                kind, value = helper.ask(task, file, arguments)
            except BaseException:
                helper.end()
                raise
            self._rest(helper)
        if kind == "unreadable":
            raise Unreadable(value)
        return value

    def close(self) -> None:
        for helper in list(self._idle):
            self._retire(helper)

    def _take(self) -> "_Helper":
        with self._lock:
            while self._idle:
                helper, timer = self._idle.popitem()  # The last used, which still has its file open.
                timer.cancel()
                if helper.process.poll() is None:
                    return helper
                helper.end()
        return _Helper(*self._limits)

    def _rest(self, helper: "_Helper") -> None:
        with self._lock:
            timer = self._idle[helper] = threading.Timer(IDLE_SECONDS, self._retire, [helper])
            timer.daemon = True
            timer.start()

    def _retire(self, helper: "_Helper") -> None:
        with self._lock:
            if self._idle.pop(helper, None):
                helper.end()


class _Helper:
    def __init__(self, seconds: float, memory: int) -> None:
        self._seconds = seconds
        self._channel, theirs = Pipe()
        # `-P` keeps the working folder, which may hold anyone's files, off the import path.
        command = [sys.executable, "-P", "-m", f"{__package__}.helper", str(seconds), str(memory)]
        needed = ("PATH", "HOME", "LANG", "LC_", "PYTHON", "LD_", "DYLD_")  # No passwords or keys.
        with theirs:
            self.process = subprocess.Popen(
                command,
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                env={name: value for name, value in os.environ.items() if name.startswith(needed)},
            )

    def ask(self, task: str, file: File, arguments: Mapping[str, Any]) -> tuple[str, Any]:
        files = {file.location.path: file}
        reply: Any = (task, file.origin.root_parts, _describe(file), dict(arguments))
        remaining = self._seconds * _PATIENCE
        while True:
            began = time.monotonic()
            kind, value = self._exchange(reply, remaining)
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

    def end(self) -> None:
        self._channel.close()
        self.process.kill()
        self.process.wait()

    def _exchange(self, message: Any, seconds: float) -> Any:
        try:
            self._channel.send_bytes(marshal.dumps(message))
            if self._channel.poll(max(seconds, 0)):
                return marshal.loads(self._channel.recv_bytes())
        except (EOFError, OSError):
            if self.process.wait() != -signal.SIGPROF:
                raise Unreadable("It is damaged, or needs more memory than a file is allowed.") from None
        raise Unreadable(f"Reading it takes more than the {self._seconds:g} seconds that a file is allowed.")


def _describe(file: File) -> tuple[Any, ...]:
    return astuple(file.location), file.size, file.node.modified, file.node.version
