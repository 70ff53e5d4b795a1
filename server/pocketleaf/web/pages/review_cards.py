"""This module gathers what a page needs to ask for a decision on a file's changes or on an entry."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import groupby

from markupsafe import Markup

from pocketleaf.content.revisions.changes import ChangeType
from pocketleaf.content.revisions.hunks import MAX_UNFOLDED, section_title
from pocketleaf.content.revisions.statements import body_start
from pocketleaf.errors import BadInput, Conflict, NotFound
from pocketleaf.memory.review import decide, history, queue
from pocketleaf.memory.review.decide import Target, TrackedEntry
from pocketleaf.memory.review.origin import ChangeOrigin, arrival_of, origin_of
from pocketleaf.memory.review.queue import QueueFile, QueueItem
from pocketleaf.model import Entry, Location, entry_id
from pocketleaf.rendering.prose import Prose
from pocketleaf.web.display import diffs
from pocketleaf.web.display.diffs import DiffRow
from pocketleaf.web.visit import Visit

# A longer new memory is shown line by line, as Markdown takes long to render.
MAX_RENDERED = 50_000


@dataclass(frozen=True)
class Hunk:
    target: Target
    # The unchanged statements and the headings that stand above it.
    above: list[DiffRow]
    rows: list[DiffRow]
    # What it is folded to, if it is.
    summary: str = ""
    # A new memory, which has only its fields in `rows`.
    html: Markup | None = None
    # The lines of an index that are decided with it, and the memory that it supersedes.
    index_rows: list[DiffRow] = field(default_factory=list)
    replaces: Entry | None = None
    is_withheld: bool = False


@dataclass(frozen=True)
class EntryChanges:
    title: str
    hunks: list[Hunk]
    below: list[DiffRow]


@dataclass(frozen=True)
class ReviewCard:
    """A ReviewCard shows what waits in a file, or one entry, with the buttons that decide on it."""

    target: Target
    title: str
    # Why the file stays as it is; empty if decisions change it.
    unwritten: str
    entries: list[EntryChanges] = field(default_factory=list)
    # Such as "2 new, 1 changed".
    counts: str = ""
    # How many more changes the file has than fit on one screen.
    more: int = 0
    origin: ChangeOrigin | None = None
    # How Git brought the change, if it did.
    arrival: str = ""

    @property
    def is_confirmed(self) -> bool:
        return self.target.tracked.is_confirmed

    @property
    def has_menus(self) -> bool:
        return sum(len(each.hunks) for each in self.entries) > 1


@dataclass(frozen=True)
class ReviewPanel:
    """A ReviewPanel is the part of a file's page that shows its state of review."""

    versions: int = 0
    card: ReviewCard | None = None
    # Decisions that the file does not hold.
    unwritten: list[DiffRow] | None = None
    may_decide: bool = False
    # Set while a change waits for the file's computer: any reason that it gave for a refusal.
    refusal: str | None = None


def file_card(visit: Visit, waiting: QueueFile) -> ReviewCard:
    access, shown = visit.access, waiting.first_screen
    entries = [
        _entry_changes(visit, list(items)) for _, items in groupby(shown.items, lambda item: item.tracked.id)
    ]
    hunks = [hunk.target for each in entries for hunk in each.hunks]
    tracked = shown.items[0].tracked
    telling = max(
        shown.items, key=lambda item: (bool(item.change.main.new), not item.change.main.statement.is_field)
    )
    arrival = arrival_of(access, tracked)
    return ReviewCard(
        hunks[0] if len(hunks) == 1 else Target(shown.id, tracked, shown.items),
        shown.title,
        decide.why_file_stays(access, tracked),
        entries,
        _counts(shown.items),
        len(waiting.items) - len(shown.items),
        None if arrival else origin_of(access, telling),
        arrival,
    )


def entry_card(visit: Visit, tracked: TrackedEntry) -> ReviewCard:
    return ReviewCard(Target.of(tracked), tracked.entry.title, decide.why_file_stays(visit.access, tracked))


