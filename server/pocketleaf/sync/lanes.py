"""A `Lane` has a source's waiting files read, newest first. Many of them are shared among the cores."""

import threading
from collections.abc import Callable, Sequence
from functools import partial

from pocketleaf import logs
from pocketleaf.catalog.tree import FileState
from pocketleaf.memory.review.observe import SourceObserver
from pocketleaf.processes import Helpers
from pocketleaf.settings import Settings
from pocketleaf.sync.context import Context
from pocketleaf.sync.reading import may_change_unseen
from pocketleaf.sync.scanning import Scanner

FILES_PER_TURN = 256
# More would wait for each other to write to the catalog.
MAX_READERS = 4
# So many waiting files are worth the start of reader processes.
MANY_SMALL, MANY_LARGE = 500, 32


def reader_processes(settings: Settings) -> Helpers:
    return Helpers("reader", MAX_READERS, partial(_open, settings))


class Lane:
    """Large files have a lane of their own, so that a note never waits behind a huge transcript.

    `stored` is called when the index has new work, and `shared` after other processes have read files.
    """

    def __init__(
        self,
        context: Context,
        observer: SourceObserver,
        scanner: Scanner,
        helpers: Helpers,
        stored: Callable[[], None],
        shared: Callable[[], None],
        *,
        large: bool,
    ) -> None:
        self.wake = threading.Event()
        self._readings = context.catalog.readings
        self._source = observer.source
        self._reader = context.reader(observer, stored)
        self._scanner = scanner
        self._large = large
        self._helpers = helpers
        self._shared = shared

    def run(self) -> None:
        is_shared, many = False, MANY_LARGE if self._large else MANY_SMALL
        while True:
            self._scanner.await_turn()
            self.wake.clear()
            limit = max(FILES_PER_TURN * self._helpers.count, many)
            files = self._readings.unread(self._source.name, limit, large=self._large)
            # Files that may have their old bytes are quickly done. Processes that have started take any.
            enough = len(files) >= self._helpers.count if is_shared else _count_new(files) >= many
            is_shared = enough and self._can_share(files)
            if not (self._share(files) if is_shared else self._reader.read(files)):
                self._scanner.online.clear()
                self._scanner.scan_soon()
            elif not files:
                self.wake.wait()

    def _can_share(self, files: Sequence[FileState]) -> bool:
        """A server limits its connections, and only the worker knows when it first read a version."""
        return bool(self._source.store.local_root) and not any(map(may_change_unseen, files))

    def _share(self, files: Sequence[FileState]) -> bool:
        count = self._helpers.count
        shares = [self._helpers.submit((self._source.name, files[start::count])) for start in range(count)]
        answered = [each.result() for each in shares]
        self._shared()
        return all(answered)


def _count_new(files: Sequence[FileState]) -> int:
    return sum(not file.read_digest for file in files)


def _open(settings: Settings) -> Callable[[tuple[str, Sequence[FileState]]], bool]:
    logs.to_stderr()
    context = Context(settings)

    def read(share: tuple[str, Sequence[FileState]]) -> bool:
        source, files = share
        return context.reader(context.observer(context.sources[source])).read_in_turn(files)

    return read
