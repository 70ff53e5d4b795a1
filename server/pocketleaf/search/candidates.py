"""For recall, which judges the entries itself: those that have any of some words, the likeliest first."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

import numpy as np

from pocketleaf.model import Kind
from pocketleaf.search.documents import KINDS
from pocketleaf.search.query import Word
from pocketleaf.search.scope import Scope


@dataclass(frozen=True)
class Candidates:
    ids: list[str] = field(default_factory=list)
    # How many entries of these kinds have each word, and how many there are.
    frequencies: dict[str, int] = field(default_factory=dict)
    among: int = 0


def find(scope: Scope, weights: Mapping[str, float], kinds: Collection[Kind], limit: int) -> Candidates:
    snapshot = scope.snapshot
    eligible = scope.mask & np.array([kind in kinds for kind in KINDS])[snapshot.column("kind")]
    scores, frequencies = np.zeros(snapshot.size, np.float32), {}
    for word, weight in weights.items():
        found = scope.word(Word(word))
        scores[found.docs] += weight * found.scores
        frequencies[word] = int(np.count_nonzero(eligible[found.docs]))
    docs = (eligible & (scores > 0)).nonzero()[0]
    best = docs[np.argsort(-scores[docs], kind="stable")[:limit]]
    return Candidates(snapshot.ids(best), frequencies, int(np.count_nonzero(eligible)))
