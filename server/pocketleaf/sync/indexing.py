"""Feeds the index from the catalog's queue, newest first."""

import threading
from pathlib import Path

from pocketleaf.catalog import Catalog
from pocketleaf.catalog.index_queue import Queued
from pocketleaf.model import Entry
from pocketleaf.search.writer import IndexWriter

# A batch takes about half a second, which is the longest that a file just saved waits for its turn.
BATCH_ENTRIES = 250
BATCH_CHARACTERS = 400_000
HEALTH_CHECK = 1.0


class Indexer:
    def __init__(self, catalog: Catalog, folder: Path) -> None:
        self.wake = threading.Event()
        self._catalog = catalog
        self._folder = folder
        self._writer = self._open()

    def run(self) -> None:
        untidy = False
        while True:
            self.wake.clear()
            if not self._writer.healthy():
                self._writer.close()
                self._writer = self._open()
            if self._index_batch():
                untidy = True
            elif not self.wake.wait(HEALTH_CHECK) and untidy:
                untidy = self._writer.tidy()

    def _open(self) -> IndexWriter:
        writer = IndexWriter(self._folder, self._catalog.file.generation)
        if writer.fresh:
            self._catalog.index_queue.add_everything()
        return writer

    def _index_batch(self) -> bool:
        taken: list[Queued] = []
        entries: list[Entry] = []
        removed: list[str] = []
        characters = 0
        for item in self._catalog.index_queue.newest(BATCH_ENTRIES):
            taken.append(item)
            if entry := self._catalog.entries.load([item.entry_id]).get(item.entry_id):
                entries.append(entry)
                characters += len(entry.text)
            else:
                removed.append(item.entry_id)
            if characters > BATCH_CHARACTERS:
                break
        if taken:
            self._writer.apply(entries, removed)
            self._catalog.index_queue.done(taken)
        return bool(taken)
