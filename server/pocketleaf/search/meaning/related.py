"""The entries that say much the same as a given one."""

import numpy as np

from pocketleaf.search.arrays import NOTHING, Array
from pocketleaf.search.meaning.model import unit
from pocketleaf.search.meaning.sketches import Sketches, least
from pocketleaf.search.scope import Scope

MIN_SIMILARITY = 0.4
# So many of the entry's passages stand for it.
OWN_PASSAGES = 24
SKETCHED = 256


def related(scope: Scope, sketches: Sketches, key: int, limit: int) -> Array:
    """The closest first, and one part of each file at most."""
    whole = scope.snapshot.column("whole")
    # With all of its file's parts, whether it is the whole or one of them.
    itself = scope.mask & np.isin(whole, whole[scope.snapshot.column("key") == np.uint64(key)])
    own = sketches.among(itself).nonzero()[0][:OWN_PASSAGES]
    if not len(own):
        return NOTHING
    vector = unit(sketches.store.wholes(sketches.places["passage"][own], sketches.store.width()).sum(axis=0))
    passages = least(sketches.distances(vector), sketches.among(scope.mask & ~itself), SKETCHED)
    cosines = sketches.similarities(passages, vector)
    order = np.argsort(-cosines, kind="stable")
    docs = sketches.docs[passages[order[cosines[order] >= MIN_SIMILARITY]]]
    return docs[np.sort(np.unique(whole[docs], return_index=True)[1])][:limit]
