"""These functions keep, correct and reject what waits, and confirm, correct and forget entries."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from pocketleaf.content.revisions.changes import ChangeType, TextChange
from pocketleaf.content.revisions.wording import Wording
from pocketleaf.content.secrets import mask
from pocketleaf.content.text import one_line
from pocketleaf.errors import BadInput, Conflict, Refused
from pocketleaf.library.access import Access
from pocketleaf.memory.review import queue
from pocketleaf.memory.review.decide import corrections, index_lines
from pocketleaf.memory.review.decide.corrections import Correction
from pocketleaf.memory.review.decide.targets import Target, find_target, read_again, reread_target
from pocketleaf.memory.review.decide.transaction import DecisionTransaction, open_transaction, require_right
from pocketleaf.memory.review.decide.write_back import carry_out, put_back
from pocketleaf.memory.review.observe import updates
from pocketleaf.memory.review.queue import QueueItem
from pocketleaf.memory.review.states import ReviewEvent
from pocketleaf.memory.review.tables import ReviewStore
from pocketleaf.memory.review.tables.decisions import Decision
from pocketleaf.memory.review.tables.passes import PassRule
from pocketleaf.memory.review.tracked import TrackedEntry
from pocketleaf.model import Entry, Location

QUOTED_LENGTH = 100


def keep(access: Access, wanted: str, version: str | None = None) -> Decision:
    with _deciding(access, wanted, version, "Kept") as (transaction, found):
        tracked = found.tracked
        if found.items:
            _keep(transaction, found.items)
        elif tracked.review.forgotten:
            _reinstate(transaction, tracked, ReviewEvent.KEEP)
        elif tracked.present:
            _keep(transaction, _linked_lines(access, tracked))
            # Its page showed what agents are given, so whatever was withheld from them stays out.
            _store_or_write(transaction, tracked, tracked.confirm(tracked.given))
        else:
            _keep(transaction, queue.items_in(access, tracked))
    return transaction.decision


def keep_all(
    access: Access, scope: queue.QueueFilter, version: str | None = None, *, unread: bool = False
) -> Decision:
    """Keep all that waits. `version` is the fingerprint of the queue's ids as they were shown.

    What is kept `unread` gains no trust. What goes against an earlier decision goes on waiting.
    """
    access.grant.require_review()
    waiting = queue.ids(access, scope)
    if version not in (None, queue.fingerprint(sorted(waiting))) and waiting:
        raise Conflict("The queue has changed since it was shown. Nothing was kept. Look at it again.")
    files = [item.entry.location for item in queue.items(access, waiting)]
    with open_transaction(access, "Kept", "", files) as transaction:
        if not (items := queue.items(access, waiting)):
            raise Conflict("Nothing waits for review.")
        if not (items := [item for item in items if not item.tracked.is_withheld(item.change)]):
            raise Conflict(
                "All that waits goes against earlier decisions. Decide on each of those by itself."
            )
        _keep(transaction, items, unread=unread)
        count = len({item.entry.location for item in items})
        transaction.describe(
            f"Kept {count:,} {'file' if count == 1 else 'files'}", [item.entry for item in items]
        )
    return transaction.decision


def correct(access: Access, wanted: str, words: Correction, version: str | None = None) -> Decision:
    words.check()
    with _deciding(access, wanted, version, "Corrected") as (transaction, found):
        tracked = found.tracked
        if not tracked.present or (tracked.review.forgotten and not found.items):
            raise BadInput("It is gone, so there is nothing to correct. Put it back first.")
        if not found.can_be_corrected:
            raise BadInput(f"{tracked.entry.location.name} holds many memories. Correct one at a time.")
        if words.says_the_same(found.correction) and found.items:
            # No word was changed, but the person has read it and agreed.
            _keep(transaction, found.items)
        elif part := found.part:
            _change(
                transaction,
                tracked,
                tracked.correct(part.change, corrections.for_change(tracked, part.change, words)),
            )
        elif words.clean:
            rewrite_entry(transaction, tracked, words, tracked.current if found.items else None)
        else:
            raise BadInput("The correction is empty. To drop the whole entry, forget it.")
    return transaction.decision


def forget(access: Access, wanted: str, version: str | None = None) -> Decision:
    """Forget an entry, or reject changes: an addition goes, and what was rewritten or removed returns."""
    action = "Rejected" if "-" in wanted else "Forgotten"
    with _deciding(access, wanted, version, action) as (transaction, found):
        tracked = found.tracked
        if found.items:
            _reject(transaction, found.items)
        elif not tracked.present:
            _keep(transaction, queue.items_in(access, tracked))
        elif not tracked.review.forgotten:
            forget_entry(transaction, tracked)
    return transaction.decision


def rewrite_entry(
    transaction: DecisionTransaction, tracked: TrackedEntry, words: Correction, shown: Wording | None = None
) -> None:
    """Give an entry another text. The person saw what agents are given of it, or else what was `shown`."""
    _keep(transaction, _linked_lines(transaction.access, tracked))
    _change(transaction, tracked, tracked.confirm(corrections.for_entry(shown or tracked.given, words)))


def patch_file(transaction: DecisionTransaction, location: Location, change: Callable[[str], str]) -> None:
    """Make a change of which the person has seen only the diff. The rest of the file gains no trust."""
    tracked = read_again(transaction.access, location)
    transaction.write(location, lambda now: now.encode(change(now.text)))
    now = transaction.current(tracked).with_review(verdict=tracked.review.verdict, seen=tracked.review.seen)
    transaction.store([now.after_showing(tracked, []).after(ReviewEvent.KEEP)])


def forget_entry(transaction: DecisionTransaction, tracked: TrackedEntry, *, is_wrong: bool = True) -> None:
    """Remove an entry with its line in the index. Unless it `is_wrong`, its words may be said again."""
    forgotten = tracked.forget()
    carry_out(transaction, [forgotten.rejecting_from(tracked.current) if is_wrong else forgotten])
    index_lines.remove(transaction, tracked.entry)


def withdraw(access: Access, wanted: str) -> Decision:
    """Drop the decisions that the source does not hold, so that the entry reads as it does there."""
    with _deciding(access, wanted, None, "Back as its source has it") as (transaction, found):
        _reinstate(transaction, found.tracked, ReviewEvent.WITHDRAW)
    return transaction.decision


def write_out(access: Access) -> Decision:
    """Write the decisions that were made while their files could not be changed."""
    held = queue.writable_now(access)
    if not held:
        raise Refused("No decision waits to be written to a file that may be changed.")
    with open_transaction(access, "", "", [each.entry.location for each in held]) as transaction:
        count = len({each.entry.location for each in held})
        transaction.describe(
            f"Written to {count:,} {'file' if count == 1 else 'files'}", [each.entry for each in held]
        )
        current = [reread_target(access, Target.of(each), whatever_it_says=True).tracked for each in held]
        carry_out(transaction, [each for each in current if each.present and each.review.is_unwritten])
    return transaction.decision


def let_pass(access: Access, wanted: str, *, by_type: bool) -> Decision:
    """Let the changes to a file, or to all memories of its type in its source, pass from now on."""
    with _deciding(access, wanted, None, "Passes without review") as (transaction, found):
        entry = found.tracked.entry
        rule = PassRule.for_type_of(entry) if by_type else PassRule(entry.location)
        if by_type and not rule.type:
            raise BadInput(f"{entry.title} has no type.")
        transaction.let_pass(rule)
        transaction.summary = replace(
            transaction.summary, title=f"Type “{rule.type}”" if by_type else entry.location.name
        )
        waiting = queue.items(
            access, queue.ids(access, queue.QueueFilter([entry.location.source], decidable=True))
        )
        with ReviewStore(access.grant).read() as tables:
            covered = [each for each, _ in _by_entry(waiting) if tables.passes.covers(each.entry)]
        transaction.store([updates.passed(each) for each in covered if not each.review.withheld])
    return transaction.decision


def review_again(access: Access, location: Location, memory_type: str) -> None:
    require_right(access, location)
    with ReviewStore(access.grant).write() as tables:
        tables.passes.remove(PassRule(location, memory_type))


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
    entries = [shown.tracked.entry, *(line.entry for item in shown.items for line in item.linked_lines)]
    title = shown.items[0].title if shown.items else entries[0].title
    with open_transaction(access, action, title, files_of(access, entries)) as transaction:
        found = reread_target(access, shown)
        if found.part:
            words = one_line(mask(found.part.change.main.statement.value), QUOTED_LENGTH)
            transaction.summary = replace(transaction.summary, words=words)
        yield transaction, found


def _by_entry(items: Iterable[QueueItem]) -> list[tuple[TrackedEntry, list[TextChange]]]:
    found: dict[str, tuple[TrackedEntry, list[TextChange]]] = {}
    for item in items:
        found.setdefault(item.tracked.id, (item.tracked, []))[1].append(item.change)
    return list(found.values())


def _linked_lines(access: Access, tracked: TrackedEntry) -> list[QueueItem]:
    return [line for item in queue.items_in(access, tracked) for line in item.linked_lines]


def _keep(transaction: DecisionTransaction, items: Sequence[QueueItem], *, unread: bool = False) -> None:
    """Accept these changes, together with their lines in an index."""
    kept = _by_entry(each for item in items for each in (item, *item.linked_lines))
    decided = [tracked.keep(changes) for tracked, changes in kept]
    if decided:
        transaction.store([each.after(ReviewEvent.CHANGE_PASSES) if unread else each for each in decided])


def _reject(transaction: DecisionTransaction, items: Sequence[QueueItem]) -> None:
    decided = []
    for tracked, changes in _by_entry(items):
        is_new = not tracked.review.known and not tracked.diff.without(changes).statements
        if tracked.present and is_new:
            decided.append((tracked, tracked.forget().rejecting_from(tracked.current)))
        elif tracked.present:
            decided.append((tracked, tracked.reject(changes)))
    carry_out(transaction, [new for _, new in decided])
    for old, new in decided:
        index_lines.follow(transaction, old, new, but_waiting=True)
    for item in (item for item in items if not item.tracked.present):
        put_back(transaction, item.tracked)
        lines = queue.items(transaction.access, [line.id for line in item.linked_lines])
        removed = _by_entry(line for line in lines if line.change.type is ChangeType.REMOVED)
        carry_out(transaction, [index.reject(changes) for index, changes in removed])


def _change(transaction: DecisionTransaction, old: TrackedEntry, new: TrackedEntry) -> None:
    _store_or_write(transaction, old, new)
    index_lines.follow(transaction, old, new)


def _store_or_write(transaction: DecisionTransaction, old: TrackedEntry, new: TrackedEntry) -> None:
    if new.current == old.current:
        transaction.store([new])
    else:
        carry_out(transaction, [new])


def _reinstate(transaction: DecisionTransaction, tracked: TrackedEntry, event: ReviewEvent) -> None:
    reinstated = tracked.reword(tracked.source).with_review(
        forgotten=False, rejected=(), withheld=(), seen=None
    )
    transaction.store([reinstated.after(event)])
    index_lines.reinstate(transaction, tracked.entry)
