"""The server observes a file itself, without the worker, before a decision and around a write."""

from __future__ import annotations

import logging
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from pocketleaf.content.file import File, stream_bytes
from pocketleaf.errors import NotFound, Unreadable
from pocketleaf.formats import document, format_of, transcripts
from pocketleaf.memory.review.observe import renames, updates
from pocketleaf.memory.review.observe.file import FileObservation, is_versioned
from pocketleaf.memory.review.observe.source import SourceObserver
from pocketleaf.memory.review.tables import ReviewStore, ReviewTables
from pocketleaf.memory.review.tracked import TrackedEntry, is_reviewed
from pocketleaf.model import Entry, Location, Node, NodeType

if TYPE_CHECKING:  # The worker imports this package, and has no use for the library.
    from pocketleaf.library.access import Access
    from pocketleaf.library.core import FileChange

log = logging.getLogger(__name__)


def observer_of(access: Access, source: str) -> SourceObserver:
    return SourceObserver(
        access.source(source),
        access.catalog,
        access.grant,
        access.settings.history_bytes,
        access.reread,
        access.original,
    )


def file_with_content(access: Access, location: Location, data: bytes, modified: float | None = None) -> File:
    node = Node(location.name, NodeType.FILE, len(data), modified or time.time())
    return File(location, node, partial(stream_bytes, data), access.source(location.source))


def read_entries(file: File, records: Collection[str] = ()) -> list[Entry]:
    """Read a file's entries, or of a large store only the `records` with these texts."""
    file_format = format_of(file)
    if records and file_format.read_some:
        return file_format.read_some(file, records)
    if file_format in (*document.formats(), transcripts.FORMAT):  # These hold no memory.
        return []
    return [item for item in file_format.read(file) if isinstance(item, Entry)]


def observe_file(access: Access, location: Location) -> None:
    """Bring the queue up to date with the file as it is now."""
    observer = observer_of(access, location.source)
    try:
        file = observer.source.open(location.path)
        listed = access.catalog.tree.file(location)
        changed = not listed or listed.node.version != file.node.version
        if changed or (listed and listed.unread):
            # The worker may be in the middle of an older reading, which must not undo this one.
            with observer.reviews.write() as tables:
                tables.versions.outdate_readings(location)
            access.reread(location)
            access.reindex(location)
        # A large database is not read again for nothing.
        if changed or not file.text_is_partial:
            _observe(observer, file)
    except NotFound:
        if not observer.source.store.list(""):
            return  # As a disk that is not mounted would look.
        with observer.reviews.write() as tables:
            if (followed := tables.versions.file(location)) and followed.present:
                observer.mark_missing(tables, location)
                observer.save_deletion(tables, location)


def observe_past(access: Access, location: Location, earlier: Sequence[tuple[float, bytes]]) -> None:
    """Give a demo file a past: these contents at these times were kept, and the present one waits."""
    observer = observer_of(access, location.source)
    file = observer.source.open(location.path)
    for when, data in (*earlier, (file.node.modified, file.read(0, file.size))):
        found = [replace(entry, changed=when) for entry in read_entries(file.with_content(data))]
        with observer.reviews.write() as tables:
            known = tables.entries.get([entry.id for entry in found])
            for entry in filter(is_reviewed, found):
                waits = when == file.node.modified
                tables.entries.put(updates.seen(known.get(entry.id), entry, needs_review=waits))
            observer.save_version(tables, location, data, when)


def observe_write(access: Access, change: FileChange) -> AbstractContextManager[None]:
    """Surround a write that the library announces, so that versions and the queue follow it."""
    own = change.own and access.limits.review
    origin, target = (each and access.original(each) for each in (change.origin, change.target))
    if origin and target and origin != target:
        return _moving(access, origin, target, own=own)
    if target:
        return _saving(access, target, change, own=own)
    assert origin
    return deleting(access, origin, change.before, own=own)


@contextmanager
def _saving(access: Access, location: Location, change: FileChange, *, own: bool) -> Iterator[None]:
    """Save a version of what is replaced, and keep a person's own edit out of the queue."""
    observer = observer_of(access, location.source)
    _preserve(access, observer, location, change.before)
    with observer.reviews.read() as tables:
        earlier = {tracked.id: tracked for tracked in tables.entries.within(location, change.records)}
        followed = tables.versions.file(location)
    yield
    if own:
        with _logging_failure(location):
            _saved(access, observer, location, change, earlier, followed=followed is not None)


@contextmanager
def deleting(access: Access, place: Location, before: bytes | None, *, own: bool) -> Iterator[None]:
    """Save a version of what is deleted, and keep a person's own deletion out of the queue."""
    observer = observer_of(access, place.source)
    with observer.reviews.read() as tables:
        followed = tables.versions.file(place)
    if followed:
        _preserve(access, observer, place, before)
    with observer.reviews.read() as tables:
        tracked, paths = tables.entries.within(place), tables.versions.paths_under(place)
    yield
    if own and paths:
        with _logging_failure(place), observer.reviews.write() as tables:
            for each in tracked:
                tables.entries.put(updates.deleted(each))
            for path in paths:
                observer.save_deletion(tables, Location(place.source, path), access.account.name)


