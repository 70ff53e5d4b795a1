"""A sketch is the signs of a passage's vector. All are held in memory, to find the nearest passages fast."""

import numpy as np

from pocketleaf.search.arrays import EMPTY, Array, concat
from pocketleaf.search.documents import key_of
from pocketleaf.search.semantic.model import normalize
from pocketleaf.search.semantic.store import PLACE, VectorStore, sketch
from pocketleaf.search.snapshot import IndexSnapshot

RELATED_MIN_SIMILARITY = 0.4
# So many of an entry's passages stand for it, and so many others are compared with those.
RELATED_OWN_PASSAGES, RELATED_CANDIDATES = 24, 256


class Sketches:
    """Passages are numbered by their index in these arrays, until the next `refresh`."""

    def __init__(self, store: VectorStore) -> None:
        self.store = store
        self.places: Array = np.zeros(0, PLACE)
        # The document of each passage; -1 if the index does not have its entry.
        self.docs = EMPTY
        self._last_row = 0
        self._snapshot: IndexSnapshot | None = None
        # For each entry, its key and how many passages it has.
        self._keys: Array = np.zeros(0, np.uint64)
        self._counts = EMPTY
        # One row for each word of a sketch, which is quicker to compare than one for each passage.
        self._bits: Array = np.zeros((0, 0), np.uint64)

    def refresh(self, snapshot: IndexSnapshot) -> None:
        if self._load_new() or snapshot is not self._snapshot:
            self._snapshot, self.docs = snapshot, snapshot.with_keys(self._keys).repeat(self._counts)

    def of_docs(self, allowed: Array) -> Array:
        """Mark the passages that belong to the allowed documents."""
        mask: Array = np.append(allowed, False)[self.docs]
        return mask

    def distances(self, vector: Array) -> Array:
        total = np.zeros(len(self.docs), np.int16)
        for row, word in zip(self._bits, sketch(vector), strict=False):
            total += np.bitwise_count(row ^ word)
        return total

    def similarities(self, passages: Array, vector: Array) -> Array:
        cosines: Array = self.store.means(self.places["passage"][passages], len(vector)) @ vector
        return cosines

    def related(self, snapshot: IndexSnapshot, allowed: Array, key: int, limit: int) -> Array:
        """Return the documents closest in meaning to an entry, with at most one part of each file."""
        parent = snapshot.column("parent")
        # With all of its file's parts, whether it is the whole or one of them.
        itself = allowed & np.isin(parent, parent[snapshot.column("key") == np.uint64(key)])
        own = self.of_docs(itself).nonzero()[0][:RELATED_OWN_PASSAGES]
        if not len(own):
            return EMPTY
        vector = normalize(self.store.means(self.places["passage"][own], self.store.width()).sum(axis=0))
        passages = smallest(self.distances(vector), self.of_docs(allowed & ~itself), RELATED_CANDIDATES)
        cosines = self.similarities(passages, vector)
        order = np.argsort(-cosines, kind="stable")
        docs = self.docs[passages[order[cosines[order] >= RELATED_MIN_SIMILARITY]]]
        return docs[np.sort(np.unique(parent[docs], return_index=True)[1])][:limit]

    def _load_new(self) -> bool:
        rows = self.store.rows_after(self._last_row)
        if not rows:
            return False
        keys = np.array([key_of(row["id"]) for row in rows], np.uint64)
        counts = np.array([len(row["places"]) // PLACE.itemsize for row in rows])
        places = np.frombuffer(b"".join(row["places"] for row in rows), PLACE)
        bits = np.frombuffer(b"".join(row["sketches"] for row in rows), np.uint64)
        width = len(bits) // len(places) if len(places) else len(self._bits)
        stays = ~np.isin(self._keys, keys)
        kept = stays.repeat(self._counts)
        before = self._bits.compress(kept, axis=1).reshape(width, int(kept.sum()))
        self._bits = np.hstack([before, bits.reshape(len(places), width).T.copy()])
        self.places = concat([self.places[kept], places])
        self._keys, self._counts = concat([self._keys[stays], keys]), concat([self._counts[stays], counts])
        self._last_row = rows[-1]["number"]
        return True


def smallest(values: Array, eligible: Array, count: int) -> Array:
    """Return the indexes of the `count` smallest values among the eligible ones."""
    places = eligible.nonzero()[0]
    return places if len(places) <= count else places[values[places].argpartition(count)[:count]]
