"""Tells review of a file at once, without waiting for the worker: before a decision, and around a write."""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from pocketleaf.content.file import File
from pocketleaf.errors import NotFound, Unreadable
from pocketleaf.formats import document, format_of, transcripts
from pocketleaf.library.access import Access
from pocketleaf.model import Entry, Location, Node, NodeType
from pocketleaf.state.review.books import Books, Reviews
from pocketleaf.state.review.tracked import Tracked
from pocketleaf.sync.observing import entries
from pocketleaf.sync.observing.observer import Observer
from pocketleaf.sync.observing.sighting import Sighting, is_versioned

log = logging.getLogger(__name__)


def observer_of(access: Access, source: str) -> Observer:
    return Observer(
        access.source(source), access.catalog, Reviews(access.grant), access.settings.history_bytes
    )


def file_holding(access: Access, location: Location, data: bytes, modified: float | None = None) -> File:
    node = Node(location.name, NodeType.FILE, len(data), modified or time.time())
    return File(location, node, access.source(location.source)).with_content(data)


def entries_in(file: File) -> list[Entry]:
    file_format = format_of(file)
    if file_format in (*document.formats(), transcripts.FORMAT):  # These hold no memory.
        return []
    return [item for item in file_format.read(file) if isinstance(item, Entry)]


def look_again(access: Access, location: Location) -> None:
    """Brings the queue up to date with the file as it is now."""
    observer = observer_of(access, location.source)
    try:
        file = observer.source.open(location.path)
        listed = access.catalog.tree.file(location) if file.text_is_partial else None
        # A large database is not read again for nothing.
        if not listed or listed.node.version != file.node.version:
            _look(observer, file)
    except NotFound:
        if not observer.source.store.list(""):
            return  # As a disk that is not mounted would look.
        with observer.reviews.writing() as books:
            if (followed := books.versions.file(location)) and followed.present:
                observer.lose(books, location)
                observer.keep_deletion(books, location)


@contextmanager
def saving(
    access: Access, location: Location, before: bytes | None, after: bytes | None, *, own: bool
) -> Iterator[None]:
    """Around a write. What is replaced gets a version first; a person's own edit stays out of the queue."""
    observer = observer_of(access, location.source)
    _preserve(access, observer, location, before)
    with observer.reviews.reading() as books:
        earlier = {tracked.id: tracked for tracked in books.ledger.within(location)}
        followed = books.versions.file(location)
    yield
    if own:
        with _never_failing(location):
            _saved(access, observer, location, after, earlier, followed=followed is not None)


@contextmanager
def deleting(access: Access, place: Location, before: bytes | None, *, own: bool) -> Iterator[None]:
    observer = observer_of(access, place.source)
    with observer.reviews.reading() as books:
        followed = books.versions.file(place)
    if followed:
        _preserve(access, observer, place, before)
    with observer.reviews.reading() as books:
        tracked, paths = books.ledger.within(place), books.versions.present_within(place)
    yield
    if own and paths:
        with _never_failing(place), observer.reviews.writing() as books:
            for each in tracked:
                books.ledger.put(entries.deleted(each))
            for path in paths:
                observer.keep_deletion(books, Location(place.source, path), access.account.name)


@contextmanager
def moving(access: Access, old: Location, new: Location, *, own: bool) -> Iterator[None]:
    """History, decisions and waiting changes go with a file or a folder."""
    reviews = Reviews(access.grant)
    with reviews.reading() as books:
        tracked, paths = books.ledger.within(old), books.versions.present_within(old)
    yield
    if own:
        with _never_failing(new), reviews.writing() as books:
            books.ledger.move([each for each in tracked if each.present], old, new)
            books.versions.move(paths, old, new)
            books.baselines.place(new)


@contextmanager
def _never_failing(location: Location) -> Iterator[None]:
    """A write must not look failed for this. At worst, the person is asked about their own edit."""
    try:
        yield
    except Exception as error:  # noqa: BLE001
        log.warning("Review could not follow a write to %r: %s", str(location), type(error).__name__)


def _look(observer: Observer, file: File) -> None:
    sighting = Sighting(observer, file)
    if sighting.is_unchanged:
        return
    sighting.see(entries_in(file))
    sighting.finish()


def _preserve(access: Access, observer: Observer, location: Location, data: bytes | None) -> None:
    if data is None:
        return
    modified = min(observer.source.store.stat(location.path).modified, time.time())
    file = file_holding(access, location, data, modified)
    with _never_failing(location), suppress(Unreadable):
        _look(observer, file)
    if file.text is not None:
        with observer.reviews.writing() as books:
            observer.keep_version(books, location, data, modified)


def _saved(
    access: Access,
    observer: Observer,
    location: Location,
    after: bytes | None,
    earlier: dict[str, Tracked],
    *,
    followed: bool,
) -> None:
    if after is None and not any(tracked.present for tracked in earlier.values()):
        _placed(access, location)
        return
    # A large store of memories is all that is worth reading back.
    file = observer.source.open(location.path) if after is None else file_holding(access, location, after)
    try:
        found = entries_in(file)
    except Unreadable:
        return  # What was read from it before stays, as it does in the catalog.
    if followed or any(is_versioned(entry) or entries.is_reviewed(entry) for entry in found):
        data = None if file.text is None else after
        with observer.reviews.writing() as books:
            _take_as_written(books, earlier, found)
            observer.keep_version(books, location, data, time.time(), access.account.name)
        # A reading that this write has overtaken is not counted, so there has to be another.
        access.reread(location)


def _take_as_written(books: Books, earlier: dict[str, Tracked], found: list[Entry]) -> None:
    """From the entries as they were before the write: the worker may have been quicker than this."""
    found = [entry for entry in found if entry.id in earlier or entries.is_reviewed(entry)]
    stored = books.ledger.get([entry.id for entry in found])
    for entry in found:
        now = entries.written(earlier.get(entry.id), entry)
        if now != stored.get(entry.id):
            books.ledger.put(now)
    for missing in earlier.keys() - {entry.id for entry in found}:
        if earlier[missing].present:
            books.ledger.put(entries.deleted(earlier[missing]))


def _placed(access: Access, place: Location) -> None:
    with Reviews(access.grant).writing() as books:
        books.baselines.place(place)
        for tracked in books.ledger.within(place):
            if tracked.present and not tracked.review.known:
                books.ledger.put(tracked.settled())
