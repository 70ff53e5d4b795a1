"""Keep, correct and forget: one change that waits, or an entry as a whole."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace

from pocketleaf.content.revisions.changes import ChangeType
from pocketleaf.content.secrets import mask
from pocketleaf.content.text import one_line
from pocketleaf.errors import BadInput, Conflict, NotFound, Offline, Refused, Unreadable
from pocketleaf.library import files
from pocketleaf.library.access import Access
from pocketleaf.library.review import index_lines, noticing, queue, wording
from pocketleaf.library.review.deed import ONE_AT_A_TIME, Deed, doing, require_right
from pocketleaf.library.review.queue import Item
from pocketleaf.library.review.wording import Wording
from pocketleaf.model import Entry, Kind, Verdict, entry_id
from pocketleaf.state.review.books import Reviews
from pocketleaf.state.review.decisions import Decision
from pocketleaf.state.review.tracked import Tracked
from pocketleaf.sync.observing import entries

QUOTED_LENGTH = 100


@dataclass(frozen=True)
class Subject:
    tracked: Tracked
    # None if the entry as a whole is meant.
    item: Item | None = None

    @property
    def id(self) -> str:
        return self.item.id if self.item else self.tracked.id

    @property
    def is_whole(self) -> bool:
        return self.item is None or self.item.change.whole

    @property
    def version(self) -> str:
        """Of the text that a decision is about. A change's id holds its own."""
        followers = [each.id for each in self.item.followers] if self.item else []
        return queue.fingerprint([self.id, *followers] if self.item else [self.tracked.digest])

    @property
    def wording(self) -> Wording:
        """What a correction starts from."""
        if self.item and not self.item.change.whole:
            return wording.of_change(self.item.change)
        return wording.of_entry(self.tracked.amended.text)


def subject(access: Access, wanted: str) -> Subject:
    """By the id of a change or of an entry."""
    if "-" in wanted:
        item = queue.item(access, wanted)
        return Subject(item.tracked, item)
    try:
        return Subject(queue.tracked_entry(access, wanted))
    except NotFound:
        entry = _decidable(files.entry(access, wanted))
    listed = access.catalog.tree.node(entry.location)
    if (
        listed
        and listed.link
        and (original := noticing.observer_of(access, entry.location.source).original_of(entry.location))
    ):
        return subject(access, entry_id(original, entry.key))
    return Subject(entries.seen(None, entry, news=False))


def version_of(access: Access, entry: str) -> str | None:
    """What a decision on the entry may name, to make sure that it meets this text."""
    try:
        return subject(access, entry).version
    except (BadInput, NotFound):
        return None


def keep(access: Access, wanted: str, version: str | None = None) -> Decision:
    with _deciding(access, wanted, version, "Kept") as (deed, found):
        if found.item:
            deed.keep([(each.tracked, each.change) for each in (found.item, *found.item.followers)])
        elif found.tracked.review.forgotten:
            _reinstate(deed, found.tracked)
        else:
            keep_entry(deed, found.tracked)
    return deed.decision


def keep_all(access: Access, scope: queue.Scope, version: str | None = None) -> Decision:
    """`version` is the fingerprint of the queue's ids as they were shown."""
    with doing(access, "Kept", "") as deed:
        waiting = queue.ids(access, scope)
        if not waiting:
            raise Conflict("Nothing waits for review.")
        if version not in (None, queue.fingerprint(sorted(waiting))):
            raise Conflict("The queue has changed since it was shown. Nothing was kept. Look at it again.")
        with Reviews(access.grant).reading() as books:
            items = queue.items_of(books, waiting)
        deed.keep([(each.tracked, each.change) for item in items for each in (item, *item.followers)])
        deed.describe(f"Kept {len(items):,} change{'s' * (len(items) != 1)}", [item.entry for item in items])
    return deed.decision


def correct(access: Access, wanted: str, words: Wording, version: str | None = None) -> Decision:
    with _deciding(access, wanted, version, "Corrected") as (deed, found):
        tracked, item = found.tracked, found.item
        if not tracked.present or (tracked.review.forgotten and not item):
            raise BadInput("It is gone, so there is nothing to correct. Put it back first.")
        if item and not item.change.whole:
            edits = wording.edits_to_change(item.change, words)
            kept = [item]
        elif words.clean:
            edits = wording.edits_to_entry(tracked.amended.text, words)
            kept = _waiting(deed, tracked)
        else:
            raise BadInput("The correction is empty. To drop the whole entry, forget it.")
        deed.edit(tracked, edits)
        # Where no word was changed, the person has still read it and agreed.
        deed.keep([(each.tracked, each.change) for one in kept for each in (one, *one.followers)])
        deed.update([tracked], lambda now: now.reviewed(forgotten=False))
        index_lines.reword(deed, tracked.entry, edits)
        deed.judge(tracked, Verdict.CORRECTED if edits else Verdict.KEPT)
    return deed.decision


