"""These queries tell which changes wait, what state entries are in, and what the person last decided."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from hashlib import blake2b

from pocketleaf.content.revisions.changes import TextChange
from pocketleaf.content.revisions.hunks import hunks_of
from pocketleaf.content.revisions.sentences import joined, phrases_of, wrapped_lines
from pocketleaf.content.revisions.statements import split
from pocketleaf.content.revisions.summary import DiffSummary
from pocketleaf.errors import Conflict, NotFound
from pocketleaf.library import cursors
from pocketleaf.library.access import Access
from pocketleaf.memory.review.states import ReviewStatus
from pocketleaf.memory.review.tables import ReviewStore, ReviewTables
from pocketleaf.memory.review.tables.changes import Position
from pocketleaf.memory.review.tables.changes import WaitingFile as WaitingFile
from pocketleaf.memory.review.tables.decisions import Decision
from pocketleaf.memory.review.tables.entries import change_id
from pocketleaf.memory.review.tables.passes import PassRule
from pocketleaf.memory.review.tracked import TrackedEntry
from pocketleaf.model import LATEST_TIME, Entry, Kind, Location, Page, Project, entry_id

# So many changes of a file are shown, and decided on, at once.
MAX_ON_SCREEN = 200

_FILES_FOR_PROJECTS = 100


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
        repeats = entry.key and entry.text.lstrip().startswith(entry.title.removesuffix("…"))
        by_file = repeats or (entry.kind is Kind.INSTRUCTIONS and not self.change.whole)
        return (entry.facts.topic or entry.location.name) if by_file else entry.title

    @property
    def diff_summary(self) -> DiffSummary | None:
        statements = [edit for edit in self.change.edits if not edit.statement.is_field]
        return DiffSummary.of(statements or self.change.edits)


@dataclass(frozen=True)
class QueueFile:
    """This is all that waits in one file."""

    # In the order of the file.
    items: Sequence[QueueItem]

    @property
    def id(self) -> str:
        """Return an id that stands for exactly these changes. That of a lone change does so itself."""
        ids = sorted(item.id for item in self.items)
        return ids[0] if len(ids) == 1 else f"{self.items[0].tracked.id}-{fingerprint(ids)}"

    @property
    def first_screen(self) -> "QueueFile":
        return QueueFile(self.items[:MAX_ON_SCREEN])

    @property
    def entry(self) -> Entry:
        return self.items[0].entry

    @property
    def title(self) -> str:
        is_one = all(item.tracked.id == self.entry.id for item in self.items)
        return self.items[0].title if is_one else self.entry.location.name

    @property
    def diff_summary(self) -> DiffSummary | None:
        edits = [edit for item in self.items for edit in item.change.edits]
        return DiffSummary.of([edit for edit in edits if not edit.statement.is_field] or edits)


@dataclass(frozen=True)
class QueueFilter:
    sources: Collection[str] = ()
    kinds: Sequence[Kind] = ()
    entry: str | None = None
    # Only where the person has the right to decide.
    decidable: bool = False
    project: Project | None = None


def count(access: Access, scope: QueueFilter) -> int:
    if scope.project:
        return len(ids(access, scope))
    with _tables(access, scope) as tables:
        return tables.changes.count(scope.kinds, scope.entry)


def count_files(access: Access, scope: QueueFilter) -> int:
    if scope.project:
        return len(files(access, scope))
    with _tables(access, scope) as tables:
        return tables.changes.count_files(scope.kinds)


def ids(access: Access, scope: QueueFilter) -> list[str]:
    return list(_places(access, scope, None, -1))


def page(access: Access, scope: QueueFilter, cursor: str | None, limit: int) -> Page[QueueItem]:
    places = _places(access, scope, cursors.decode(cursor), limit + 1)
    listed = cursors.page(list(places), limit, places.__getitem__)
    return Page(items(access, listed.items), listed.next)


def files(access: Access, scope: QueueFilter) -> list[WaitingFile]:
    """Return the files that wait: those with new rules first, and status notes last."""
    with _tables(access, scope) as tables:
        found = tables.changes.files(scope.kinds)
    if not scope.project:
        return found
    wanted = set(ids(access, scope))
    return [each for each in found if not wanted.isdisjoint(each.changes)]


def file_page(access: Access, scope: QueueFilter, cursor: str | None, limit: int) -> Page[QueueFile]:
    def place(file: WaitingFile) -> cursors.Key:
        return file.urgency * LATEST_TIME + file.changed, entry_id(file.location)

    after = cursors.decode(cursor)
    found = sorted(
        (each for each in files(access, scope) if not after or place(each) < after), key=place, reverse=True
    )
    listed = cursors.page(found[: limit + 1], limit, place)
    return Page(list(filter(None, (load_file(access, each) for each in listed.items))), listed.next)


def load_file(access: Access, waiting: WaitingFile) -> QueueFile | None:
    """Return a file's changes, unless all have been decided meanwhile."""

    def place(item: QueueItem) -> tuple[bool, float, str, int]:
        return bool(item.entry.key), -item.entry.changed, item.entry.id, item.change.indexes[0]

    found = items(access, waiting.changes)
    return QueueFile(sorted(found, key=place)) if found else None


