"""Embeds entries for search by meaning, whenever word search has nothing waiting."""

import logging
import threading
import time

from pocketleaf.catalog import Catalog
from pocketleaf.search.builders import cores
from pocketleaf.search.meaning.cutting import passages
from pocketleaf.search.meaning.download import model_folder
from pocketleaf.search.meaning.model import Model, NoModel, require_runtime
from pocketleaf.search.meaning.store import Store, StoreDamaged
from pocketleaf.settings import Settings

log = logging.getLogger(__name__)

# After a turn, word search and newer memories get their chance.
ENTRIES_PER_TURN, TURN_SECONDS = 16, 1.0
# A model this small gains nothing from more.
MAX_THREADS = 4
HEALTH_CHECK = 1.0
RETRY_MODEL = 300.0
# Vectors outlast their entry by this long, so that a file that was moved is not embedded again.
PRUNE_EVERY = 600.0


class Embedder:
    def __init__(self, catalog: Catalog, settings: Settings) -> None:
        self.wake = threading.Event()
        self._catalog = catalog
        self._queue = catalog.meaning_queue
        self._settings = settings
        self._store = Store(settings.vectors_dir)
        self._queue.set_model(ready=False)

    def run(self) -> None:
        model = self._model()
        while True:
            try:
                self._store.open_for(model, self._queue.add_everything)
                self._queue.set_model(ready=True)
                self._follow_queue(model)
            except StoreDamaged as damage:
                log.warning("The vectors can't be used (%s), so they are being made again.", damage)
                time.sleep(HEALTH_CHECK)

    def _model(self) -> Model:
        """A server may well start before its network does."""
        while True:
            try:
                require_runtime()
                folder = model_folder(self._settings.semantic_model, self._settings.models_dir)
                return Model(folder, threads=max(1, min(cores() - 1, MAX_THREADS)))
            except NoModel as error:
                log.warning("Search goes by words alone. %s", error)
                self._queue.set_model(ready=False, problem=str(error))
                time.sleep(RETRY_MODEL)

    def _follow_queue(self, model: Model) -> None:
        inode, busy = self._store.inode(), time.monotonic()
        while self._store.inode() == inode:
            self.wake.clear()
            if self._catalog.index_queue.newest(1) or not self._embed_some(model):
                self.wake.wait(HEALTH_CHECK)
                if time.monotonic() - busy > PRUNE_EVERY and not self._catalog.index_queue.newest(1):
                    self._store.keep_only(self._queue.entry_ids())
                    busy = time.monotonic()
        raise StoreDamaged("their file is gone")

    def _embed_some(self, model: Model) -> bool:
        items = self._queue.first(ENTRIES_PER_TURN)
        entries = self._catalog.entries.load([item.entry_id for item in items])
        end, done = time.monotonic() + TURN_SECONDS, []
        for item in items:
            if entry := entries.get(item.entry_id):
                self._store.put(entry.id, passages(entry), model.embed)
            done.append(item)
            if time.monotonic() > end:
                break
        if done:
            self._queue.done(done)
        return bool(items)
