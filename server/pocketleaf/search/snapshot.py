"""The index as one commit left it, with the documents of all its segments numbered in one row."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pocketleaf.search import contents
from pocketleaf.search.arrays import Array, bounds_of, joined, ranges
from pocketleaf.search.cache import Cache
from pocketleaf.search.codec import ArraySegment
from pocketleaf.search.documents import FIELDS, MILESTONE_STEP, milestone_counts
from pocketleaf.search.postings import Postings

SCORE_CACHE_BYTES = 24 * 1024 * 1024
FORM_CACHE_BYTES = 512 * 1024


class Forms(NamedTuple):
    """Where the postings of a word's forms are, in one field of one segment."""

    typed: list[slice]
    others: list[slice]


class Segment:
    """An open segment. It outlasts commits, and so does what was looked up in it."""

    def __init__(self, arrays: Mapping[str, Array]) -> None:
        self.arrays = arrays
        self.fields = {field: Postings.named(field, arrays) for field in FIELDS}
        self._forms = Cache(FORM_CACHE_BYTES)

    def forms(self, word: str) -> dict[str, Forms]:
        return self._forms.get(word, lambda: {field: self._look_up(field, word) for field in FIELDS[:-1]})

    def _look_up(self, field: str, word: str) -> Forms:
        postings = self.fields[field]
        typed = postings.exactly(word)
        return Forms(
            [postings.postings_of(typed)] if typed else [],
            [postings.postings_of(range(term, term + 1)) for term in set(postings.other_forms(word))],
        )

    def offset(self, doc: int, position: int) -> int:
        bounds, milestones, header, body = self._landmarks
        offset = milestones[bounds[doc] + position // MILESTONE_STEP]
        return offset if position < header[doc] else max(offset, body[doc])

    @cached_property
    def _landmarks(self) -> list[memoryview]:
        bounds = bounds_of(milestone_counts(self.arrays["text.length"]))
        return [bounds.data, *(self.arrays[name].data for name in ("milestones", "header", "body"))]


class Snapshot:
    def __init__(self, folder: Path, before: "Snapshot | None" = None) -> None:
        self.listing = contents.listing(folder)
        _, listed = contents.read(folder)
        sizes = {name: size for name, size, _ in self.listing}
        known = before._by_name if before else {}
        self._by_name: dict[str, Segment] = {
            segment.file_name: _opened(folder, segment, sizes, known) for segment in listed
        }
        self.segments = list(self._by_name.values())
        self.bounds = bounds_of([segment.doc_count_all() for segment in listed])
        self.starts: list[int] = self.bounds[:-1].tolist()
        self.size = int(self.bounds[-1])
        self.live = joined([segment.live() for segment in listed]).astype(bool)
        self.cache = Cache(SCORE_CACHE_BYTES)
        self._columns: dict[str, Array] = {}

    def column(self, name: str) -> Array:
        if name not in self._columns:
            self._columns[name] = joined([segment.arrays[name] for segment in self.segments])
        return self._columns[name]

    def field(self, name: str) -> Iterator[tuple[Postings, int]]:
        """The field in each segment, with the number of the segment's first document."""
        return zip((segment.fields[name] for segment in self.segments), self.starts, strict=True)

    def docs(self, field: str, terms: Callable[[Postings], range]) -> Array:
        """The documents with any of the chosen terms, deleted ones included."""
        chosen = ((postings, terms(postings), start) for postings, start in self.field(field))
        return joined(
            [
                one.docs[one.postings_of(found)].astype(np.intp) + start
                for one, found, start in chosen
                if found
            ]
        )

    def labelled(self, label: str) -> Array:
        return self.cache.get(label, lambda: self.docs("label", lambda labels: labels.exactly(label)))

    def mask(self, docs: Array) -> Array:
        mask = np.zeros(self.size, bool)
        mask[docs] = True
        return mask

    def positions(self, docs: Array, postings: Array, limit: int) -> tuple[Array, Array]:
        """Up to `limit` positions of each of these postings in the text, and the posting that each is of."""
        home = self.bounds.searchsorted(docs, "right") - 1
        origins, found = [], []
        for number in np.bincount(home).nonzero()[0].tolist():
            text, here = self.segments[number].fields["text"], (home == number).nonzero()[0]
            wanted = postings[here]
            starts = text.posting_bounds[wanted].astype(np.intp)
            counts = np.minimum(text.posting_bounds[wanted + 1] - starts, limit)
            origins.append(here.repeat(counts))
            found.append(text.positions[ranges(starts, counts)])
        return joined(found).astype(np.intp), joined(origins)

    def offset(self, doc: int, position: int) -> int:
        """A place in the document's text, at or shortly before the word."""
        number = bisect_right(self.starts, doc) - 1
        return self.segments[number].offset(doc - self.starts[number], position)

    def with_keys(self, keys: Array) -> Array:
        """The document of each entry; -1 for those that the index does not have."""
        ordered, docs = self._by_key
        place = np.minimum(ordered.searchsorted(keys), len(ordered) - 1)
        return np.where(ordered[place] == keys, docs[place], -1).astype(np.int32)

    @cached_property
    def _by_key(self) -> tuple[Array, Array]:
        docs = self.live.nonzero()[0]
        docs = docs[self.column("key")[docs].argsort()]
        return self.column("key")[docs], docs

    def ids(self, docs: Array) -> list[str]:
        return [identifier.decode() for identifier in self.column("id")[docs].tolist()]

    @cached_property
    def families(self) -> Array:
        """A number that a file's parts share with its whole-file entry; -1 for files without parts."""
        whole = self.column("whole")
        split = np.unique(whole[whole != self.column("key")])
        if not len(split):
            return np.full(self.size, -1)
        place = np.minimum(split.searchsorted(whole), len(split) - 1)
        return np.where(split[place] == whole, place, -1)


def _opened(folder: Path, segment: ArraySegment, sizes: dict[str, int], known: dict[str, Segment]) -> Segment:
    # Reading a mapped file beyond its end would kill the process.
    if sizes.get(segment.file_name) != segment.size:
        raise contents.Damaged(f"{segment.file_name} is missing or cut short")
    try:
        return known.get(segment.file_name) or Segment(segment.open(folder))
    except (OSError, ValueError) as error:
        raise contents.Damaged(error) from error
