"""A transaction carries a decision out, in the file where it can, and records how to undo it."""

import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import replace

from pocketleaf.content.editable import Editable
from pocketleaf.content.file import File
from pocketleaf.errors import NoSpace, Offline
from pocketleaf.library import writing
from pocketleaf.library.access import Access
from pocketleaf.library.files import file_tag
from pocketleaf.memory.review.amendments import apply_amendments
from pocketleaf.memory.review.observe import updates
from pocketleaf.memory.review.tables import ReviewStore, ReviewTables
from pocketleaf.memory.review.tables.decisions import (
    UNDO_DAYS,
    Decision,
    DecisionSummary,
    FileWrite,
    ReviewChange,
    Snapshot,
    UndoSteps,
)
from pocketleaf.memory.review.tables.passes import PassRule
from pocketleaf.memory.review.tracked import TrackedEntry
from pocketleaf.model import Entry, Location, entry_id


class DecisionTransaction:
    def __init__(self, access: Access, action: str, title: str) -> None:
        self.access = access
        self.summary = DecisionSummary(action, title, ())
        self._reviews = ReviewStore(access.grant)
        self._before: dict[str, TrackedEntry | None] = {}
        self._writes: list[FileWrite] = []
        self._passes: PassRule | None = None
        self._concerns: Location | None = None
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

    def note_unwritten(self, why: str) -> None:
        self.summary = replace(self.summary, unwritten=self.summary.unwritten or why)

    def current(self, tracked: TrackedEntry) -> TrackedEntry:
        """Return the entry as it is stored now, under the id that this decision may have given it."""
        with self._reviews.read() as tables:
            moved = tables.decisions.successors(self._decision.id, [tracked.id]) if self._decision else {}
            wanted = moved.get(tracked.id, tracked.id)
            return tables.entries.get([wanted]).get(wanted, tracked)

    def store(self, decided: Sequence[TrackedEntry]) -> None:
        """Store the entries. What an agent has written to them since they were loaded waits."""
        for tracked in decided:
            require_right(self.access, tracked.entry.location)
        with self._reviews.write() as tables:
            stored = tables.entries.get([each.id for each in decided])
            for tracked in (each for each in decided if each.id in stored):
                now = stored[tracked.id]
                self._before.setdefault(now.id, now)
                if now.present:
                    tracked = updates.screened(tables, updates.seen(tracked, now.entry, needs_review=True))
                tables.entries.put(updates.gone(tracked) if tracked.present and not now.present else tracked)
            for location in {each.entry.location for each in decided}:
                if tables.entries.is_fully_reviewed(location):
                    tables.versions.mark_reviewed(location)
            decision = self._save(tables, self._before, self._writes)
        self._decision = decision

    def let_pass(self, rule: PassRule) -> None:
        require_right(self.access, rule.location)
        with self._reviews.write() as tables:
            tables.passes.add(rule)
            self._passes = rule
            decision = self._save(tables, self._before, self._writes)
        self._decision = decision

    def concern(self, location: Location) -> None:
        """Note that the decision is also about something in this place, which the caller keeps and undoes."""
        require_right(self.access, location)
        self._concerns = location

    def write(
        self, location: Location, change: Callable[[Editable], bytes], records: Sequence[str] = ()
    ) -> bytes:
        """Change a file and return its new bytes. `records` is as in `FileChange`."""
        with self._writing(location, records) as record:

            def recorded(now: Editable) -> bytes:
                record(now.data, data := change(now))
                return data

            return writing.rewrite(self.access, location, recorded, records)[1]

    def create(self, location: Location, data: bytes) -> None:
        with self._writing(location) as record:
            record(None, data)
            writing.write(self.access, location, data, replacing=None)

    def trash(self, file: File, data: bytes | None) -> None:
        with self._writing(file.location) as record:
            record(data, None)
            trashed = writing.move_to_trash(self.access, file.location, replacing=file_tag(file))
        self._writes[-1] = replace(self._writes[-1], trashed=trashed.id)

    def close(self) -> None:
        """Record what was done, even if that is only a part."""
        with self._reviews.write() as tables:
            now = tables.entries.get(list(self._before))
            # Twice as long as an undo may need them.
            tables.entries.drop_gone(time.time() - 2 * UNDO_DAYS * 86400)
            self._decision = self._save(tables, self._before, self._writes, finished=True)
        publish(self.access, [(self._before[each.id], each) for each in now.values()])

    def abandon(self) -> None:
        """End a decision that failed. What it did can be undone, and if it did nothing no record stays."""
        if self._before or self._writes or self._passes:
            self.summary = replace(self.summary, action=f"{self.summary.action} in part")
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
        reviews = {each: ReviewChange(Snapshot.of(before[each]), Snapshot.of(now[each])) for each in now}
        places = [*(each.entry.location for each in now.values()), *(each.location for each in writes)]
        places += filter(None, [self._passes.location if self._passes else None, self._concerns])
        of_records = all(each and each.entry.key for each in before.values()) and all(
            each.records for each in writes
        )
        summary = replace(
            self.summary, sources=sorted({place.source.id for place in places}), is_in_catalog=of_records
        )
        number, steps = (
            self._decision.id if self._decision else None,
            UndoSteps(writes, reviews, self._passes, self._concerns),
        )
        return tables.decisions.save(self.access.account, summary, steps, number, finished=finished)

    @contextmanager
    def _writing(
        self, location: Location, records: Sequence[str] = ()
    ) -> Iterator[Callable[[bytes | None, bytes | None], None]]:
        """Surround a write. The function that this gives has to record the old and new bytes beforehand."""
        require_right(self.access, location)
        with self._reviews.read() as tables:
            before = {each.id: each for each in tables.entries.within(location, records)}
        planned: list[FileWrite] = []

        def record(old: bytes | None, new: bytes | None) -> None:
            with self._reviews.write() as tables:
                old_digest, new_digest = (
                    None if each is None else tables.versions.store(each) for each in (old, new)
                )
                planned[:] = [
                    FileWrite(location, old_digest, new_digest, "" if new is None else None, records)
                ]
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
            moved = tables.decisions.successors(self.decision.id, [*before, *self._before])
            before = {moved.get(each, each): old for each, old in before.items()}
            self._before = {moved.get(each, each): old for each, old in self._before.items()}
            for each in tables.entries.within(location, records):
                old = before.get(each.id)
                if not old or (old.present, old.digest, old.review) != (
                    each.present,
                    each.digest,
                    each.review,
                ):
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


def publish(access: Access, changed: Sequence[tuple[TrackedEntry | None, TrackedEntry]]) -> None:
    """Put the entries that read differently than before into the catalog, so that it counts at once."""
    differing = [(old, new) for old, new in changed if _reading(old) != _reading(new)]
    for location in {new.entry.location for _, new in differing}:
        here = [(old, new) for old, new in differing if new.entry.location == location]
        left = list(filter(None, (apply_amendments(new) for _, new in here)))
        keys = {each.entry.key for pair in here for each in pair if each}
        gone = [entry_id(location, key) for key in keys - {entry.key for entry in left}]
        access.reread(location, left, gone)
        access.reindex(location)
        access.reread_aliases(location, list(keys))


def _reading(tracked: TrackedEntry | None) -> tuple[str, ...]:
    is_given = tracked and tracked.present and not tracked.review.forgotten
    return (
        (tracked.digest, tracked.agent_text.digest)
        if tracked and is_given
        else (str(tracked and tracked.present),)
    )
