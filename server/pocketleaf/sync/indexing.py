"""The Indexer feeds the search index from the catalog's queue, newest first."""

import threading
import time
from collections import deque
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from pocketleaf import footprint
from pocketleaf.catalog import Catalog
from pocketleaf.catalog.queues import Queued
from pocketleaf.model import Entry
from pocketleaf.processes import Helpers
from pocketleaf.search import ArraySegment, IndexDamaged, IndexWriter, build_segment

# A batch takes about half a second, and a file just saved waits for two at most.
BATCH_ENTRIES = 1000
BATCH_CHARACTERS = 1_000_000
LOADED_AT_ONCE = 16
# With so many files still unread, builders start, and a batch gets some time to fill.
BULK_FILES, BULK_WAIT = 500, 0.5
# The same holds for so many files of a renamed folder, which search finds meanwhile.
BULK_RENAMED = 100
HEALTH_CHECK = 1.0
# Each takes about 60 MB, and the readers can't keep more of them busy.
MAX_BUILDERS = 4


@dataclass
class _Batch:
    items: list[Queued] = field(default_factory=list)
    # Those of the items that still exist.
    entries: list[Entry] = field(default_factory=list)
    characters: int = 0

    @property
    def full(self) -> bool:
        return len(self.items) >= BATCH_ENTRIES or self.characters >= BATCH_CHARACTERS


class Indexer:
    """`on_caught_up` is called whenever the index has all that was waiting."""

    def __init__(self, catalog: Catalog, folder: Path, on_caught_up: Callable[[], None]) -> None:
        self.wake = threading.Event()
        self._catalog = catalog
        self._folder = folder
        self._on_caught_up = on_caught_up
        self._builders = Helpers("index-builder", MAX_BUILDERS, partial(partial, build_segment, folder))
        self._writer = self._open()

    def run(self) -> None:
        merge_due = True
        while True:
            self.wake.clear()
            if not self._writer.is_intact():
                self._writer = self._open()
            try:
                if self._catalog.index_queue.newest(1):
                    self._catch_up()
                    self._on_caught_up()
                    merge_due = True
                elif not self.wake.wait(HEALTH_CHECK) and merge_due:
                    merge_due = self._writer.merge_once()
                    footprint.release_memory()
            except (IndexDamaged, OSError, EOFError):
                # The index may be deleted in the middle of a batch, which says nothing about the catalog.
                if self._writer.is_intact():
                    raise

    def _open(self) -> IndexWriter:
        catalog = self._catalog
        return IndexWriter(self._folder, catalog.file.generation, catalog.index_queue.add_everything)

    def _catch_up(self) -> None:
        """Build batches side by side and commit them in order, so that an entry's last version wins."""
        building: deque[tuple[list[Queued], Future[ArraySegment] | None]] = deque()
        while self._writer.is_intact():
            bulk = sum(one.unread for one in self._catalog.progress.sources() if one.online) > BULK_FILES
            batch = self._next_batch({item for items, _ in building for item in items})
            bulk = bulk or sum(bool(item.former_ids) for item in batch.items) > BULK_RENAMED
            if batch.items:
                building.append((batch.items, self._build(batch.entries, apart=bulk or batch.full)))
            elif not building:
                return
            if bulk and not batch.full:
                time.sleep(BULK_WAIT)
            # One batch more than there are builders, so that none of them waits for a commit.
            while building and (len(building) > self._builders.count or not batch.full):
                items, segment = building.popleft()
                new_times = {item.entry_id: item.new_time for item in items if item.new_time is not None}
                outdated = [item.entry_id for item in items if item.new_time is None]
                outdated += (former for item in items if item.new_time is None for former in item.former_ids)
                self._writer.commit(segment.result() if segment else None, outdated, new_times)
                self._catalog.index_queue.done(items)

    def _build(self, entries: Sequence[Entry], *, apart: bool) -> Future[ArraySegment] | None:
        """Start building a segment, with `apart` in another process. A few entries are not worth one."""
        if not entries:
            return None
        if apart:
            return self._builders.submit(entries)
        built = Future[ArraySegment]()
        built.set_result(build_segment(self._folder, entries))
        return built

    def _next_batch(self, taken: Collection[Queued]) -> _Batch:
        waiting = [
            one for one in self._catalog.index_queue.newest(BATCH_ENTRIES + len(taken)) if one not in taken
        ]
        batch = _Batch()
        while not batch.full and (items := waiting[len(batch.items) :][:LOADED_AT_ONCE]):
            ids = [item.entry_id for item in items if item.new_time is None]
            loaded = self._catalog.entries.load(ids).values() if ids else ()
            entries = [entry for entry in loaded if entry.weight]
            batch.items += items
            batch.entries += entries
            batch.characters += sum(len(entry.text) for entry in entries)
        return batch