def file_at(access: Access, location: Location) -> QueueFile | None:
    waiting = next((each for each in files(access, QueueFilter()) if each.location == location), None)
    return load_file(access, waiting) if waiting else None


def items_of(access: Access, wanted: str) -> Sequence[QueueItem]:
    """Return the change or the hunk with this id, or all the changes of the waiting file that has it."""
    tracked = tracked_entry(access, entry_of(wanted))
    if found := items(access, [wanted]):
        return found
    # On its own page, an index also shows the lines that are otherwise decided with their topics.
    for file in (file_at(access, tracked.entry.location), QueueFile(items_in(access, tracked))):
        for shown in (file, file.first_screen) if file and file.items else ():
            own = [item for item in shown.items if item.tracked.id == tracked.id]
            if hunk := next((each for each in hunks_of_items(own) if each.id == wanted), None):
                return [hunk]
            if shown.id == wanted:
                return shown.items
    raise outdated(tracked)


def items_in(access: Access, tracked: TrackedEntry) -> list[QueueItem]:
    return items(access, [change_id(tracked, change) for change in tracked.changes])


def hunks_of_items(changes: Sequence[QueueItem]) -> list[QueueItem]:
    """Group some changes of one entry with their neighbours."""
    return [QueueItem(changes[0].tracked, hunk) for hunk in hunks_of(item.change for item in changes)]


def items(access: Access, wanted: Sequence[str]) -> list[QueueItem]:
    """Return those of the changes with these ids that still wait."""
    with ReviewStore(access.grant).read() as tables:
        return _load_items(access, tables, wanted)


def decisions(access: Access, limit: int, up_to: int | None = None) -> list[Decision]:
    """Return the person's own decisions that can be undone, newest first."""
    with ReviewStore(access.grant).read() as tables:
        return tables.decisions.latest(access.account, limit, up_to)


def decision(access: Access, number: int) -> Decision | None:
    found = decisions(access, 1, number) if number < 2**63 else []
    return next((each for each in found if each.id == number), None)


def unwritten(access: Access, limit: int, *, decidable: bool = False) -> list[TrackedEntry]:
    """Return the entries that agents are given differently than their source has them."""
    with _tables(access, QueueFilter(decidable=decidable)) as tables:
        return [
            each
            for each in tables.entries.amended(limit)
            if each.review.forgotten or each.given != each.source
        ]


def writable_now(access: Access) -> list[TrackedEntry]:
    """Return the entries with decisions that their files lack, and may now be given."""
    held = (each for each in unwritten(access, -1, decidable=True) if each.review.is_unwritten)
    return [
        each
        for each in held
        if each.entry.location in access.writable and not each.entry.facts.is_in_database
    ]


