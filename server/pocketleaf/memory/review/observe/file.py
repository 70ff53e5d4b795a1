"""A `FileObservation` updates the queue and the versions from one reading of one file."""

import time
from collections.abc import Sequence
from dataclasses import replace

from pocketleaf.content.file import HEAD_BYTES, File
from pocketleaf.content.note import MARKDOWN_SUFFIXES
from pocketleaf.facts import Facts
from pocketleaf.memory.review.amendments import apply_amendments
from pocketleaf.memory.review.observe import updates
from pocketleaf.memory.review.observe.source import SourceObserver
from pocketleaf.memory.review.tables import ReviewTables
from pocketleaf.memory.review.tables.versions import digest_of
from pocketleaf.memory.review.tracked import REVIEWED_KINDS, TrackedEntry, is_reviewed
from pocketleaf.model import Entry, Kind, Location, entry_id

_VERSIONED_KINDS = (*REVIEWED_KINDS, Kind.DECISION, Kind.NOTE)
# Many programs empty a file before they write it, which is not to count as a version.
REFILL_SECONDS = 0.3


class FileObservation:
    """Make it before the file is read, pass it the entries in batches, and then call `finish`.

    `conclude` does the part of that which may ask the source, so that several can finish in one transaction.
    """

    def __init__(self, observer: SourceObserver, file: File) -> None:
        # Whether an entry was held back, because the person has forgotten it.
        self.withheld = False
        self.is_under_review = False
        self._observer = observer
        self._file = file
        self._began = time.time()
        self._changed = min(file.node.modified, self._began)
        self._ids: set[str] = set()
        self._data: bytes | None = None
        self._complete: bool | None = None
        self._gets_versions = False
        self._arrivals: list[str] = []
        with observer.reviews.read() as tables:
            self._versioned_file = tables.versions.file(file.location)
            self._latest = tables.versions.latest(self._versioned_file.id) if self._versioned_file else None

    def observe(self, found: Sequence[Entry]) -> list[Entry]:
        """Queue the entries' changes, and return the entries with their amendments applied."""
        file, original = self._file, self._file.location
        if any(map(is_reviewed, found)):
            self.is_under_review = True
            original = self._observer.original_of(file.location, is_link=file.node.link)
        decided = self._as_original(found, original) if original != file.location else self._as_itself(found)
        self.withheld = self.withheld or len(decided) < len(found)
        return decided

    def _as_itself(self, found: Sequence[Entry]) -> list[Entry]:
        self._gets_versions = self._gets_versions or any(map(is_versioned, found))
        if not (self._versioned_file or any(map(is_reviewed, found))):
            return list(found)
        # These two may ask the source, which must not happen while the database is locked.
        whole, new_needs_review = self._is_complete(), self._new_entries_need_review()
        decided = []
        with self._observer.reviews.write() as tables:
            known = tables.entries.get([entry.id for entry in found])
            counts = whole and not self._overtaken(tables)
            new_needs_review = new_needs_review and not self._was_placed(tables)
            for entry in found:
                before = known.get(entry.id)
                if not (before or is_reviewed(entry)):
                    decided.append(entry)
                    continue
                self._ids.add(entry.id)
                self.is_under_review = True
                needs_review = self._observer.has_baseline if before and before.present else new_needs_review
                now = updates.seen(before, replace(entry, changed=self._changed), needs_review=needs_review)
                if now is not before:
                    now = _screened(tables, before, now)
                if counts and now is not before:
                    tables.entries.put(now)
                    self._arrivals += [] if now.review.known else [entry.id]
                decided += filter(None, [apply_amendments(replace(now, entry=entry))])
        return decided

    def conclude(self) -> bool:
        """Tell whether there is anything for `finish` to store."""
        if not (self._versioned_file or self._gets_versions or self._ids) or not self._is_complete():
            return False
        self._read()
        return True

    def finish(self, *others: "FileObservation") -> None:
        """Store this reading, and with it others of the same source."""
        if not (concluded := [each for each in (self, *others) if each.conclude()]):
            return
        with self._observer.reviews.write() as tables:
            amended = [location for each in concluded for location in each._store(tables)]  # noqa: SLF001
        for location in amended:
            self._observer.reread(location)

    def _store(self, tables: ReviewTables) -> set[Location]:
        if self._overtaken(tables):
            return set()
        gone = self._observer.mark_missing(tables, self._file.location, but=self._ids)
        self._observer.save_version(tables, self._file.location, self._read(), self._changed)
        return self._observer.settle(tables, [*gone, *self._arrivals])

    def _as_original(self, found: Sequence[Entry], original: Location) -> list[Entry]:
        """Apply the decisions on the original. In another source, the file is not a memory a second time."""
        is_foreign = original.source != self._file.location.source
        if is_foreign and self._versioned_file:
            self._hand_over(original)
        ids = [entry_id(original, entry.key) for entry in found]
        with self._observer.reviews.read() as tables:
            known = tables.entries.get(ids)
            seen = [
                updates.screened(
                    tables,
                    updates.seen(known.get(each), replace(entry, location=original), needs_review=True),
                )
                for each, entry in zip(ids, found, strict=True)
            ]
        decided = filter(
            None,
            (apply_amendments(replace(each, entry=entry)) for each, entry in zip(seen, found, strict=True)),
        )
        return [_as_note(entry) if is_foreign else entry for entry in decided]

    def _hand_over(self, original: Location) -> None:
        """Give the original what was decided here before it was known to be the same file."""
        with self._observer.reviews.write() as tables:
            for here in tables.entries.within(self._file.location):
                there = tables.entries.get([wanted := entry_id(original, here.entry.key)]).get(wanted)
                if there and _progress(there) >= _progress(here):
                    tables.entries.drop([here.id])
                else:
                    tables.entries.move([here], self._file.location, original)
                    self._observer.reread(original)

    def has_nothing_new(self) -> bool:
        """Tell whether the file has no versions, or is there with the bytes of its newest."""
        return not self._versioned_file or (self._versioned_file.present and self.is_unchanged())

    def is_unchanged(self) -> bool:
        """Tell whether the file's bytes are those of its newest version."""
        is_small = not self._file.text_is_partial
        return bool(self._latest and is_small and self._latest.content == digest_of(self._bytes()))

    def _read(self) -> bytes | None:
        """Return the file's bytes, or None if it is too large or not text, and so gets no versions."""
        return None if self._file.text_is_partial or self._file.text is None else self._bytes()

    def _bytes(self) -> bytes:
        if self._data is None:
            self._data = self._file.head + self._file.read(HEAD_BYTES, self._file.size)
        return self._data

    def _is_complete(self) -> bool:
        """Tell whether all of the file was read. One that has changed is found again by the next scan."""
        if self._complete is None:
            # Unchanged bytes prove nothing, as they may be the start of a file that has grown.
            self._complete = not self._versioned_file or self._was_at_rest()
        return self._complete

    def _was_at_rest(self) -> bool:
        file = self._file
        if not file.text_is_partial and len(self._bytes()) < file.size:
            return False
        if not (file.size or self.is_unchanged()):
            time.sleep(REFILL_SECONDS)
        return self._observer.source.stat(file.location.path).size == file.size

    def _new_entries_need_review(self) -> bool:
        """Tell whether an entry that was not there before is to be reviewed."""
        if not self._observer.has_baseline:
            return False
        if self._versioned_file and self._versioned_file.present:
            # The same bytes give new entries only when the formats have changed.
            return not self.is_unchanged()
        return bool(self._versioned_file) or not self._observer.was_at_baseline(self._file)

    def _was_placed(self, tables: ReviewTables) -> bool:
        """Tell whether a person has put this new file here. That may be recorded while it is being read."""
        if self._versioned_file and self._versioned_file.present:
            return False
        placed = tables.baselines.placed(self._file.location)
        return bool(placed) and self._file.node.modified <= placed

    def _overtaken(self, tables: ReviewTables) -> bool:
        followed = tables.versions.file(self._file.location)
        return followed is not None and followed.written_since(self._began)


def is_versioned(entry: Entry) -> bool:
    in_markdown = entry.location.suffix in MARKDOWN_SUFFIXES
    return entry.kind in _VERSIONED_KINDS or (entry.kind is Kind.DIARY and in_markdown)


def _screened(tables: ReviewTables, before: TrackedEntry | None, now: TrackedEntry) -> TrackedEntry:
    """Withhold rejected words, or let the changes to an entry that was there before pass."""
    now = updates.screened(tables, now)
    waited = before is None or before.changes
    passes = not waited and now.changes and not now.review.withheld
    return updates.passed(now) if before and passes and tables.passes.covers(before.entry, now.entry) else now


def _progress(tracked: TrackedEntry) -> tuple[bool, float, int]:
    review = tracked.review
    return review.is_unwritten, review.decided or 0, len(tracked.changes)


def _as_note(entry: Entry) -> Entry:
    return (
        replace(entry, kind=Kind.NOTE, facts=Facts(position=entry.facts.position))
        if is_reviewed(entry)
        else entry
    )
