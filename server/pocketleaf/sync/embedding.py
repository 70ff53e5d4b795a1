"""The Embedder embeds entries for semantic search, whenever the word index has nothing waiting."""

import logging
import threading
import time

from pocketleaf import search  # Its names are loaded only if search by meaning is on.
from pocketleaf.catalog import Catalog
from pocketleaf.settings import Settings

log = logging.getLogger(__name__)

# After a turn, word search and newer memories get their chance.
ENTRIES_PER_TURN, TURN_SECONDS = 16, 1.0
HEALTH_CHECK = 1.0
RETRY_MODEL = 300.0
# Vectors outlast their entry by this long, so that a file that was moved is not embedded again.
PRUNE_EVERY = 600.0


class Embedder:
    def __init__(self, catalog: Catalog, settings: Settings) -> None:
        self.wake = threading.Event()
        self._catalog = catalog
        self._queue = catalog.vector_queue
        self._settings = settings
        self._queue.set_model(ready=False)

    def run(self) -> None:
        vectors = self._load_writer()
        while True:
            try:
                vectors.open(self._queue.add_everything)
                self._queue.set_model(ready=True)
                self._follow_queue(vectors)
            except search.VectorsDamaged as damage:
                log.warning("The vectors can't be used (%s), so they are being made again.", damage)
                time.sleep(HEALTH_CHECK)

    def _load_writer(self) -> "search.VectorWriter":
        """Try to load the model until that works, as a server may start before its network does."""
        while True:
            try:
                model = search.load_model(self._settings.semantic_model, self._settings.models_dir)
                return search.VectorWriter(self._settings.vectors_dir, model)
            except search.ModelUnavailable as error:
                log.warning("Search goes by words alone. %s", error)
                self._queue.set_model(ready=False, problem=str(error))
                time.sleep(RETRY_MODEL)

    def _follow_queue(self, vectors: "search.VectorWriter") -> None:
        inode, busy = vectors.inode(), time.monotonic()
        while vectors.inode() == inode:
            self.wake.clear()
            if self._catalog.index_queue.newest(1) or not self._embed_some(vectors):
                self.wake.wait(HEALTH_CHECK)
                if time.monotonic() - busy > PRUNE_EVERY and not self._catalog.index_queue.newest(1):
                    vectors.keep_only(self._queue.entry_ids())
                    busy = time.monotonic()
        raise search.VectorsDamaged("their file is gone")

    def _embed_some(self, vectors: "search.VectorWriter") -> bool:
        items = self._queue.first(ENTRIES_PER_TURN)
        entries = self._catalog.entries.load([item.entry_id for item in items])
        end, done = time.monotonic() + TURN_SECONDS, []
        for item in items:
            if entry := entries.get(item.entry_id):
                vectors.put(entry)
            done.append(item)
            if time.monotonic() > end:
                break
        if done:
            self._queue.done(done)
        return bool(items)
