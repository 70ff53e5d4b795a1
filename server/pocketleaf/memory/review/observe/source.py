"""A `SourceObserver` records a source's baseline, its deleted files and its files' versions."""

import time
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from hashlib import sha256

from pocketleaf.catalog import CatalogView
from pocketleaf.content.file import File
from pocketleaf.content.note import MARKDOWN_SUFFIXES
from pocketleaf.content.revisions.alignment import edits_between
from pocketleaf.content.revisions.statements import split
from pocketleaf.content.revisions.summary import DiffSummary
from pocketleaf.content.text import clean, decode
from pocketleaf.content.vault import innermost
from pocketleaf.content.vault_note import shown_text
from pocketleaf.errors import NotFound, Offline, Refused
from pocketleaf.formats import format_of, markdown_note, plain
from pocketleaf.memory.review.observe import renames, updates
from pocketleaf.memory.review.tables import ReviewStore, ReviewTables
from pocketleaf.memory.review.tables.baselines import Baseline
from pocketleaf.memory.review.tables.versions import digest_of
from pocketleaf.model import Location
from pocketleaf.state.grant import Grant
from pocketleaf.storage.source import Source

_STORE_SUFFIXES = (".json", ".jsonl", ".ndjson")


class SourceObserver:
    """`budget` is the space that the versions of all sources may take. `reread` queues a file.

    `original` returns the location under which a file is reviewed, which may be in another source.
    """

    def __init__(
        self,
        source: Source,
        catalog: CatalogView,
        grant: Grant,
        budget: int,
        reread: Callable[[Location], None],
        original: Callable[[Location], Location],
    ) -> None:
        self._original = original
        self.reread = reread
        self.source = source
        self.reviews = ReviewStore(grant)
        self._catalog = catalog
        self._budget = budget
        self._address = sha256(clean(source.settings.url).encode()).hexdigest()
        self._closed: Baseline | None = None

    @property
    def _baseline(self) -> Baseline | None:
        if not self._closed:  # Another process may have closed it.
            with self.reviews.read() as tables:
                self._closed = tables.baselines.of(self.source.name, self._address)
        return self._closed

    @property
    def has_baseline(self) -> bool:
        return self._baseline is not None

    def was_at_baseline(self, file: File) -> bool:
        """Tell whether the first scan listed a file, which may be read for the first time long after that."""
        if not (baseline := self._baseline):
            return True
        older = file.node.modified <= baseline.time
        if baseline.generation != self._catalog.tree.generation():
            return older
        listed = self._catalog.tree.file(file.location)
        return listed is not None and listed.id <= baseline.last_node and (older or not listed.format)

    def original_of(self, file: Location, *, is_link: bool) -> Location:
        """Return the file that is reviewed in this one's place, as AGENTS.md is for a linked CLAUDE.md."""
        path = self.source.store.real_path(file.path) if is_link else file.path
        if path != file.path and format_of(self.source.open(path)) in (
            markdown_note.FORMAT,
            plain.FORMAT,
        ):
            path = file.path
        return self._original(Location(self.source.name, path))

    def close_baseline(self) -> None:
        """Record that the whole source has been listed, so that every later change is reviewed."""
        if not self._baseline:
            catalog = self._catalog
            baseline = Baseline(self._address, time.time(), catalog.tree.generation(), catalog.tree.last_id())
            with self.reviews.write() as tables:
                tables.baselines.set(self.source.name, baseline)

    def notice_deletions(self) -> None:
        name, began = self.source.name, time.time()
        with self.reviews.read() as tables:
            paths = tables.versions.paths_under(Location(name))
        unlisted = [Location(name, path) for path in self._catalog.tree.unlisted(name, paths)]
        self._dismiss([each for each in unlisted if not self.source.may_hold(each.path)])
        if not (deleted := list(filter(self._is_deleted, unlisted))):
            return
        is_confirmed = self._catalog.progress.source(name).is_confirmed_empty
        if len(deleted) > 1 and not (is_confirmed or self.source.store.list("")):
            return  # A disk that is not mounted, which a new catalog can't tell.
        gone: list[str] = []
        with self.reviews.write() as tables:
            for location in deleted:
                followed = tables.versions.file(location)
                if followed and followed.present and not followed.written_since(began):
                    gone += self.mark_missing(tables, location)
                    self.save_deletion(tables, location)
            amended = self.settle(tables, gone)
        for location in amended:
            self.reread(location)

    def follow_history(self, moved: Mapping[str, str]) -> None:
        """Give files that another program has moved their history. `match_renames` does so for memories."""
        name = self.source.name
        with self.reviews.write() as tables:
            for old in tables.versions.among(name, moved):
                if not tables.entries.within(Location(name, old)):
                    tables.versions.join(Location(name, old), Location(name, moved[old]))

    def move_history(self, old: Location, new: Location, names: Iterable[str]) -> None:
        """Give files their history that are not read again after the rename of their folder."""
        with self.reviews.write() as tables:
            paths = tables.versions.paths_under(old) & {f"{old.path}/{name}" for name in names}
            tables.versions.move(paths, old, new)

    def mark_missing(self, tables: ReviewTables, file: Location, but: Set[str] = frozenset()) -> set[str]:
        """Mark a file's entries as gone, and return their ids. Those never accepted are dropped."""
        missing = tables.entries.ids_in(file) - but
        for tracked in tables.entries.get(list(missing)).values():
            if updates.is_worth_keeping(tracked) and self._baseline:
                tables.entries.put(updates.gone(tracked))
            else:
                tables.entries.drop([tracked.id])
        return missing

    def settle(self, tables: ReviewTables, ids: Sequence[str]) -> set[Location]:
        """Match the entries that came with those that went, and return the files to be read again."""
        changed = renames.match_renames(tables, ids)
        for each in tables.entries.get(ids).values() if tables.passes.all() else ():
            if each.changes and not each.review.withheld and tables.passes.covers(each.entry):
                tables.entries.put(updates.passed(each))
        return changed

    def save_version(
        self,
        tables: ReviewTables,
        location: Location,
        data: bytes | None,
        when: float,
        author: str | None = None,
    ) -> None:
        """Save a version unless it is the newest. Without `data`, record only that the file is there."""
        versions = tables.versions
        file = versions.follow(location, present=True, by_person=author is not None)
        latest = versions.latest(file)
        if data is None:
            return
        if not latest or latest.content != digest_of(data):
            # A store's records have summaries of their own.
            is_text = location.suffix not in _STORE_SUFFIXES
            before = versions.content(latest.content) if is_text and latest and latest.content else None
            summary = None if before is None else self._summarise(tables, location, before, data)
            versions.add(file, data, when, author, summary)
        elif author:
            versions.credit(latest, author)
        if tables.entries.is_fully_reviewed(location):
            versions.mark_reviewed(location)
        versions.prune(self._budget)

    def save_deletion(self, tables: ReviewTables, location: Location, author: str | None = None) -> None:
        file = tables.versions.follow(location, present=False, by_person=author is not None)
        latest = tables.versions.latest(file)
        if latest and latest.content:
            tables.versions.add(file, None, time.time(), author, None)
        elif latest and author:
            tables.versions.credit(latest, author)

    def _summarise(
        self, tables: ReviewTables, file: Location, before: bytes, after: bytes
    ) -> DiffSummary | None:
        chosen = self.source.chosen_encoding(file.path)
        texts = [decode(data, lambda guess: chosen or guess) or "" for data in (before, after)]
        # Lists show no more of a person's note than its page does.
        if file.suffix in MARKDOWN_SUFFIXES and not tables.entries.ids_in(file):
            vault = innermost(self._catalog.links.vaults(file.source), file.path)
            texts = [shown_text(text, vault) for text in texts]
        return DiffSummary.of(edits_between(split(texts[0]), split(texts[1])))

    def _dismiss(self, hidden: list[Location]) -> None:
        """Take files that the settings now hide out of the queue, which must not show their words."""
        if hidden:
            with self.reviews.write() as tables:
                for location in hidden:
                    tables.entries.unqueue(location)

    def _is_deleted(self, location: Location) -> bool:
        """Ask the source, as a file is also unlisted if its folder was skipped, ignored or hidden."""
        try:
            return self.source.store.stat(location.path).is_folder
        except NotFound:
            return True
        except (Offline, Refused):
            return False


def finish_migration(grant: Grant) -> None:
    """Work out what a migration had to leave empty, because that takes the current code."""
    with ReviewStore(grant).read() as tables:
        unfinished = tables.entries.lack_digests()
    if unfinished:
        with ReviewStore(grant).write() as tables:
            tables.entries.refresh()
