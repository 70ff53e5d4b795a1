"""Builds segments on every core. Run as a module, it is one builder, which ends when its input does."""

import os
import pickle
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Self

from pocketleaf.model import Entry
from pocketleaf.search import documents
from pocketleaf.search.codec import ArraySegment

# Each takes about 60 MB, and reading the files can't keep more of them busy.
MAX_BUILDERS = 8


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def build_segment(folder: Path, entries: Sequence[Entry]) -> ArraySegment:
    return ArraySegment(folder, documents.build(entries))


class Builders:
    """Processes start when they are first needed, and end with the `with` block.

    They are plain child processes: a pool from `multiprocessing` would outlive a worker that is killed.
    """

    def __init__(self, folder: Path) -> None:
        self.count = min(cores(), MAX_BUILDERS)
        self._folder = folder
        self._threads = ThreadPoolExecutor(self.count)
        self._idle: list[subprocess.Popen[bytes]] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._threads.shutdown()
        for process in self._idle:
            process.communicate()

    def build(self, entries: Sequence[Entry], *, apart: bool) -> Future[ArraySegment]:
        """A few entries are not worth a process `apart` from this one."""
        return self._threads.submit(
            self._ask if apart and self.count > 1 else build_segment, self._folder, entries
        )

    def _ask(self, folder: Path, entries: Sequence[Entry]) -> ArraySegment:
        try:
            process = self._idle.pop()
        except IndexError:
            command = [sys.executable, "-P", "-m", "pocketleaf.search.builders"]
            process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert process.stdin
        assert process.stdout
        process.stdin.write(pickle.dumps((folder, entries)))
        process.stdin.flush()
        segment: ArraySegment = pickle.load(process.stdout)
        self._idle.append(process)
        return segment


if __name__ == "__main__":
    with suppress(EOFError, BrokenPipeError, pickle.UnpicklingError):
        while True:
            sys.stdout.buffer.write(pickle.dumps(build_segment(*pickle.load(sys.stdin.buffer))))
            sys.stdout.buffer.flush()
    # Nobody is left to read what a flush at exit would send.
    os._exit(0)