def panel_of(visit: Visit, location: Location) -> ReviewPanel:
    access = visit.access
    location = access.original(location)
    versions = history.version_count(access, location)
    refusal = access.source(location.source).store.waiting_writes().get(location.path)
    with suppress(BadInput, Conflict, NotFound):
        tracked = queue.tracked_entry(access, entry_id(location, visit.query.get("entry", "")))
        if tracked.is_under_review:
            items = queue.items_in(access, tracked)
            card = file_card(visit, QueueFile(items)) if items else entry_card(visit, tracked)
            edits = tracked.unwritten if tracked.review.is_unwritten else []
            unwritten = diffs.rows_of((edit.old, edit.new) for edit in edits)
            return ReviewPanel(versions, card, unwritten, location in access.may_write, refusal)
    return ReviewPanel(versions, refusal=refusal)


def _entry_changes(visit: Visit, items: Sequence[QueueItem]) -> EntryChanges:
    tracked = items[0].tracked
    if items[0].change.whole:
        return EntryChanges(items[0].entry.title, [_whole_hunk(visit, items[0])], [])
    hunks, position = [], 0
    for item in queue.hunks_of_items(items):
        change = item.change
        above = diffs.rows_between(
            tracked.diff, position, change.indexes[0], in_full=tracked.is_shown_in_full
        )
        hunk_target, withheld = Target(item.id, tracked, [item]), tracked.is_withheld(change)
        hunks.append(
            Hunk(hunk_target, above, diffs.change_rows(change), _summary(item), is_withheld=withheld)
        )
        position = change.indexes[len(change.edits) - 1] + 1
    below = diffs.rows_between(tracked.diff, position, None, in_full=True) if tracked.is_shown_in_full else []
    return EntryChanges(items[0].entry.title, hunks, below)


def _whole_hunk(visit: Visit, item: QueueItem) -> Hunk:
    tracked, entry = item.tracked, item.entry
    text = tracked.current.masked().text
    is_rendered = tracked.present and len(text) <= MAX_RENDERED
    statements = [edit.statement for edit in item.change.edits]
    replaces = _superseded(visit, entry) if tracked.present else None
    fields = diffs.field_rows(statements, entry.title, but="supersedes" if replaces else "")
    body = diffs.rows_of((edit.old, edit.new) for edit in item.change.edits if not edit.statement.is_field)
    index_edits = [edit for line in item.linked_lines for edit in line.change.edits]
    return Hunk(
        Target(item.id, tracked, [item]),
        [],
        fields if is_rendered else [*body, *fields],
        html=Prose(reveal=True).markdown(text[body_start(text) :]) if is_rendered else None,
        index_rows=diffs.rows_of((edit.old, edit.new) for edit in index_edits),
        replaces=replaces,
        is_withheld=tracked.is_withheld(item.change),
    )


def _superseded(visit: Visit, entry: Entry) -> Entry | None:
    ids = [str(each) for each in entry.facts.supersedes] if entry.facts.remembered_by else []
    return next(iter(visit.access.catalog.entries.load(ids).values()), None)


def _summary(item: QueueItem) -> str:
    change = item.change
    lines = sum(edit.statement.text.count("\n") + 1 for edit in change.edits if not edit.statement.level)
    counted = f"{lines:,} {'line' if lines == 1 else 'lines'}"
    if title := section_title(change):
        return f"Section “{diffs.plain_words(title)}” {change.type} · {counted}"
    is_long = change.type in (ChangeType.REMOVED, ChangeType.MOVED) and len(change.edits) > MAX_UNFOLDED
    return f"{counted} {change.type}" if is_long else ""


def _counts(items: Sequence[QueueItem]) -> str:
    if len(items) == 1 and items[0].change.whole:
        return ""
    counts = Counter[ChangeType]()
    for change in (item.change for item in items):
        counts[change.type] += (
            1 if change.whole else sum(not edit.statement.level for edit in change.edits) or 1
        )
    words = {ChangeType.ADDED: "new", ChangeType.REWRITTEN: "changed"}
    return ", ".join(f"{counts[each]:,} {words.get(each, each)}" for each in ChangeType if counts[each])