@contextmanager
def _moving(access: Access, old: Location, new: Location, *, own: bool) -> Iterator[None]:
    """Move history, decisions and waiting changes along with a file or a folder."""
    reviews = ReviewStore(access.grant)
    with reviews.read() as tables:
        tracked, paths = tables.entries.within(old), tables.versions.paths_under(old)
    yield
    if own:
        with _logging_failure(new), reviews.write() as tables:
            tables.entries.move([each for each in tracked if each.present], old, new)
            tables.versions.move(paths, old, new)
            tables.baselines.place(new)


@contextmanager
def _logging_failure(location: Location) -> Iterator[None]:
    """Log an error instead of failing the write. At worst, the person is asked about their own edit."""
    try:
        yield
    except Exception as error:  # noqa: BLE001
        log.warning("Review could not follow a write to %r: %s", str(location), type(error).__name__)


def _observe(observer: SourceObserver, file: File) -> None:
    observation = FileObservation(observer, file)
    if observation.is_unchanged():
        return
    observation.observe(read_entries(file))
    observation.finish()


def _preserve(access: Access, observer: SourceObserver, location: Location, data: bytes | None) -> None:
    if data is None:
        return
    modified = min(observer.source.store.stat(location.path).modified, time.time())
    file = file_with_content(access, location, data, modified)
    if FileObservation(observer, file).is_unchanged():
        return
    with _logging_failure(location), suppress(Unreadable):
        _observe(observer, file)
    if file.text is not None:
        with observer.reviews.write() as tables:
            observer.save_version(tables, location, data, modified)


def _saved(
    access: Access,
    observer: SourceObserver,
    location: Location,
    change: FileChange,
    earlier: dict[str, TrackedEntry],
    *,
    followed: bool,
) -> None:
    after = change.after
    if after is None and not any(tracked.present for tracked in earlier.values()):
        accept_as_placed(access, location)
        return
    # A large store of memories is all that is worth reading back.
    file = (
        observer.source.open(location.path) if after is None else file_with_content(access, location, after)
    )
    try:
        found = read_entries(file, change.records)
    except Unreadable:
        return  # What was read from it before stays, as it does in the catalog.
    if followed or any(is_versioned(entry) or is_reviewed(entry) for entry in found):
        data = None if file.text is None else after
        with observer.reviews.write() as tables:
            (_take_as_relinked if change.only_links else _take_as_written)(tables, earlier, found)
            observer.save_version(tables, location, data, time.time(), access.account.name)
        # A reading that this write has overtaken is not counted, so there has to be another.
        access.reread(location)
        access.reindex(location)


def _take_as_written(tables: ReviewTables, earlier: dict[str, TrackedEntry], found: list[Entry]) -> None:
    """Accept a person's edit, starting from the entries before it, as the worker may have been quicker."""
    found = [entry for entry in found if entry.id in earlier or is_reviewed(entry)]
    ids = {entry.id for entry in found}
    stored = tables.entries.get(list(ids))
    missing = {each.id: each for each in earlier.values() if each.present and each.id not in ids}
    came = ids - {each.id for each in earlier.values() if each.present}
    for entry in found:
        before = earlier.get(entry.id)
        # A record without an id gets another key with other words.
        if entry.id in came and (
            former := _former_record(entry, list(missing.values()), only=len(came) == 1)
        ):
            tables.entries.succeed(missing.pop(former.id).id, updates.written(former, entry))
        elif (now := updates.written(before, entry)) != stored.get(entry.id):
            tables.entries.put(now)
    for each in missing.values():
        tables.entries.put(updates.deleted(each))


def _take_as_relinked(tables: ReviewTables, earlier: dict[str, TrackedEntry], found: list[Entry]) -> None:
    """Accept links that follow a move. The person has not read the entry for that, so its verdict stays."""
    for entry in found:
        if (before := earlier.get(entry.id)) and before.present:
            now = updates.seen(before, entry, needs_review=bool(before.changes))
            tables.entries.put(now.with_review(verdict=before.review.verdict))


def _former_record(entry: Entry, missing: list[TrackedEntry], *, only: bool) -> TrackedEntry | None:
    least = 0 if only and len(missing) == 1 else renames.SAME_RECORD
    best = max(missing, key=lambda each: renames.record_likeness(each.entry, entry), default=None)
    return best if best and renames.record_likeness(best.entry, entry) > least else None


def accept_as_placed(access: Access, place: Location) -> None:
    """Let what is there now pass without review, as no agent has just written it."""
    with ReviewStore(access.grant).write() as tables:
        tables.baselines.place(place)
        for tracked in tables.entries.within(place):
            if tracked.present and not tracked.review.known:
                tables.entries.put(tracked.accept_all())
