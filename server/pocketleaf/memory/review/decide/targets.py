"""A target is what a decision is about: a waiting change or hunk, all that waits in a file, or an entry."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from pocketleaf.errors import BadInput, NotFound, Offline, Refused, Unreadable
from pocketleaf.library import files
from pocketleaf.library.access import Access
from pocketleaf.memory.review import queue
from pocketleaf.memory.review.decide import corrections
from pocketleaf.memory.review.decide.corrections import Correction
from pocketleaf.memory.review.decide.transaction import require_right
from pocketleaf.memory.review.observe import updates, writes
from pocketleaf.memory.review.queue import QueueItem
from pocketleaf.memory.review.tables import ReviewStore
from pocketleaf.memory.review.tracked import TrackedEntry
from pocketleaf.model import Entry, Kind, Location, entry_id


@dataclass(frozen=True)
class Target:
    id: str
    # Of a file, its first entry that waits.
    tracked: TrackedEntry
    # Empty if the entry as a whole is meant.
    items: Sequence[QueueItem] = ()

    @classmethod
    def of(cls, tracked: TrackedEntry) -> "Target":
        return cls(tracked.id, tracked)

    @property
    def part(self) -> QueueItem | None:
        """Return the change or hunk, if a correction replaces only that and not the entry's whole text."""
        is_part = len(self.items) == 1 and not self.items[0].change.whole
        return self.items[0] if is_part else None

    @property
    def can_be_corrected(self) -> bool:
        return self.tracked.present and all(item.tracked.id == self.tracked.id for item in self.items)

    @property
    def version(self) -> str:
        """Return a fingerprint of the words that are decided on."""
        if not self.items:
            return queue.fingerprint([self.tracked.digest])
        return queue.fingerprint([self.id, *(line.id for item in self.items for line in item.linked_lines)])

    @property
    def correction(self) -> Correction:
        """Return the text that the correction form starts from."""
        if part := self.part:
            return corrections.of_change(part.tracked, part.change)
        return corrections.of_entry(self.tracked.current if self.items else self.tracked.given)


def find_target(access: Access, wanted: str) -> Target:
    """Find a target by the id of a change, a hunk, a waiting file or an entry."""
    if "-" in wanted:
        items = queue.items_of(access, wanted)
        return Target(wanted, items[0].tracked, items)
    try:
        return Target.of(queue.tracked_entry(access, wanted))
    except NotFound:
        entry = _decidable(files.entry(access, wanted))
    listed, observer = (
        access.catalog.tree.node(entry.location),
        writes.observer_of(access, entry.location.source),
    )
    original = observer.original_of(entry.location, is_link=bool(listed and listed.link))
    if original != entry.location:
        return find_target(access, entry_id(original, entry.key))
    return Target.of(updates.seen(None, entry, needs_review=False))


def version_of(access: Access, entry: str) -> str | None:
    """Return the version that a decision on the entry may name, to make sure that it meets this text."""
    try:
        return find_target(access, entry).version
    except (BadInput, NotFound):
        return None


def reread_target(access: Access, shown: Target, *, whatever_it_says: bool = False) -> Target:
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
    if whatever_it_says:
        return now
    if (now.version, now.tracked.present) != (shown.version, shown.tracked.present):
        raise queue.outdated(shown.tracked)
    # A correction of the whole text stands for all of it, also for what has not changed.
    if shown.items and not shown.part and now.tracked.current != shown.tracked.current:
        raise queue.outdated(shown.tracked)
    return now


def read_again(access: Access, location: Location) -> TrackedEntry:
    """Return a file's own entry as the file has it now."""
    writes.observe_file(access, location)
    return queue.tracked_entry(access, entry_id(location))


def _decidable(entry: Entry) -> Entry:
    """Refuse files and conversations. An entry of another kind is tracked from its first decision."""
    if entry.part or entry.kind is Kind.FILE or (entry.kind is Kind.TRANSCRIPT and not entry.key):
        raise BadInput(f"{entry.title} is a {entry.kind}, not something that an agent remembers.")
    return entry
