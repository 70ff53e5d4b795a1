"""A phrase matches where its words stand in a row."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from pocketleaf.search.arrays import EMPTY, Array, concat, ranges
from pocketleaf.search.documents import WORD_FIELDS
from pocketleaf.search.postings import Postings
from pocketleaf.search.snapshot import IndexSnapshot


class PhraseMatches(NamedTuple):
    docs: Array
    # Those that have it in their text, in order, and where it first stands there.
    text_docs: Array
    positions: Array


def find_phrase(snapshot: IndexSnapshot, words: tuple[str, ...]) -> PhraseMatches:
    def find() -> PhraseMatches:
        places = {
            field: concat(
                _places(postings, words) + (start << 32) for postings, start in snapshot.field(field)
            )
            for field in WORD_FIELDS
        }
        text_docs, first = np.unique(places["text"] >> 32, return_index=True)
        docs = concat([text_docs, places["title"] >> 32, places["path"] >> 32])
        return PhraseMatches(docs, text_docs, places["text"][first] & 0xFFFFFFFF)

    return snapshot.cache.get(words, find)


def _places(postings: Postings, words: Sequence[str]) -> Array:
    """Return each start of the phrase as one number: the document in the high bits, the position below."""
    spans = [postings.postings_of(postings.exactly(word)) for word in words]
    places = None
    # The rarest word first, so that the others are read for few documents.
    for step, span in sorted(enumerate(spans), key=lambda pair: pair[1].stop - pair[1].start):
        wanted = np.arange(span.start, span.stop)
        if places is not None:
            wanted = wanted[np.isin(postings.docs[span], places >> 32)]
        starts = postings.posting_bounds[wanted].astype(np.int64)
        counts = postings.posting_bounds[wanted + 1] - starts
        found = (postings.docs[wanted].astype(np.int64) << 32).repeat(counts)
        found += postings.positions[ranges(starts, counts)].astype(np.int64) - step
        if not len(found):
            return EMPTY
        if places is not None:
            found = places[found[np.minimum(found.searchsorted(places), len(found) - 1)] == places]
        places = found
    return EMPTY if places is None else places
