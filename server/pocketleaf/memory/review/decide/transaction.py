"""A transaction carries a decision out, in the file where it can, and records how to undo it."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import replace

from pocketleaf.content.editable import Editable
from pocketleaf.content.revisions.agent_text import agent_text
from pocketleaf.content.revisions.changes import TextChange
from pocketleaf.content.revisions.edits import Edit
from pocketleaf.content.revisions.statements import Shape
from pocketleaf.errors import NoSpace, Offline, Refused, Unreadable
from pocketleaf.formats.format import NotRewritable, Rewriter
from pocketleaf.library import writing
from pocketleaf.library.access import Access
from pocketleaf.library.files import file_tag
from pocketleaf.memory.review import queue
from pocketleaf.memory.review.amendments import amend_as_aliases, apply_amendments
from pocketleaf.memory.review.decide import rewrites
from pocketleaf.memory.review.queue import QueueItem
from pocketleaf.memory.review.states import ReviewEvent
from pocketleaf.memory.review.tables import ReviewStore, ReviewTables
from pocketleaf.memory.review.tables.decisions import (
    UNDO_DAYS,
    Decision,
    DecisionSummary,
    FileWrite,
    ReviewChange,
    UndoSteps,
)
from pocketleaf.memory.review.tracked import Review, TrackedEntry
from pocketleaf.model import Entry, Location


class DecisionTransaction:
    def __init__(self, access: Access, action: str, title: str) -> None:
        self.access = access
        self.summary = DecisionSummary(action, title, ())
        self._reviews = ReviewStore(access.grant)
        self._before: dict[str, TrackedEntry | None] = {}
        self._writes: list[FileWrite] = []
        self._decision: Decision | None = None

    @property
    def decision(self) -> Decision:
        """Return the recorded decision, once the transaction has closed."""
        assert self._decision
        return self._decision

    def describe(self, action: str, about: Sequence[Entry]) -> None:
        titles = list(dict.fromkeys(entry.title for entry in about))
        self.summary = replace(
            self.summary, action=action, title=", ".join(titles[:3]) + (", …" if len(titles) > 3 else "")
        )

    def current(self, tracked: TrackedEntry) -> TrackedEntry:
        with self._reviews.read() as tables:
            return tables.entries.get([tracked.id]).get(tracked.id, tracked)

    def update(self, entries: Sequence[TrackedEntry], change: Callable[[TrackedEntry], TrackedEntry]) -> None:
        """Apply `change` to the entries as they are stored now."""
        for tracked in entries:
            require_right(self.access, tracked.entry.location)
        with self._reviews.write() as tables:
            found = tables.entries.get([each.id for each in entries]).values()
            for tracked in found:
                self._before.setdefault(tracked.id, tracked)
                tables.entries.put(change(tracked))
            for location in {each.entry.location for each in found}:
                if tables.entries.is_fully_reviewed(location):
                    tables.versions.mark_reviewed(location)
            decision = self._save(tables, self._before, self._writes)
        self._decision = decision

    def record(self, tracked: TrackedEntry, event: ReviewEvent) -> None:
        """Move the entry to its next state. Its diff summary goes, as that may show the refused words."""
        self.update([tracked], lambda now: replace(now.after(event), diff_summary=None))

    def keep(self, items: Sequence[QueueItem]) -> None:
        """Accept these changes, together with their lines in an index."""
        kept = [each for item in items for each in (item, *item.linked_lines)]
        by_entry: dict[str, list[TextChange]] = {}
        for each in kept:
            by_entry.setdefault(each.tracked.id, []).append(each.change)
        self.update([each.tracked for each in kept], lambda now: now.keep(by_entry[now.id]))

    def edit(self, tracked: TrackedEntry, edits: Sequence[Edit]) -> None:
        """Change some of an entry's statements, and leave its state as it was."""
        if not edits:
            return
        earlier = rewrites.earlier_texts(self.access, tracked.entry.location)
        if self._rewrite(tracked, lambda rewriter, text, entry: rewriter.revise(text, entry, edits, earlier)):
            old = tracked.review
            self.update(
                [tracked],
                lambda now: replace(
                    now.with_review(verdict=old.verdict, decided=old.decided), diff_summary=None
                ),
            )
        else:
            self.update([tracked], lambda now: replace(now.amend(edits), diff_summary=None))

    def remove(self, tracked: TrackedEntry) -> None:
        """Remove a whole entry."""
        # So that if an agent adds to it, and that is kept, only that comes back.
        said = [
            each
            for each in tracked.amended.statements
            if each.shape is Shape.RECORD_FIELD or not each.is_label
        ]
        removals = [Edit(each, None) for each in said]
        if tracked.entry.key:
            written = self._rewrite(tracked, lambda rewriter, text, entry: rewriter.remove(text, entry))
        elif self._shares_its_file(tracked):
            own = [edit for edit in removals if edit.statement.shape is not Shape.HEADING]
            written = self._rewrite(
                tracked, lambda rewriter, text, entry: rewriter.revise(text, entry, own, tuple)
            )
        else:
            written = self._trash(tracked)
        if not written:
            self.update([tracked], lambda now: now.accept_all().amend(removals).with_review(forgotten=True))
        self.record(tracked, ReviewEvent.FORGET)

    def put_back(self, tracked: TrackedEntry) -> None:
        """Restore an entry that is gone. If its whole file is gone, all of the file returns."""
        location, key = tracked.entry.location, tracked.entry.key
        if why := rewrites.why_file_stays(self.access, tracked):
            raise Refused(f"It can't be put back, as {why}. Its history still shows what it said.")
        for data in rewrites.earlier_contents(self.access, location):
            if entry := rewrites.entries_of(self.access, location, data).get(key):
                break
        else:
            raise Refused(f"No version of {location.name} that holds it was kept, so it can't be put back.")
        origin = Editable.of(data, location.name).text
        try:
            if not self._exists(location):
                self.create(location, data)
            elif key:
                rewriter = rewrites.rewriter_of(self.access, location, data)
                self.write(location, lambda now: now.encode(rewriter.restore(now.text, entry, origin)))
            else:
                raise NotRewritable
        except NotRewritable:
            raise Refused(
                f"{location.name} has no place for it any more. Restore it from its history."
            ) from None
        # What the agent changed before it deleted it has yet to be looked at.
        self.update([tracked], lambda now: replace(now, review=tracked.with_accepted_copy().review))

    def write(self, location: Location, change: Callable[[Editable], bytes]) -> None:
        with self._writing(location) as record:

            def recorded(now: Editable) -> bytes:
                record(now.data, data := change(now))
                return data

            writing.rewrite(self.access, location, recorded)

    def create(self, location: Location, data: bytes) -> None:
        with self._writing(location) as record:
            record(None, data)
            writing.write(self.access, location, data, replacing=None)

    def close(self) -> None:
        """Record what was done, even if that is only a part."""
        with self._reviews.write() as tables:
            now = tables.entries.get(list(self._before))
            # Twice as long as an undo may need them.
            tables.entries.drop_gone(time.time() - 2 * UNDO_DAYS * 86400)
            self._decision = self._save(tables, self._before, self._writes, finished=True)
        publish(
            self.access, [each for each in now.values() if _changes_amendments(self._before[each.id], each)]
        )

    def abandon(self) -> None:
        """End a decision that failed. What it did can be undone, and if it did nothing no record stays."""
        if self._before or self._writes:
            self.close()
        elif self._decision:
            with self._reviews.write() as tables:
                tables.decisions.remove(self._decision.id)

    def _save(
        self,
        tables: ReviewTables,
        before: Mapping[str, TrackedEntry | None],
        writes: Sequence[FileWrite],
        *,
        finished: bool = False,
    ) -> Decision:
        now = tables.entries.get(list(before))
        reviews = {each: ReviewChange(_review_of(before[each]), _review_of(now[each])) for each in now}
        places = [*(each.entry.location for each in now.values()), *(each.location for each in writes)]
        summary = replace(self.summary, sources=sorted({place.source.id for place in places}))
        number = self._decision.id if self._decision else None
        return tables.decisions.save(
            self.access.account, summary, UndoSteps(writes, reviews), number, finished=finished
        )

    def _rewrite(self, tracked: TrackedEntry, change: Callable[[Rewriter, str, Entry], str]) -> bool:
        """Change the entry in its file. Return False if the file has to stay as it is."""
        location = tracked.entry.location

        def changed(now: Editable) -> bytes:
            entry = rewrites.entries_of(self.access, location, now.data).get(tracked.entry.key)
            if not entry or not agent_text(entry).says_the_same(tracked.agent_text):
                raise queue.outdated(tracked)
            return now.encode(change(rewrites.rewriter_of(self.access, location, now.data), now.text, entry))

        try:
            if not (why := rewrites.why_file_stays(self.access, tracked)):
                self.write(location, changed)
        except NotRewritable:
            why = f"it has no place of its own in {location.name}"
        except Unreadable:
            why = f"{location.name} is too large or too irregular to be changed safely"
        self._note_unwritten(why)
        return not why

    def _trash(self, tracked: TrackedEntry) -> bool:
        if why := rewrites.why_file_stays(self.access, tracked):
            self._note_unwritten(why)
            return False
        location = tracked.entry.location
        file = self.access.source(location.source).open(location.path)
        data = None if file.text_is_partial else file.read(0, file.size)
        if data is not None and tracked.entry.text not in (
            e.text for e in rewrites.entries_of(self.access, location, data).values()
        ):
            raise queue.outdated(tracked)
        with self._writing(location) as record:
            record(data, None)
            trashed = writing.move_to_trash(self.access, location, replacing=file_tag(file))
        self._writes[-1] = replace(self._writes[-1], trashed=trashed.id)
        return True

    def _shares_its_file(self, tracked: TrackedEntry) -> bool:
        listed = self.access.catalog.entries.of_file(tracked.entry.location, 0, 2)
        return any(each.key for each in listed)

    def _exists(self, location: Location) -> bool:
        with self._reviews.read() as tables:
            followed = tables.versions.file(location)
        return bool(followed and followed.present)

    def _note_unwritten(self, why: str) -> None:
        self.summary = replace(self.summary, unwritten=self.summary.unwritten or why)

    @contextmanager
    def _writing(self, location: Location) -> Iterator[Callable[[bytes | None, bytes | None], None]]:
        """Surround a write. The function that this gives has to record the old and new bytes beforehand."""
        require_right(self.access, location)
        with self._reviews.read() as tables:
            before = {each.id: each for each in tables.entries.within(location)}
        planned: list[FileWrite] = []

        def record(old: bytes | None, new: bytes | None) -> None:
            with self._reviews.write() as tables:
                trashed = "" if new is None else None
                planned[:] = [FileWrite(location, _stored(tables, old), _stored(tables, new), trashed)]
                # Which of the file's entries the write will change is not known yet, so all are recorded.
                decision = self._save(tables, {**before, **self._before}, [*self._writes, *planned])
            self._decision = decision

        try:
            yield record
        except Offline:
            # Only the reply may have been lost. Undoing a write that never happened does nothing.
            self._writes += planned
            raise
        self._writes += planned
        with self._reviews.read() as tables:
            for each in tables.entries.within(location):
                old = before.get(each.id)
                if not old or (old.digest, old.review) != (each.digest, each.review):
                    self._before.setdefault(each.id, old)


