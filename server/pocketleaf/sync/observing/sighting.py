"""One reading of one file."""

import time
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from pocketleaf.content.file import HEAD_BYTES, File
from pocketleaf.content.note import MARKDOWN_SUFFIXES
from pocketleaf.model import Entry, Kind, Location, entry_id
from pocketleaf.state.review.books import Books
from pocketleaf.state.review.versions import digest_of
from pocketleaf.sync.observing import entries
from pocketleaf.sync.observing.amending import as_decided
from pocketleaf.sync.observing.observer import Observer

_VERSIONED_KINDS = (*entries.REVIEWED_KINDS, Kind.DECISION, Kind.NOTE)


class Sighting:
    """Made before the file is read. Gets its entries in batches, and then `finish`."""

    def __init__(self, observer: Observer, file: File) -> None:
        # Whether an entry was held back, because the person has forgotten it.
        self.withheld = False
        self._observer = observer
        self._file = file
        self._began = time.time()
        self._changed = min(file.node.modified, self._began)
        self._ids: set[str] = set()
        self._versioned = self._arrivals = False
        with observer.reviews.reading() as books:
            self._followed = books.versions.file(file.location)
            self._latest = books.versions.latest(self._followed.id) if self._followed else None

    def see(self, found: Sequence[Entry]) -> list[Entry]:
        """The entries as the person's decisions leave them."""
        if any(map(entries.is_reviewed, found)) and self._original:
            return self._as_original(found, self._original)
        self._versioned = self._versioned or any(map(is_versioned, found))
        if not (self._followed or any(map(entries.is_reviewed, found))):
            return list(found)
        # These two may ask the source, which must not happen while the database is locked.
        whole, is_news = self._is_whole, self._is_news
        decided = []
        with self._observer.reviews.writing() as books:
            known = books.ledger.get([entry.id for entry in found])
            counts = whole and not self._overtaken(books)
            for entry in found:
                before = known.get(entry.id)
                if not (before or entries.is_reviewed(entry)):
                    decided.append(entry)
                    continue
                self._ids.add(entry.id)
                news = self._observer.has_baseline if before and before.present else is_news
                now = entries.seen(before, replace(entry, changed=self._changed), news=news)
                if counts and now is not before:
                    books.ledger.put(now)
                    self._arrivals = self._arrivals or not now.review.known
                decided += filter(None, [as_decided(replace(now, entry=entry))])
        self.withheld = self.withheld or len(decided) < len(found)
        return decided

    def finish(self) -> None:
        if not (self._followed or self._versioned or self._ids) or not self._is_whole:
            return
        location, data = self._file.location, self._data
        with self._observer.reviews.writing() as books:
            if self._overtaken(books):
                return
            if self._observer.lose(books, location, but=self._ids) or self._arrivals:
                entries.match_up(books.ledger, location.source)
            self._observer.keep_version(books, location, data, self._changed)

    def _as_original(self, found: Sequence[Entry], original: Location) -> list[Entry]:
        ids = [entry_id(original, entry.key) for entry in found]
        with self._observer.reviews.reading() as books:
            known = books.ledger.get(ids)
        decided = [
            as_decided(replace(entries.seen(known.get(each), entry, news=False), entry=entry))
            for each, entry in zip(ids, found, strict=True)
        ]
        self.withheld = self.withheld or None in decided
        return list(filter(None, decided))

    @cached_property
    def _original(self) -> Location | None:
        return self._observer.original_of(self._file.location) if self._file.node.link else None

    @cached_property
    def _data(self) -> bytes | None:
        """Only texts of a size that can be edited have versions."""
        file = self._file
        if file.text_is_partial or file.text is None:
            return None
        return file.head + file.read(HEAD_BYTES, file.size)

    @cached_property
    def is_unchanged(self) -> bool:
        return bool(self._latest and self._data is not None and self._latest.content == digest_of(self._data))

    @cached_property
    def _is_whole(self) -> bool:
        """A file that grew since it was listed is read only in part. The next scan finds it again."""
        if not self._followed or self.is_unchanged:
            return True
        return self._observer.source.stat(self._file.location.path).size == self._file.size

    @cached_property
    def _is_news(self) -> bool:
        """Whether an entry that was not there before is to be reviewed."""
        if not self._observer.has_baseline:
            return False
        if self._followed and self._followed.present:
            # The same bytes give new entries only when the formats have changed.
            return not self.is_unchanged
        with self._observer.reviews.reading() as books:
            placed = books.baselines.placed(self._file.location)
        if placed and self._file.node.modified <= placed:
            return False
        return bool(self._followed) or not self._observer.was_at_baseline(self._file)

    def _overtaken(self, books: Books) -> bool:
        followed = books.versions.file(self._file.location)
        return followed is not None and followed.written_since(self._began)


def is_versioned(entry: Entry) -> bool:
    in_markdown = entry.location.suffix in MARKDOWN_SUFFIXES
    return entry.kind in _VERSIONED_KINDS or (entry.kind is Kind.DIARY and in_markdown)
