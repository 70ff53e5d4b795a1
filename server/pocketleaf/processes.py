"""Runs a function in a child process that ends with its parent.

A process from `multiprocessing` would outlive a parent that is killed.
"""

import gc
import os
import signal
import subprocess
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from functools import partial
from multiprocessing.connection import Connection, Pipe
from pathlib import Path
from typing import Any

from pocketleaf.footprint import loading_code

IDLE_SECONDS = 8
# Helpers can fill every core, and pages are not to wait for them.
_HELPERS_NICENESS = 10
# A reader and an index builder take up to 200 MB together, and the machine has other work too.
_BYTES_PER_HELPER = 500 * 10**6
# Where a container finds its limit, with cgroup v2 and with v1.
MEMORY_LIMIT_FILES = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")

# What Python and its libraries need in order to start. None of these holds a password or a key.
_HARMLESS_VARIABLES = ("PATH", "HOME", "LANG", "LC_", "PYTHON", "LD_", "DYLD_")


class ChildProcess:
    """A ChildProcess calls `function` with the other end of `channel`. `name` tells it apart in `ps`.

    The function is pickled, so it is one of a module or a `partial` of one. An `untrusted` child gets
    no secrets from the environment and can't write to the log. One in its `own_session` ignores Ctrl-C.
    """

    def __init__(
        self,
        name: str,
        function: Callable[[Connection], None],
        *,
        untrusted: bool = False,
        own_session: bool = False,
    ) -> None:
        self._own_session = own_session
        self.channel, child_end = Pipe()
        harmless = {key: value for key, value in os.environ.items() if key.startswith(_HARMLESS_VARIABLES)}
        with child_end:
            self.process = subprocess.Popen(
                # `-P` keeps the working folder, which may hold anyone's files, off the import path.
                [sys.executable, "-P", "-m", __name__, name, str(child_end.fileno())],
                pass_fds=[child_end.fileno()],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL if untrusted else None,
                env=harmless if untrusted else None,
                start_new_session=own_session,
            )
        # The arguments go through the channel, as anyone on the machine can read a command line.
        self.send(function)

    def send(self, message: object) -> None:
        """Send a message, or drop it if the child has ended, which the next read or poll will show."""
        with suppress(ConnectionError):
            self.channel.send(message)

    def stop(self) -> None:
        # With the programs that it has started.
        if self._own_session and self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.kill()
        self.process.communicate()
        self.channel.close()


class ProcessPool:
    """A ProcessPool starts children when they are needed, and stops those that stay idle."""

    def __init__(self, start: Callable[[], ChildProcess]) -> None:
        self._start = start
        self._lock = threading.Lock()
        self._idle: dict[ChildProcess, threading.Timer] = {}

    @contextmanager
    def borrow(self) -> Iterator[ChildProcess]:
        """Lend a child for the block. An error stops it, as it may be in the middle of a message."""
        child = self._take_idle() or self._start()
        try:
            yield child
        except BaseException:
            child.stop()
            raise
        with self._lock:
            timer = self._idle[child] = threading.Timer(IDLE_SECONDS, self._stop_if_idle, [child])
            timer.daemon = True
            timer.start()

    def close(self) -> None:
        while child := self._take_idle():
            child.stop()

    def _take_idle(self) -> ChildProcess | None:
        with self._lock:
            while self._idle:
                child, timer = self._idle.popitem()  # The last used, whose caches are warm.
                timer.cancel()
                if child.process.poll() is None:
                    return child
                child.stop()
        return None

    def _stop_if_idle(self, child: ChildProcess) -> None:
        with self._lock:
            if self._idle.pop(child, None):
                child.stop()


class Helpers:
    """Helpers do jobs in child processes, one on each core as far as there is memory for them.

    They start when needed, and end when idle. Each calls `prepare` once, which returns the function that
    does a job. It is pickled, as are the jobs.
    """

    def __init__(self, name: str, most: int, prepare: Callable[[], Callable[[Any], Any]]) -> None:
        self.count = min(cores(), most, max(_memory_bytes() // _BYTES_PER_HELPER, 1))
        self._threads = ThreadPoolExecutor(self.count)
        self._processes = ProcessPool(lambda: ChildProcess(name, partial(_do_jobs, prepare)))

    def submit(self, job: object) -> Future[Any]:
        return self._threads.submit(self._do, job)

    def _do(self, job: object) -> Any:
        with self._processes.borrow() as child:
            child.send(job)
            if isinstance(result := child.channel.recv(), Exception):
                raise result
            return result


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _memory_bytes() -> int:
    limits = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    for file in MEMORY_LIMIT_FILES:
        with suppress(OSError, ValueError):  # Without a limit it is missing, or says "max".
            limits.append(int(Path(file).read_bytes()))
    return min(limits)


def _do_jobs(prepare: Callable[[], Callable[[Any], Any]], channel: Connection) -> None:
    # Jobs make many short-lived objects, and few cycles among them.
    gc.set_threshold(20_000)
    os.nice(_HELPERS_NICENESS)
    do = None
    while True:
        job = channel.recv()
        try:
            result = (do := do or prepare())(job)
        except Exception as error:  # noqa: BLE001
            error.add_note(traceback.format_exc())
            result = error
        channel.send(result)


def _exit_with_parent() -> None:
    # The parent never writes to standard input, so this returns when the system closes the parent's end.
    os.read(0, 1)
    os._exit(0)


if __name__ == "__main__":
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    with suppress(EOFError, ConnectionError, KeyboardInterrupt):
        channel = Connection(int(sys.argv[2]))
        with loading_code():
            function = channel.recv()
        function(channel)
    # An orderly exit would wait for threads, and one may be stuck on a dead mount.
    os._exit(0)
