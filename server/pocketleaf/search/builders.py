"""Builds index segments on every core."""

import os
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Self

from pocketleaf.model import Entry
from pocketleaf.processes import ChildProcess, ProcessPool
from pocketleaf.search import documents
from pocketleaf.search.codec import ArraySegment

# Each takes about 60 MB, and reading the files can't keep more of them busy.
MAX_BUILDERS = 8


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def build_segment(folder: Path, entries: Sequence[Entry]) -> ArraySegment:
    return ArraySegment(folder, documents.build(entries))


class Builders:
    """The builder processes start when they are first needed, and end with the `with` block."""

    def __init__(self, folder: Path) -> None:
        self.count = min(cores(), MAX_BUILDERS)
        self._folder = folder
        self._threads = ThreadPoolExecutor(self.count)
        self._processes = ProcessPool(lambda: ChildProcess("index-builder", _serve))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._threads.shutdown()
        self._processes.close()

    def build(self, entries: Sequence[Entry], *, apart: bool) -> Future[ArraySegment]:
        """Start building a segment, with `apart` in another process. A few entries are not worth one."""
        build = self._build_in_child if apart and self.count > 1 else build_segment
        return self._threads.submit(build, self._folder, entries)

    def _build_in_child(self, folder: Path, entries: Sequence[Entry]) -> ArraySegment:
        with self._processes.borrow() as builder:
            builder.send((folder, entries))
            segment: ArraySegment = builder.channel.recv()
        return segment


def _serve(channel: Connection) -> None:
    while True:
        channel.send(build_segment(*channel.recv()))
