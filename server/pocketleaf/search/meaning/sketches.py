"""A few bytes of every passage, held in memory to find those worth a closer look."""

import numpy as np

from pocketleaf.search.arrays import NOTHING, Array, joined
from pocketleaf.search.documents import key_of
from pocketleaf.search.meaning.store import PLACE, Store, sketch
from pocketleaf.search.snapshot import Snapshot


class Sketches:
    """Passages are numbered by their place in these arrays, until the next `refresh`."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.places: Array = np.zeros(0, PLACE)
        # The document of each passage; -1 if the index does not have its entry.
        self.docs = NOTHING
        self._turn = 0
        self._snapshot: Snapshot | None = None
        # For each entry, its key and how many passages it has.
        self._keys: Array = np.zeros(0, np.uint64)
        self._counts = NOTHING
        # One row for each word of a sketch, which is quicker to compare than one for each passage.
        self._bits: Array = np.zeros((0, 0), np.uint64)

    def refresh(self, snapshot: Snapshot) -> None:
        if self._load_new() or snapshot is not self._snapshot:
            self._snapshot, self.docs = snapshot, snapshot.with_keys(self._keys).repeat(self._counts)

    def among(self, allowed: Array) -> Array:
        """Which passages belong to these documents."""
        mask: Array = np.append(allowed, False)[self.docs]
        return mask

    def distances(self, vector: Array) -> Array:
        total = np.zeros(len(self.docs), np.int16)
        for row, word in zip(self._bits, sketch(vector), strict=False):
            total += np.bitwise_count(row ^ word)
        return total

    def similarities(self, passages: Array, vector: Array) -> Array:
        cosines: Array = self.store.wholes(self.places["passage"][passages], len(vector)) @ vector
        return cosines

    def _load_new(self) -> bool:
        rows = self.store.since(self._turn)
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
        self.places = joined([self.places[kept], places])
        self._keys, self._counts = joined([self._keys[stays], keys]), joined([self._counts[stays], counts])
        self._turn = rows[-1]["turn"]
        return True


def least(values: Array, among: Array, count: int) -> Array:
    """The places of the smallest values, of those in the mask."""
    places = among.nonzero()[0]
    return places if len(places) <= count else places[values[places].argpartition(count)[:count]]
