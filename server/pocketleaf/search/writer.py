"""The index has one writer. It may be killed at any moment: a commit happens wholly or not at all."""

import logging
import shutil
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from math import log
from pathlib import Path
from types import MappingProxyType

import numpy as np

from pocketleaf.model import Entry
from pocketleaf.search import documents, toc
from pocketleaf.search.arrays import Array
from pocketleaf.search.codec import ArraySegment

logger = logging.getLogger(__name__)

# So many segments of like size become one.
MERGE_FACTOR = 4
SMALL_BYTES = 256 * 1024
# A commit waits for merges up to this size.
QUICK_MERGE_BYTES = 4 * 1024 * 1024
# Bounds the memory and the time that a merge takes.
MAX_MERGED_BYTES = 48 * 1024 * 1024
# Past so many that could become one, a commit waits for that too, as each slows every query.
MAX_UNMERGED = 24
MAX_DELETED_SHARE = 0.3
# Each commit writes these into the table of contents.
MAX_NEW_TIMES = 2000
_NONE: Mapping[str, float] = MappingProxyType({})


def build_segment(folder: Path, entries: Sequence[Entry]) -> ArraySegment:
    """Write a segment for the writer to commit. Any process may do this."""
    return ArraySegment(folder, documents.build(entries))


class IndexWriter:
    def __init__(self, folder: Path, generation: str, before_new: Callable[[], object] = tuple) -> None:
        """Open the index, or start a new one unless it was built from the catalog `generation`.

        `before_new` queues what is to fill it, so that an empty index never passes for a complete one.
        """
        self._folder = folder
        self._commit = 0
        self._segments: list[ArraySegment] = []
        problem = self._open(generation)
        self.is_new = problem is not None
        if self.is_new:
            before_new()
            if toc.list_files(folder):
                logger.warning("Rebuilding the search index, because %s.", problem)
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(parents=True, exist_ok=True)
            (folder / "generation").write_text(generation)
            self._write([])
        for leftover in (*folder.glob(".*"), *folder.glob("*.toc.*")):
            leftover.unlink()
        self._listing = toc.list_files(folder)

    def commit(
        self, added: ArraySegment | None, outdated: Collection[str], new_times: Mapping[str, float] = _NONE
    ) -> None:
        """Add a segment that was built in the index's folder, and delete the `outdated` entries."""
        self._check()
        gone = np.array([documents.key_of(identifier) for identifier in outdated], np.uint64)
        times = {documents.key_of(identifier): time for identifier, time in new_times.items()}
        retimed = np.fromiter(times, np.uint64)
        for segment in self._segments:
            keys = segment.open(self._folder)["key"]
            for doc in _docs_with(keys, gone):
                segment.delete_document(doc)
            for doc in _docs_with(keys, retimed):
                segment.new_times[doc] = times[int(keys[doc])]
        self._write(self._segments, [added] if added else [])
        while self._merge(self._same_size_segments()):
            pass
        if sum(_live_size(one) < MAX_MERGED_BYTES / 4 for one in self._segments) > MAX_UNMERGED:
            self._merge(self._smallest())

    def merge_once(self) -> bool:
        """Make one merge, and tell whether any was due."""
        return self._merge(self._smallest() or self._most_outdated())

    def expunge(self) -> None:
        """Rewrite each segment that still holds the words of deleted entries."""
        for segment in [one for one in self._segments if one.doc_count() < one.doc_count_all()]:
            self._merge([segment])

    def is_intact(self) -> bool:
        return toc.list_files(self._folder) == self._listing

    def _open(self, generation: str) -> object | None:
        """Load the existing index, and return what is wrong with it, if anything."""
        try:
            if (self._folder / "generation").read_bytes() != generation.encode():
                return "the catalog is new"
            self._commit, self._segments = toc.read_verified(self._folder)
        except toc.IndexDamaged as damage:
            return damage.cause
        except OSError as error:
            return error
        return None

    def _check(self) -> None:
        if not self.is_intact():
            raise toc.IndexDamaged("its files were changed from outside")

    def _write(self, kept: Sequence[ArraySegment], added: Sequence[ArraySegment] = ()) -> None:
        for segment in added:
            (self._folder / segment.draft_name).rename(self._folder / segment.file_name)
        self._segments = [segment for segment in (*kept, *added) if segment.doc_count()]
        self._commit += 1
        toc.write(self._folder, self._commit, self._segments)
        self._listing = toc.list_files(self._folder)

    def _same_size_segments(self) -> list[ArraySegment]:
        levels = defaultdict(list)
        for segment in sorted(self._segments, key=_live_size):
            levels[int(log(max(_live_size(segment) / SMALL_BYTES, 1), MERGE_FACTOR))].append(segment)
        groups = (level[:MERGE_FACTOR] for level in levels.values() if len(level) >= MERGE_FACTOR)
        return next((group for group in groups if sum(map(_live_size, group)) <= QUICK_MERGE_BYTES), [])

    def _smallest(self) -> list[ArraySegment]:
        """Return as many segments as fit into one, if none dwarfs the rest. Each slows every look-up."""
        by_size, chosen, total = sorted(self._segments, key=_live_size), 0, 0.0
        for count, size in enumerate(map(_live_size, by_size), start=1):
            if total + size > MAX_MERGED_BYTES:
                break
            if count > 1 and size <= max(2 * total, SMALL_BYTES):
                chosen = count
            total += size
        return by_size[:chosen]

    def _most_outdated(self) -> list[ArraySegment]:
        return [
            one
            for one in self._segments
            if _live_size(one) < (1 - MAX_DELETED_SHARE) * one.size or len(one.new_times) > MAX_NEW_TIMES
        ][:1]

    def _merge(self, segments: list[ArraySegment]) -> bool:
        if segments:
            self._check()
            arrays = documents.merge(
                [(one.with_new_times(one.open(self._folder)), one.live()) for one in segments]
            )
            kept = [segment for segment in self._segments if segment not in segments]
            self._write(kept, [ArraySegment(self._folder, arrays)])
        return bool(segments)


def _docs_with(keys: Array, wanted: Array) -> list[int]:
    """Look at the keys' last bits first, as `isin` would sort a million keys for each commit."""
    if not len(wanted):
        return []
    is_possible = np.zeros(1 << 16, bool)
    is_possible[wanted.astype(np.uint16)] = True
    docs = np.flatnonzero(is_possible[keys.astype(np.uint16)])
    return list(docs[np.isin(keys[docs], wanted)].tolist())


def _live_size(segment: ArraySegment) -> float:
    return float(segment.size * segment.doc_count() / segment.doc_count_all())
