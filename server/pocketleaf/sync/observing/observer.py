"""Follows one source: where its baseline lies, which files are gone, which versions are kept."""

import time
from collections.abc import Set
from hashlib import sha256

from pocketleaf.catalog import CatalogView
from pocketleaf.content.file import File
from pocketleaf.content.revisions.comparing import edits_between
from pocketleaf.content.revisions.statements import split
from pocketleaf.content.revisions.summary import DiffSummary
from pocketleaf.content.text import clean, decode
from pocketleaf.errors import NotFound, Offline, Refused
from pocketleaf.formats import format_of, markdown_note, plain
from pocketleaf.model import Location
from pocketleaf.state.review.baselines import Baseline
from pocketleaf.state.review.books import Books, Reviews
from pocketleaf.state.review.versions import digest_of
from pocketleaf.storage.source import Source
from pocketleaf.sync.observing import entries


class Observer:
    """`budget` is the bytes that the versions of all sources may take."""

    def __init__(self, source: Source, catalog: CatalogView, reviews: Reviews, budget: int) -> None:
        self.source = source
        self.reviews = reviews
        self._catalog = catalog
        self._budget = budget
        self._address = sha256(clean(source.settings.url).encode()).hexdigest()
        with reviews.reading() as books:
            self._baseline = books.baselines.of(source.name, self._address)

    @property
    def has_baseline(self) -> bool:
        return self._baseline is not None

    def was_at_baseline(self, file: File) -> bool:
        """For a file that is read for the first time, which may be long after the first scan listed it."""
        if not (baseline := self._baseline):
            return True
        older = file.node.modified <= baseline.time
        if baseline.generation != self._catalog.tree.generation():
            return older
        listed = self._catalog.tree.file(file.location)
        return listed is not None and listed.id <= baseline.last_node and (older or not listed.format)

    def original_of(self, link: Location) -> Location | None:
        """The file that is reviewed in a link's place, as AGENTS.md is for a CLAUDE.md that leads to it."""
        path = self.source.store.real_path(link.path)
        if path == link.path or format_of(self.source.open(path)) in (markdown_note.FORMAT, plain.FORMAT):
            return None
        return Location(link.source, path)

    def close_baseline(self) -> None:
        """The whole source has been listed. Whatever comes after this is news."""
        if not self._baseline:
            catalog = self._catalog
            baseline = Baseline(self._address, time.time(), catalog.tree.generation(), catalog.tree.last_id())
            with self.reviews.writing() as books:
                books.baselines.set(self.source.name, baseline)
            self._baseline = baseline

    def notice_deletions(self) -> None:
        name, began = self.source.name, time.time()
        with self.reviews.reading() as books:
            paths = books.versions.present_within(Location(name))
        unlisted = [Location(name, path) for path in self._catalog.tree.unlisted(name, paths)]
        self._dismiss([each for each in unlisted if not self.source.may_hold(each.path)])
        if not (deleted := list(filter(self._is_deleted, unlisted))):
            return
        if len(deleted) > 1 and not self.source.store.list(""):
            return  # A disk that is not mounted, which a new catalog can't tell.
        with self.reviews.writing() as books:
            for location in deleted:
                followed = books.versions.file(location)
                if followed and followed.present and not followed.written_since(began):
                    self.lose(books, location)
                    self.keep_deletion(books, location)
            entries.match_up(books.ledger, name)

    def lose(self, books: Books, file: Location, but: Set[str] = frozenset()) -> bool:
        """The file's entries are gone. One that nobody had accepted leaves nothing to ask about."""
        missing = books.ledger.ids_in(file) - but
        for tracked in books.ledger.get(list(missing)).values():
            if tracked.review.known and self._baseline:
                books.ledger.put(entries.gone(tracked))
            else:
                books.ledger.drop([tracked.id])
        return bool(missing)

    def keep_version(
        self, books: Books, location: Location, data: bytes | None, when: float, author: str | None = None
    ) -> None:
        """Without `data`, only that the file is there."""
        versions = books.versions
        file = versions.follow(location, present=True, by_person=author is not None)
        latest = versions.latest(file)
        if data is None:
            return
        if not latest or latest.content != digest_of(data):
            before = versions.content(latest.content) if latest and latest.content else None
            versions.add(file, data, when, author, None if before is None else _glimpse(before, data))
        elif author:
            versions.credit(latest, author)
        if books.ledger.is_settled(location):
            versions.mark_reviewed(location)
        versions.prune(self._budget)

    def keep_deletion(self, books: Books, location: Location, author: str | None = None) -> None:
        file = books.versions.follow(location, present=False, by_person=author is not None)
        latest = books.versions.latest(file)
        if latest and latest.content:
            books.versions.add(file, None, time.time(), author, None)
        elif latest and author:
            books.versions.credit(latest, author)

    def _dismiss(self, hidden: list[Location]) -> None:
        """The settings hide these files now. So the queue must not show their words either."""
        if hidden:
            with self.reviews.writing() as books:
                for location in hidden:
                    books.ledger.unqueue(location)

    def _is_deleted(self, location: Location) -> bool:
        """A file may also be unlisted because its folder was skipped, is quiet, or has become hidden."""
        try:
            return self.source.store.stat(location.path).is_folder
        except NotFound:
            return True
        except (Offline, Refused):
            return False


def _glimpse(before: bytes, after: bytes) -> DiffSummary | None:
    old, new = (split(decode(data) or "") for data in (before, after))
    return DiffSummary.of(edits_between(old, new))
