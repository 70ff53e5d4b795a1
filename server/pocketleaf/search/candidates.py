"""These functions give recall the entries that share words with a prompt, and the words' statistics."""

from collections.abc import Collection
from functools import partial

import numpy as np

from pocketleaf.model import Kind
from pocketleaf.search.analyzer import fold
from pocketleaf.search.arrays import Array
from pocketleaf.search.bm25 import Bm25Scorer
from pocketleaf.search.documents import key_of
from pocketleaf.search.postings import Postings
from pocketleaf.search.query import Word
from pocketleaf.search.results import Candidates
from pocketleaf.search.snapshot import IndexSnapshot


def find_candidates(
    scorer: Bm25Scorer, words: Collection[str], limit: int, ids: Collection[str], notes_in: Collection[str]
) -> Candidates:
    """Look among the entries with these ids, and the notes in these folders, each given as `source/path`."""
    snapshot = scorer.snapshot
    eligible = scorer.mask & (_with_ids(snapshot, ids) | _notes_in(snapshot, notes_in))
    scores, frequencies = np.zeros(snapshot.size, np.float32), {}
    for word in words:
        found = scorer.score_word(Word(word))
        scores[found.docs] += found.scores
        frequencies[word] = int(np.count_nonzero(eligible[found.docs]))
    docs = (eligible & (scores > 0)).nonzero()[0]
    best = docs[np.lexsort((snapshot.column("key")[docs], -scores[docs]))[:limit]]
    total = int(np.count_nonzero(eligible))
    length, header = (int(snapshot.column(name)[eligible].sum()) for name in ("text.length", "header"))
    return Candidates(snapshot.ids(best), frequencies, total, (length - header) / max(total, 1))


def _with_ids(snapshot: IndexSnapshot, ids: Collection[str]) -> Array:
    docs = snapshot.with_keys(np.array(list(map(key_of, ids)), np.uint64))
    return snapshot.mask(docs[docs >= 0])


def _notes_in(snapshot: IndexSnapshot, folders: Collection[str]) -> Array:
    below = (
        snapshot.docs("label", partial(Postings.starting, prefix=f"path:{fold(each)}/")) for each in folders
    )
    is_whole = snapshot.column("key") == snapshot.column("parent")
    mask: Array = snapshot.mask(*below) & snapshot.kind_mask([Kind.NOTE]) & is_whole
    return mask
