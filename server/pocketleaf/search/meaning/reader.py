"""The searching side's hold on the model and the vectors, which the worker may replace at any time."""

import logging
import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from pocketleaf.search.meaning.model import Embedding, Model, NoModel
from pocketleaf.search.meaning.sketches import Sketches
from pocketleaf.search.meaning.store import Store, StoreDamaged
from pocketleaf.search.snapshot import Snapshot

log = logging.getLogger(__name__)

REMEMBERED_QUERIES = 64


class Loaded(NamedTuple):
    model: Model
    embed: Callable[[str], Embedding]


class Reader:
    def __init__(self, folder: Path) -> None:
        self._store = Store(folder)
        self._inode: int | None = None
        self._sketches: Sketches | None = None
        self._named: tuple[str, str] | None = None
        self._loaded: Loaded | None = None
        self._lock = threading.Lock()

    def model(self) -> Loaded | None:
        """The one that made the vectors, once the worker has it."""
        with self._lock:
            self._follow_file()
            try:
                named = self._store.model()
                if named and named != self._named:
                    self._named, self._loaded = named, None
                    model = Model(Path(named[1]))
                    self._loaded = Loaded(model, lru_cache(REMEMBERED_QUERIES)(model.embed))
            except (StoreDamaged, sqlite3.Error):
                return None
            except NoModel as error:
                log.warning("Searching by words alone: %s", error)
            return self._loaded if named else None

    @contextmanager
    def sketches(self, snapshot: Snapshot) -> Iterator[Sketches]:
        """For one thread at a time. If the vectors can't be read, the block is left and words have to do."""
        with self._lock:
            self._follow_file()
            sketches = self._sketches = self._sketches or Sketches(self._store)
        try:
            sketches.refresh(snapshot)
        except (StoreDamaged, sqlite3.Error):
            sketches = Sketches(self._store)
        try:
            yield sketches
        except (StoreDamaged, sqlite3.Error) as error:
            log.warning("The vectors can't be read: %s", error)

    def close(self) -> None:
        self._store.close()

    def _follow_file(self) -> None:
        if (inode := self._store.inode()) != self._inode:
            self._store.close()
            self._inode, self._sketches = inode, None
