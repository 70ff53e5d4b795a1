"""These functions keep, correct and forget either one waiting change or an entry as a whole."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace

from pocketleaf.content.revisions.changes import ChangeType
from pocketleaf.content.secrets import mask
from pocketleaf.content.text import one_line
from pocketleaf.errors import BadInput, Conflict, NotFound, Offline, Refused, Unreadable
from pocketleaf.library import files
from pocketleaf.library.access import Access
from pocketleaf.memory.review import queue
from pocketleaf.memory.review.decide import corrections, index_lines
from pocketleaf.memory.review.decide.corrections import Correction
from pocketleaf.memory.review.decide.transaction import DecisionTransaction, open_transaction, require_right
from pocketleaf.memory.review.observe import updates, writes
from pocketleaf.memory.review.queue import QueueItem
from pocketleaf.memory.review.states import ReviewEvent
from pocketleaf.memory.review.tables import ReviewStore
from pocketleaf.memory.review.tables.decisions import Decision
from pocketleaf.memory.review.tracked import TrackedEntry
from pocketleaf.model import Entry, Kind, Location, entry_id

QUOTED_LENGTH = 100


@dataclass(frozen=True)
class Target:
    """A target is what a decision is about: one waiting change, or an entry as a whole."""

    tracked: TrackedEntry
    # None if the entry as a whole is meant.
    item: QueueItem | None = None

    @property
    def id(self) -> str:
        return self.item.id if self.item else self.tracked.id

    @property
    def is_whole(self) -> bool:
        return self.item is None or self.item.change.whole

    @property
    def version(self) -> str:
        """Return a fingerprint of the words that are decided on."""
        linked_lines = [each.id for each in self.item.linked_lines] if self.item else []
        return queue.fingerprint([self.id, *linked_lines] if self.item else [self.tracked.digest])

    @property
    def correction(self) -> Correction:
        """Return the text that the correction form starts from."""
        if self.item and not self.item.change.whole:
            return corrections.of_change(self.item.change)
        return corrections.of_entry(self.tracked.amended.text)


def find_target(access: Access, wanted: str) -> Target:
    """Find a target by the id of a change or of an entry."""
    if "-" in wanted:
        item = queue.item(access, wanted)
        return Target(item.tracked, item)
    try:
        return Target(queue.tracked_entry(access, wanted))
    except NotFound:
        entry = _decidable(files.entry(access, wanted))
    listed = access.catalog.tree.node(entry.location)
    if (
        listed
        and listed.link
        and (original := writes.observer_of(access, entry.location.source).original_of(entry.location))
    ):
        return find_target(access, entry_id(original, entry.key))
    return Target(updates.seen(None, entry, needs_review=False))


def version_of(access: Access, entry: str) -> str | None:
    """Return the version that a decision on the entry may name, to make sure that it meets this text."""
    try:
        return find_target(access, entry).version
    except (BadInput, NotFound):
        return None


def keep(access: Access, wanted: str, version: str | None = None) -> Decision:
    with _deciding(access, wanted, version, "Kept") as (transaction, found):
        if found.item:
            transaction.keep([found.item])
        elif found.tracked.review.forgotten:
            _reinstate(transaction, found.tracked)
        else:
            keep_entry(transaction, found.tracked)
    return transaction.decision


def keep_all(access: Access, scope: queue.QueueFilter, version: str | None = None) -> Decision:
    """Keep all that waits. `version` is the fingerprint of the queue's ids as they were shown."""
    access.grant.require_review()
    waiting = queue.ids(access, scope)
    if version not in (None, queue.fingerprint(sorted(waiting))) and waiting:
        raise Conflict("The queue has changed since it was shown. Nothing was kept. Look at it again.")
    files = [item.entry.location for item in queue.items(access, waiting)]
    with open_transaction(access, "Kept", "", files) as transaction:
        if not (items := queue.items(access, waiting)):
            raise Conflict("Nothing waits for review.")
        transaction.keep(items)
        changes = "1 change" if len(items) == 1 else f"{len(items):,} changes"
        transaction.describe(f"Kept {changes}", [item.entry for item in items])
    return transaction.decision


def correct(access: Access, wanted: str, words: Correction, version: str | None = None) -> Decision:
    with _deciding(access, wanted, version, "Corrected") as (transaction, found):
        tracked, item = found.tracked, found.item
        if not tracked.present or (tracked.review.forgotten and not item):
            raise BadInput("It is gone, so there is nothing to correct. Put it back first.")
        if item and not item.change.whole:
            edits = corrections.edits_to_change(item.change, words)
            kept = [item]
        elif words.clean:
            edits = corrections.edits_to_entry(tracked.amended.text, words)
            kept = _waiting(transaction, tracked)
        else:
            raise BadInput("The correction is empty. To drop the whole entry, forget it.")
        transaction.edit(tracked, edits)
        # Where no word was changed, the person has still read it and agreed.
        transaction.keep(kept)
        transaction.update([tracked], lambda now: now.with_review(forgotten=False))
        index_lines.reword(transaction, tracked.entry, edits)
        transaction.record(tracked, ReviewEvent.CORRECT if edits else ReviewEvent.KEEP)
    return transaction.decision


