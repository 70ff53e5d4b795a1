"""A snapshot is the index as one commit left it, with the documents of all segments numbered in one row."""

import mmap
import os
import sys
from bisect import bisect_right
from collections import OrderedDict
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from pocketleaf.model import Kind
from pocketleaf.search import toc
from pocketleaf.search.arrays import Array, bounds_of, concat, ranges
from pocketleaf.search.codec import ArraySegment
from pocketleaf.search.documents import CHECKPOINT_STEP, FIELDS, KINDS, WORD_FIELDS, checkpoint_counts
from pocketleaf.search.postings import Postings

T = TypeVar("T")

SCORE_CACHE_BYTES = 20 * 1024 * 1024
# Every query needs some arrays with an item for each document, which must not push each other out.
CACHE_BYTES_PER_DOCUMENT = 64
FORM_CACHE_BYTES = 512 * 1024
_BYTES_PER_CACHED_ITEM = 1024


def _size_of(value: Any) -> int:
    if isinstance(value, tuple | list | dict):
        return sum(map(_size_of, value.values() if isinstance(value, dict) else value))
    return getattr(value, "nbytes", 0) or sys.getsizeof(value)


class LruCache:
    """This cache is bounded by the bytes that it holds, and drops the least recently used value first."""

    def __init__(self, max_bytes: int) -> None:
        self._max_bytes = max_bytes
        self._items: OrderedDict[Hashable, tuple[Any, int]] = OrderedDict()
        self.size = 0

    def get(self, key: Hashable, make: Callable[[], T]) -> T:
        """Return the cached value, or make it."""
        if key in self._items:
            self._items.move_to_end(key)
            value: T = self._items[key][0]
            return value
        value = make()
        size = _BYTES_PER_CACHED_ITEM + _size_of(value)
        self._items[key] = value, size
        self.size += size
        while self.size > self._max_bytes:
            self.size -= self._items.popitem(last=False)[1][1]
        return value