def projects(access: Access, waiting: Sequence[WaitingFile]) -> list[Project]:
    found = _projects_of(access, [each.changes[0] for each in waiting[:_FILES_FOR_PROJECTS]]).values()
    return sorted({each for each in found if each and not each.hidden}, key=lambda each: each.name)


def count_by_project(access: Access) -> Counter[Project | None]:
    """Count the files that wait in each project."""
    first_changes = [each.changes[0] for each in files(access, QueueFilter())]
    return Counter(_projects_of(access, first_changes).values())


def _projects_of(access: Access, changes: Iterable[str]) -> dict[str, Project | None]:
    """Return the projects of these changes' entries. Only one that has left the catalog has to be loaded."""
    entries = set(map(entry_of, changes))
    found = access.projects.of_ids(entries)
    with ReviewStore(access.grant).read() as tables:
        gone = tables.entries.get(list(entries - found.keys()))
    return found | {each.id: access.projects.of(each.entry) for each in gone.values()}


def passed(access: Access, limit: int) -> tuple[list[PassRule], list[TrackedEntry]]:
    """Return the rules by which changes pass without review, and the entries that last did."""
    with _tables(access, QueueFilter(decidable=True)) as tables:
        return tables.passes.all(), tables.entries.passed(limit)


def rejecting(access: Access, text: str) -> list[TrackedEntry]:
    """Return the entries in which the person has rejected a sentence that this text holds."""
    statements = split(text, with_header=False)
    phrases = phrases_of([*statements, *map(joined, wrapped_lines(statements))])
    with ReviewStore(access.grant).read() as tables:
        found = tables.entries.rejecting(phrases)
    # The person may have kept the words there after all.
    return [
        each
        for each in found
        if phrases.intersection(each.review.rejected) - phrases_of(each.accepted.statements)
    ]


def tracked_entry(access: Access, wanted: str) -> TrackedEntry:
    with ReviewStore(access.grant).read() as tables:
        tracked = tables.entries.get([wanted]).get(wanted)
    if not tracked or not access.source(tracked.entry.location.source).may_hold(tracked.entry.location.path):
        raise NotFound("There is no memory, instruction, reflection or skill with this id.")
    return tracked


def _load_items(access: Access, tables: ReviewTables, wanted: Sequence[str]) -> list[QueueItem]:
    stored = tables.entries.get(list(map(entry_of, wanted))).values()
    entries = (
        replace(each, entry=replace(each.entry, project=access.projects.of(each.entry))) for each in stored
    )
    changes = {change_id(each, change): (each, change) for each in entries for change in each.changes}
    found = (changes[each] for each in wanted if each in changes)
    return [
        QueueItem(
            tracked,
            change,
            _load_items(access, tables, tables.changes.linking_to(tracked.id)) if change.whole else (),
        )
        for tracked, change in found
    ]


def _places(access: Access, scope: QueueFilter, after: Position | None, limit: int) -> dict[str, Position]:
    with _tables(access, scope) as tables:
        if not scope.project:
            return tables.changes.ids(scope.kinds, scope.entry, after, limit)
        places = tables.changes.ids(scope.kinds, scope.entry, after)
    own = {entry for entry, project in _projects_of(access, places).items() if project == scope.project}
    return {each: place for each, place in places.items() if entry_of(each) in own}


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
    if not (ids := [entry.id for entry in entries]):
        return {}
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


def rewritten(access: Access, ids: Sequence[str]) -> set[str]:
    """Return those of the entries that have a diff summary, without loading those that can't have one."""
    with ReviewStore(access.grant).read() as tables:
        others = set(ids) - tables.entries.never_edited(ids) if ids else ()
    entries = access.catalog.entries.heads(list(others)) if others else {}
    return set(diff_summaries(access, list(entries.values())))


def _of_file(tables: ReviewTables, entry: Entry) -> DiffSummary | None:
    followed = tables.versions.file(entry.location)
    latest = tables.versions.latest(followed.id) if followed else None
    return latest.diff_summary if latest else None
