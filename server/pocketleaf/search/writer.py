"""The one writer of the index. It may be killed at any moment: a commit happens wholly or not at all."""

import logging
import shutil
from collections import defaultdict
from collections.abc import Collection, Sequence
from math import log
from pathlib import Path

import numpy as np

from pocketleaf.model import Entry
from pocketleaf.search import contents, documents
from pocketleaf.search.builders import build_segment
from pocketleaf.search.codec import ArraySegment

logger = logging.getLogger(__name__)

# So many segments of like size become one.
MERGE_FACTOR = 4
SMALL_BYTES = 256 * 1024
# A commit waits for merges up to this size.
QUICK_MERGE_BYTES = 4 * 1024 * 1024
# Bounds the memory and the time that a merge takes.
MAX_MERGED_BYTES = 48 * 1024 * 1024
MAX_DELETED_SHARE = 0.3


class IndexWriter:
    def __init__(self, folder: Path, generation: str) -> None:
        """`generation` names the catalog that the entries come from; another one's index is dropped."""
        self._folder = folder
        self._commit = 0
        self._segments: list[ArraySegment] = []
        problem = self._open(generation)
        self.fresh = problem is not None
        if self.fresh:
            if contents.listing(folder):
                logger.warning("Rebuilding the search index, because %s.", problem)
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir(parents=True, exist_ok=True)
            (folder / "generation").write_text(generation)
            self._write([])
        for leftover in (*folder.glob(".*"), *folder.glob("*.toc.*")):
            leftover.unlink()
        self._listing = contents.listing(folder)

    def apply(self, entries: Sequence[Entry], removed: Collection[str]) -> None:
        """Adds or replaces the entries and removes the ids, in one commit."""
        latest = {entry.id: entry for entry in entries}
        self.commit(
            build_segment(self._folder, list(latest.values())) if latest else None, [*latest, *removed]
        )

    def commit(self, added: ArraySegment | None, outdated: Collection[str]) -> None:
        """Takes in a segment that was built in the index's folder. What it replaces is among `outdated`."""
        self._check()
        gone = np.array([documents.key_of(identifier) for identifier in outdated], np.uint64)
        for segment in self._segments:
            for doc in np.flatnonzero(np.isin(segment.open(self._folder)["key"], gone)).tolist():
                segment.delete_document(doc)
        self._write(self._segments, [added] if added else [])
        while self._merge(self._crowded()):
            pass

    def tidy(self) -> bool:
        """Makes one merge, and tells whether any was due."""
        return self._merge(self._smallest() or self._wasteful())

    def healthy(self) -> bool:
        return contents.listing(self._folder) == self._listing

    def close(self) -> None:
        self._segments = []

    def _open(self, generation: str) -> object | None:
        """What is wrong with the index that is there, if anything."""
        try:
            if (self._folder / "generation").read_bytes() != generation.encode():
                return "the catalog is new"
            self._commit, segments = contents.read(self._folder)
            for segment in segments:
                segment.verify(self._folder)
        except contents.Damaged as damage:
            return damage.cause
        except (OSError, ValueError) as error:
            return error
        self._segments = segments
        return None

    def _check(self) -> None:
        if not self.healthy():
            raise contents.Damaged("its files were changed from outside")

    def _write(self, kept: Sequence[ArraySegment], added: Sequence[ArraySegment] = ()) -> None:
        for segment in added:
            (self._folder / segment.draft_name).rename(self._folder / segment.file_name)
        self._segments = [segment for segment in (*kept, *added) if segment.doc_count()]
        self._commit += 1
        contents.write(self._folder, self._commit, self._segments)
        self._listing = contents.listing(self._folder)

    def _crowded(self) -> list[ArraySegment]:
        levels = defaultdict(list)
        for segment in sorted(self._segments, key=_live_size):
            levels[int(log(max(_live_size(segment) / SMALL_BYTES, 1), MERGE_FACTOR))].append(segment)
        crowds = (level[:MERGE_FACTOR] for level in levels.values() if len(level) >= MERGE_FACTOR)
        return next((crowd for crowd in crowds if sum(map(_live_size, crowd)) <= QUICK_MERGE_BYTES), [])

    def _smallest(self) -> list[ArraySegment]:
        """As many as fit into one, if none of them dwarfs the rest. Each segment slows every look-up."""
        by_size, chosen, total = sorted(self._segments, key=_live_size), 0, 0.0
        for count, size in enumerate(map(_live_size, by_size), start=1):
            if total + size > MAX_MERGED_BYTES:
                break
            if count > 1 and size <= max(2 * total, SMALL_BYTES):
                chosen = count
            total += size
        return by_size[:chosen]

    def _wasteful(self) -> list[ArraySegment]:
        return [one for one in self._segments if _live_size(one) < (1 - MAX_DELETED_SHARE) * one.size][:1]

    def _merge(self, segments: list[ArraySegment]) -> bool:
        if segments:
            self._check()
            arrays = documents.merge([(segment.open(self._folder), segment.live()) for segment in segments])
            kept = [segment for segment in self._segments if segment not in segments]
            self._write(kept, [ArraySegment(self._folder, arrays)])
        return bool(segments)


def _live_size(segment: ArraySegment) -> float:
    return float(segment.size * segment.doc_count() / segment.doc_count_all())