class Segment:
    """An open segment outlasts commits, and so does what was looked up in it."""

    def __init__(self, arrays: Mapping[str, Array]) -> None:
        self.arrays = arrays
        self.fields = {field: Postings.from_arrays(field, arrays) for field in FIELDS}
        self._forms = LruCache(FORM_CACHE_BYTES)
        # The file's time when it was last compared with its checksum.
        self.verified: int | None = None

    def forms(self, word: str) -> list[tuple[str, slice, bool]]:
        """Return the field and the postings of each form of the word, and whether it is the typed form."""
        return self._forms.get(word, lambda: list(self._look_up(word)))

    def _look_up(self, word: str) -> Iterator[tuple[str, slice, bool]]:
        for field in WORD_FIELDS:
            postings = self.fields[field]
            if typed := postings.exactly(word):
                yield field, postings.postings_of(typed), True
            for term in set(postings.other_forms(word)):
                yield field, postings.postings_of(range(term, term + 1)), False

    def release_pages(self) -> None:
        # All arrays are views of one mapped file.
        view: Any = self.arrays["id"].base
        view.obj.madvise(mmap.MADV_DONTNEED)

    def offset(self, doc: int, position: int) -> int:
        bounds, checkpoints, header, body = self._offset_arrays
        offset = checkpoints[bounds[doc] + position // CHECKPOINT_STEP]
        return offset if position < header[doc] else max(offset, body[doc])

    @cached_property
    def _offset_arrays(self) -> list[memoryview]:
        bounds = bounds_of(checkpoint_counts(self.arrays["text.length"]))
        return [bounds.data, *(self.arrays[name].data for name in ("checkpoints", "header", "body"))]


class IndexSnapshot:
    def __init__(self, folder: Path, before: "IndexSnapshot | None" = None) -> None:
        self.listing = toc.list_files(folder)
        _, listed = toc.read(folder)
        self._folder, self._listed = folder, listed
        sizes = {name: size for name, size, _ in self.listing}
        known = before.by_name if before else {}
        self.by_name: dict[str, Segment] = {
            segment.file_name: _open_segment(folder, segment, sizes, known) for segment in listed
        }
        self.segments = list(self.by_name.values())
        self._listed = listed
        self.bounds = bounds_of([segment.doc_count_all() for segment in listed])
        self.starts: list[int] = self.bounds[:-1].tolist()
        self.size = int(self.bounds[-1])
        self.live = concat(segment.live() for segment in listed).astype(bool)
        self.cache = LruCache(SCORE_CACHE_BYTES + CACHE_BYTES_PER_DOCUMENT * self.size)
        self._columns: dict[str, Array] = {}

    def verify(self) -> None:
        """Raise `IndexDamaged` if a segment differs from its checksum. Each is read only once for that."""
        times = {name: time for name, _, time in self.listing}
        for listed, segment in zip(self._listed, self.segments, strict=True):
            if segment.verified != times[listed.file_name]:
                try:
                    listed.verify(self._folder)
                except FileNotFoundError:
                    continue  # A commit has just replaced it.
                except (OSError, ValueError) as error:
                    with suppress(OSError):  # The worker checks the index when a file's time changes.
                        os.utime(self._folder / listed.file_name)
                    raise toc.IndexDamaged(error) from error
                segment.verified = times[listed.file_name]

    def column(self, name: str) -> Array:
        if name not in self._columns:
            self._columns[name] = concat(arrays[name] for arrays in self._arrays)
        return self._columns[name]

    @cached_property
    def _arrays(self) -> list[dict[str, Array]]:
        return [one.with_new_times(self.by_name[one.file_name].arrays) for one in self._listed]

    def field(self, name: str) -> Iterator[tuple[Postings, int]]:
        """Yield the field of each segment, with the number of the segment's first document."""
        return zip((segment.fields[name] for segment in self.segments), self.starts, strict=True)

    def docs(self, field: str, terms: Callable[[Postings], range]) -> Array:
        """Return the documents with any of the chosen terms, deleted ones included."""
        chosen = ((postings, terms(postings), start) for postings, start in self.field(field))
        return concat(
            one.docs[one.postings_of(found)].astype(np.intp) + start for one, found, start in chosen if found
        )

    def with_label(self, label: str) -> Array:
        return self.cache.get(label, lambda: self.docs("label", lambda labels: labels.exactly(label)))

    def mask(self, *docs: Array) -> Array:
        mask = np.zeros(self.size, bool)
        mask[concat(docs)] = True
        return mask

    def kind_mask(self, kinds: Collection[Kind]) -> Array:
        mask: Array = np.array([kind in kinds for kind in KINDS])[self.column("kind")]
        return mask

    def positions(self, docs: Array, postings: Array, limit: int) -> tuple[Array, Array]:
        """Return up to `limit` positions of each of these text postings, and each position's posting."""
        home = self.bounds.searchsorted(docs, "right") - 1
        origins, found = [], []
        for number in np.bincount(home).nonzero()[0].tolist():
            text, here = self.segments[number].fields["text"], (home == number).nonzero()[0]
            wanted = postings[here]
            starts = text.posting_bounds[wanted].astype(np.intp)
            counts = np.minimum(text.posting_bounds[wanted + 1] - starts, limit)
            origins.append(here.repeat(counts))
            found.append(text.positions[ranges(starts, counts)])
        return concat(found).astype(np.intp), concat(origins)

    def offset(self, doc: int, position: int) -> int:
        """Return a character offset in the document's text, at or shortly before the word."""
        number = bisect_right(self.starts, doc) - 1
        return self.segments[number].offset(doc - self.starts[number], position)

    def with_keys(self, keys: Array) -> Array:
        """Return the document of each entry, or -1 where the index lacks it."""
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
    def file_groups(self) -> Array:
        """Number each file that has parts, and give its documents that number. All others get -1."""
        parent = self.column("parent")
        split = np.unique(parent[parent != self.column("key")])
        if not len(split):
            return np.full(self.size, -1)
        place = np.minimum(split.searchsorted(parent), len(split) - 1)
        return np.where(split[place] == parent, place, -1)


def _open_segment(
    folder: Path, segment: ArraySegment, sizes: dict[str, int], known: dict[str, Segment]
) -> Segment:
    # Reading a mapped file beyond its end would kill the process.
    if sizes.get(segment.file_name) != segment.size:
        raise toc.IndexDamaged(f"{segment.file_name} is missing or cut short")
    try:
        return known.get(segment.file_name) or Segment(segment.open(folder))
    except (OSError, ValueError) as error:
        raise toc.IndexDamaged(error) from error
