"""The VectorReader holds the searcher's model and vectors, which the worker may replace at any time."""

import logging
import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from pocketleaf.search.semantic.model import Embedding, EmbeddingModel, ModelUnavailable
from pocketleaf.search.semantic.sketches import Sketches
from pocketleaf.search.semantic.store import VectorsDamaged, VectorStore
from pocketleaf.search.snapshot import IndexSnapshot

log = logging.getLogger(__name__)

CACHED_QUERIES = 64


class QueryModel(NamedTuple):
    embedder: EmbeddingModel
    embed: Callable[[str], Embedding]


class VectorReader:
    def __init__(self, folder: Path) -> None:
        self._store = VectorStore(folder)
        self._inode: int | None = None
        self._sketches: Sketches | None = None
        # Only the latest, by its fingerprint and folder.
        self._models: dict[tuple[str, str], QueryModel | None] = {}
        self._lock = threading.Lock()

    def model(self) -> QueryModel | None:
        """Return the model that made the vectors, or None until it is loaded. One caller loads it."""
        with self._lock:
            self._reopen_if_replaced()
            try:
                stored = self._store.model()
            except (VectorsDamaged, sqlite3.Error):
                return None
            if not stored:
                return None
            if stored in self._models:
                return self._models[stored]
            models = self._models = {stored: None}
        try:
            model = EmbeddingModel(Path(stored[1]))
            models[stored] = QueryModel(model, lru_cache(CACHED_QUERIES)(model.embed))
        except ModelUnavailable as error:
            log.warning("Searching by words alone: %s", error)
        return models[stored]

    def loaded_model(self) -> QueryModel | None:
        """Return the model for a caller who can't wait for it to load."""
        return next(iter(self._models.values()), None)

    @contextmanager
    def sketches(self, snapshot: IndexSnapshot) -> Iterator[Sketches]:
        """Lend the sketches to one thread. If the vectors can't be read, the block ends without an error."""
        with self._lock:
            self._reopen_if_replaced()
            sketches = self._sketches = self._sketches or Sketches(self._store)
        try:
            sketches.refresh(snapshot)
        except (VectorsDamaged, sqlite3.Error):
            sketches = Sketches(self._store)
        try:
            yield sketches
        except (VectorsDamaged, sqlite3.Error) as error:
            log.warning("The vectors can't be read: %s", error)

    def close(self) -> None:
        self._store.close()

    def _reopen_if_replaced(self) -> None:
        if (inode := self._store.inode()) != self._inode:
            self._store.close()
            self._inode, self._sketches = inode, None