@contextmanager
def open_transaction(
    access: Access, action: str, title: str, files: Iterable[Location]
) -> Iterator[DecisionTransaction]:
    access.grant.require_review()
    transaction = DecisionTransaction(access, action, title)
    with lock_files(access, files):
        try:
            yield transaction
        except BaseException:
            # Without room even for that, it stays unfinished, and is taken back at the next start.
            with suppress(NoSpace):
                transaction.abandon()
            raise
        transaction.close()


def lock_files(access: Access, files: Iterable[Location]) -> AbstractContextManager[None]:
    """Keep other decisions from these files, as a decision reads what it then changes."""
    return access.locks.hold(*{f"decision/{file}" for file in files})


def require_right(access: Access, location: Location) -> None:
    """Refuse an asker who may not write to the source, as a decision holds for all who see it."""
    access.grant.require_review()
    access.grant.require_right(location)


def publish(access: Access, entries: Sequence[TrackedEntry]) -> None:
    """Put amended entries into the catalog, so that the decisions count from this moment."""
    for location in {tracked.entry.location for tracked in entries}:
        here = [each for each in entries if each.entry.location == location]
        left = list(filter(None, map(apply_amendments, here)))
        left = amend_as_aliases(ReviewStore(access.grant), left, access.aliases(location))
        access.reread(location, left, list({each.id for each in here} - {entry.id for entry in left}))
        access.reindex(location)
        access.reread_aliases(location, [each.entry.key for each in here])


def _stored(tables: ReviewTables, data: bytes | None) -> str | None:
    return None if data is None else tables.versions.store(data)


def _review_of(tracked: TrackedEntry | None) -> Review:
    return tracked.with_accepted_copy().review if tracked else Review(known=False, accepted=[])


def _changes_amendments(old: TrackedEntry | None, new: TrackedEntry) -> bool:
    before, after = old.review if old else Review(), new.review
    return (before.forgotten, list(before.amendments)) != (after.forgotten, list(after.amendments))