def forget(access: Access, wanted: str, version: str | None = None) -> Decision:
    """A change is taken back: an addition goes, and what was rewritten or removed returns."""
    with _deciding(access, wanted, version, "Forgotten") as (deed, found):
        tracked, item = found.tracked, found.item
        if item and item.change.type is ChangeType.REMOVED:
            deed.describe("Put back", [tracked.entry])
        if item and not item.change.whole:
            deed.edit(tracked, item.change.rejection)
            index_lines.reword(deed, tracked.entry, item.change.rejection)
        elif item and not tracked.present:
            deed.put_back(tracked)
            for line in item.followers:
                if line.change.type is ChangeType.REMOVED:
                    deed.edit(deed.current(line.tracked), line.change.rejection)
        elif not tracked.present:
            keep_entry(deed, tracked)
        elif not tracked.review.forgotten:
            forget_entry(deed, tracked)
    return deed.decision


def withdraw(access: Access, wanted: str) -> Decision:
    """Drops the decisions that no file holds, so that the entry reads as its source has it."""
    with _deciding(access, wanted, None, "Back as its source has it") as (deed, found):
        _reinstate(deed, found.tracked)
        deed.judge(found.tracked, Verdict.UNREVIEWED)
    return deed.decision


def keep_entry(deed: Deed, tracked: Tracked) -> None:
    deed.keep(
        [(each.tracked, each.change) for item in _waiting(deed, tracked) for each in (item, *item.followers)]
    )
    deed.update([tracked], lambda now: now.keeping([]))


def forget_entry(deed: Deed, tracked: Tracked) -> None:
    deed.remove(tracked)
    index_lines.remove(deed, tracked.entry)


def as_it_is_now(access: Access, shown: Subject) -> Subject:
    """Reads the file again. Raises `Conflict` if the text is no longer the one that was shown."""
    location = shown.tracked.entry.location
    require_right(access, location)
    with Reviews(access.grant).writing() as books:
        if not books.ledger.get([shown.tracked.id]):
            books.ledger.put(shown.tracked)
            books.versions.follow(location, present=True)
    # What can't be read now can't be written either, and a decision that is only noted fits any later text.
    with suppress(Offline, Unreadable, Refused):
        noticing.look_again(access, location)
    try:
        now = subject(access, shown.id)
    except NotFound:
        raise queue.outdated(shown.tracked) from None
    if (now.version, now.tracked.present) != (shown.version, shown.tracked.present):
        raise queue.outdated(shown.tracked)
    return now


@contextmanager
def _deciding(
    access: Access, wanted: str, version: str | None, action: str
) -> Iterator[tuple[Deed, Subject]]:
    access.require_review()
    with ONE_AT_A_TIME:
        shown = subject(access, wanted)
        if version not in (None, shown.version):
            raise queue.outdated(shown.tracked)
        found = as_it_is_now(access, shown)
        with doing(access, action, (found.item or found.tracked.entry).title) as deed:
            if found.item and not found.is_whole:
                words = one_line(mask(found.item.change.edits[-1].statement.value), QUOTED_LENGTH)
                deed.summary = replace(deed.summary, words=words)
            yield deed, found


def _waiting(deed: Deed, tracked: Tracked) -> list[Item]:
    with Reviews(deed.access.grant).reading() as books:
        return queue.items_of(books, [Item(tracked, change).id for change in tracked.changes])


def _reinstate(deed: Deed, tracked: Tracked) -> None:
    deed.update([tracked], lambda now: now.reviewed(forgotten=False, amendments=()))
    deed.judge(tracked, Verdict.KEPT)
    index_lines.reinstate(deed, tracked.entry)


def _decidable(entry: Entry) -> Entry:
    """An entry of another kind is tracked from the first decision about it."""
    if entry.part or entry.kind is Kind.FILE or (entry.kind is Kind.TRANSCRIPT and not entry.key):
        raise BadInput(f"{entry.title} is a {entry.kind}, not something that an agent remembers.")
    return entry
