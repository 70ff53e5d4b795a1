"""These queries tell which changes wait, what state entries are in, and what the person last decided."""

from collections.abc import Collection, Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from hashlib import blake2b

from pocketleaf.content.revisions.changes import TextChange
from pocketleaf.content.revisions.summary import DiffSummary
from pocketleaf.errors import Conflict, NotFound
from pocketleaf.library import cursors
from pocketleaf.library.access import Access
from pocketleaf.memory.review.states import ReviewStatus
from pocketleaf.memory.review.tables import ReviewStore, ReviewTables
from pocketleaf.memory.review.tables.decisions import Decision
from pocketleaf.memory.review.tables.entries import change_id
from pocketleaf.memory.review.tracked import TrackedEntry
from pocketleaf.model import Entry, Kind, Page


@dataclass(frozen=True)
class QueueItem:
    tracked: TrackedEntry
    change: TextChange
    # The lines that an index got or lost with it. They are decided together with it.
    linked_lines: Sequence["QueueItem"] = ()

    @property
    def id(self) -> str:
        return change_id(self.tracked, self.change)

    @property
    def entry(self) -> Entry:
        return self.tracked.entry

    @property
    def title(self) -> str:
        """Return the entry's title, or its topic or file where the title would only repeat the change."""
        entry = self.entry
        repeats = entry.key and self.tracked.text.lstrip().startswith(entry.title.removesuffix("…"))
        by_file = repeats or (entry.kind is Kind.INSTRUCTIONS and not self.change.whole)
        return (entry.facts.topic or entry.location.name) if by_file else entry.title

    @property
    def diff_summary(self) -> DiffSummary | None:
        statements = [edit for edit in self.change.edits if not edit.statement.is_field]
        return DiffSummary.of(statements or self.change.edits)


@dataclass(frozen=True)
class QueueFilter:
    sources: Collection[str] = ()
    kinds: Sequence[Kind] = ()
    entry: str | None = None
    # Only where the person has the right to decide.
    decidable: bool = False


def count(access: Access, scope: QueueFilter) -> int:
    with _tables(access, scope) as tables:
        return tables.changes.count(scope.kinds, scope.entry)


def ids(access: Access, scope: QueueFilter) -> list[str]:
    with _tables(access, scope) as tables:
        return list(tables.changes.ids(scope.kinds, scope.entry))


def page(access: Access, scope: QueueFilter, cursor: str | None, limit: int) -> Page[QueueItem]:
    with _tables(access, scope) as tables:
        places = tables.changes.ids(scope.kinds, scope.entry, cursors.decode(cursor), limit + 1)
        listed = cursors.page(list(places), limit, places.__getitem__)
        return Page(_load_items(tables, listed.items), listed.next)


def item(access: Access, wanted: str) -> QueueItem:
    tracked = tracked_entry(access, entry_of(wanted))
    if found := items(access, [wanted]):
        return found[0]
    raise outdated(tracked)


def items(access: Access, wanted: Sequence[str]) -> list[QueueItem]:
    """Return those of the changes with these ids that still wait."""
    with ReviewStore(access.grant).read() as tables:
        return _load_items(tables, wanted)


def decisions(access: Access, limit: int, up_to: int | None = None) -> list[Decision]:
    """Return the person's own decisions that can be undone, newest first."""
    with ReviewStore(access.grant).read() as tables:
        return tables.decisions.latest(access.account, limit, up_to)


def decision(access: Access, number: int) -> Decision | None:
    found = decisions(access, 1, number) if number < 2**63 else []
    return next((each for each in found if each.id == number), None)


def amended(access: Access, limit: int) -> list[TrackedEntry]:
    """Return the entries with decisions that their source does not hold."""
    with _tables(access, QueueFilter(decidable=True)) as tables:
        return tables.entries.amended(limit)


def tracked_entry(access: Access, wanted: str) -> TrackedEntry:
    with ReviewStore(access.grant).read() as tables:
        tracked = tables.entries.get([wanted]).get(wanted)
    if not tracked or not access.source(tracked.entry.location.source).may_hold(tracked.entry.location.path):
        raise NotFound("There is no memory, instruction, reflection or skill with this id.")
    return tracked


def _load_items(tables: ReviewTables, wanted: Sequence[str]) -> list[QueueItem]:
    entries = tables.entries.get(list(map(entry_of, wanted)))
    changes = {
        change_id(each, change): (each, change) for each in entries.values() for change in each.changes
    }
    found = (changes[each] for each in wanted if each in changes)
    return [
        QueueItem(
            tracked,
            change,
            _load_items(tables, tables.changes.linking_to(tracked.id)) if change.whole else (),
        )
        for tracked, change in found
    ]


def entry_of(wanted: str) -> str:
    """Return the id of a change's entry, with which the change's own id starts."""
    return wanted.partition("-")[0]


def fingerprint(parts: Iterable[str]) -> str:
    """Return a short digest that stands in a form for what the page showed."""
    return blake2b("\0".join(parts).encode(), digest_size=8).hexdigest()


def outdated(tracked: TrackedEntry) -> Conflict:
    return Conflict(
        f"“{tracked.entry.title}” has changed since it was shown, or was decided elsewhere. "
        "Nothing was done. Look at it again."
    )


def _tables(access: Access, scope: QueueFilter) -> AbstractContextManager[ReviewTables]:
    access = access.only(scope.sources)
    return ReviewStore((access.within(access.may_write) if scope.decidable else access).grant).read()


def review_statuses(access: Access, ids: Sequence[str]) -> dict[str, ReviewStatus]:
    """Return a status for every id. That of an entry which is not tracked is unreviewed."""
    with ReviewStore(access.grant).read() as tables:
        return dict.fromkeys(ids, ReviewStatus()) | tables.entries.statuses(ids)


def diff_summaries(access: Access, entries: Sequence[Entry]) -> dict[str, DiffSummary]:
    """Sum up what waits for each entry, or else its last change. A new entry has no summary."""
    ids = [entry.id for entry in entries]
    with ReviewStore(access.grant).read() as tables:
        found = tables.entries.diff_summaries(ids)
        waiting = [entry for entry, status in tables.entries.statuses(ids).items() if status.waiting]
        for tracked in tables.entries.get(waiting).values():
            edits = [edit for change in tracked.changes if not change.whole for edit in change.edits]
            found[tracked.id] = DiffSummary.of(edits)
        for entry in entries:
            if entry.id not in found and not entry.key:
                found[entry.id] = _of_file(tables, entry)
    return {entry: diff_summary for entry, diff_summary in found.items() if diff_summary}


def _of_file(tables: ReviewTables, entry: Entry) -> DiffSummary | None:
    followed = tables.versions.file(entry.location)
    latest = tables.versions.latest(followed.id) if followed else None
    return latest.diff_summary if latest else None