def forget(access: Access, wanted: str, version: str | None = None) -> Decision:
    """Forget an entry, or take a change back: an addition goes, and what was rewritten or removed returns."""
    with _deciding(access, wanted, version, "Forgotten") as (transaction, found):
        tracked, item = found.tracked, found.item
        if item and item.change.type is ChangeType.REMOVED:
            transaction.describe("Put back", [tracked.entry])
        if item and not item.change.whole:
            transaction.edit(tracked, item.change.rejection)
            index_lines.reword(transaction, tracked.entry, item.change.rejection)
        elif item and not tracked.present:
            transaction.put_back(tracked)
            for line in item.linked_lines:
                if line.change.type is ChangeType.REMOVED:
                    transaction.edit(transaction.current(line.tracked), line.change.rejection)
        elif not tracked.present:
            keep_entry(transaction, tracked)
        elif not tracked.review.forgotten:
            forget_entry(transaction, tracked)
    return transaction.decision


def withdraw(access: Access, wanted: str) -> Decision:
    """Drop the amendments, so that the entry reads as its source has it."""
    with _deciding(access, wanted, None, "Back as its source has it") as (transaction, found):
        _reinstate(transaction, found.tracked)
        transaction.record(found.tracked, ReviewEvent.WITHDRAW)
    return transaction.decision


def keep_entry(transaction: DecisionTransaction, tracked: TrackedEntry) -> None:
    transaction.keep(_waiting(transaction, tracked))
    transaction.update([tracked], lambda now: now.keep([]))


def forget_entry(transaction: DecisionTransaction, tracked: TrackedEntry) -> None:
    transaction.remove(tracked)
    index_lines.remove(transaction, tracked.entry)


def reread_target(access: Access, shown: Target) -> Target:
    """Read the file again, and raise `Conflict` if the text is no longer the one that was shown."""
    location = shown.tracked.entry.location
    require_right(access, location)
    with ReviewStore(access.grant).write() as tables:
        if not tables.entries.get([shown.tracked.id]):
            tables.entries.put(shown.tracked)
            tables.versions.follow(location, present=True)
    # What can't be read now can't be written either, and a decision that is only noted fits any later text.
    with suppress(Offline, Unreadable, Refused):
        writes.observe_file(access, location)
    try:
        now = find_target(access, shown.id)
    except NotFound:
        raise queue.outdated(shown.tracked) from None
    if (now.version, now.tracked.present) != (shown.version, shown.tracked.present):
        raise queue.outdated(shown.tracked)
    return now


def files_of(access: Access, entries: Iterable[Entry]) -> list[Location]:
    """Return the files that a decision on these entries may change: their own, and their indexes."""
    return [
        file for entry in entries for file in (entry.location, index_lines.index_file(access, entry)) if file
    ]


@contextmanager
def _deciding(
    access: Access, wanted: str, version: str | None, action: str
) -> Iterator[tuple[DecisionTransaction, Target]]:
    access.grant.require_review()
    shown = find_target(access, wanted)
    if version not in (None, shown.version):
        raise queue.outdated(shown.tracked)
    entries = [shown.tracked.entry, *(line.entry for line in (shown.item.linked_lines if shown.item else ()))]
    with open_transaction(
        access, action, (shown.item or entries[0]).title, files_of(access, entries)
    ) as transaction:
        found = reread_target(access, shown)
        if found.item and not found.is_whole:
            words = one_line(mask(found.item.change.edits[-1].statement.value), QUOTED_LENGTH)
            transaction.summary = replace(transaction.summary, words=words)
        yield transaction, found


def _waiting(transaction: DecisionTransaction, tracked: TrackedEntry) -> list[QueueItem]:
    return queue.items(transaction.access, [QueueItem(tracked, change).id for change in tracked.changes])


def _reinstate(transaction: DecisionTransaction, tracked: TrackedEntry) -> None:
    transaction.update([tracked], lambda now: now.with_review(forgotten=False, amendments=()))
    transaction.record(tracked, ReviewEvent.KEEP)
    index_lines.reinstate(transaction, tracked.entry)


def _decidable(entry: Entry) -> Entry:
    """Refuse files and conversations. An entry of another kind is tracked from its first decision."""
    if entry.part or entry.kind is Kind.FILE or (entry.kind is Kind.TRANSCRIPT and not entry.key):
        raise BadInput(f"{entry.title} is a {entry.kind}, not something that an agent remembers.")
    return entry
