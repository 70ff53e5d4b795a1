"""Each finding has a fix, which is shown as a diff first. A fix is a decision, and is undone like one."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from urllib.parse import quote, unquote

from pocketleaf.content.editable import Editable
from pocketleaf.content.note import Note
from pocketleaf.content.revisions.joining import with_statements
from pocketleaf.content.revisions.statements import Shape, Statement, split
from pocketleaf.content.revisions.wording import Wording
from pocketleaf.content.secrets import MASK, mask
from pocketleaf.content.text import one_line
from pocketleaf.errors import BadInput, Conflict, NotFound, Refused
from pocketleaf.formats.memory.claude_code import MAX_INDEX_BYTES, MAX_INDEX_LINES
from pocketleaf.library.access import Access
from pocketleaf.memory import health
from pocketleaf.memory.health.finding import Finding, Problem
from pocketleaf.memory.review import decide, queue
from pocketleaf.memory.review.decide import Decision, DecisionTransaction, TrackedEntry, open_transaction
from pocketleaf.model import Entry, Location

REMOVED = "[removed]"
# Room that a shortened index gets for the agent's next lines, as a share of its limits.
_FILL = 0.9
_HOOK_LENGTH = 120
_LINK = re.compile(r"\[([^\[\]]*)\]\(<?([^()<>]+)>?\)")
# A line of an index starts with its link.
_POINTER = re.compile(r"[|*_`@ ]*(?:\[[^\[\]]*\]\([^()]*\)|[\w./-]+\.md\b)", re.IGNORECASE)


@dataclass(frozen=True)
class PlannedChange:
    """This is what a fix does to one entry, or the file that it makes."""

    location: Location
    title: str
    before: Wording
    after: Wording
    # None for a new file, whose bytes are then in `data`.
    tracked: TrackedEntry | None = None
    data: bytes = b""
    forgets: bool = False

    @classmethod
    def of(cls, tracked: TrackedEntry, after: Wording | None) -> "PlannedChange":
        """Plan other words for an entry, or with None that it is forgotten."""
        entry = tracked.entry
        return cls(
            entry.location, entry.title, tracked.current, after or Wording(), tracked, forgets=after is None
        )


@dataclass(frozen=True)
class Fix:
    label: str
    # As a toast says it.
    done: str
    plan: Callable[[Access, Finding, TrackedEntry], list[PlannedChange]]
    # A fix that matters only to the agent is of no use unless its file gets it.
    needs_file: bool = True


def id_of(finding: Finding) -> str:
    """Return an id that differs once the entry has changed, so that a fix meets only what was shown."""
    entries = (f"{each.id} {each.changed}" for each in (finding.entry, *finding.others))
    return queue.fingerprint([finding.problem, str(finding.line), *entries])


def fix_for(access: Access, finding: Finding) -> Fix | None:
    fix, entry = _FIXES[finding.problem], finding.entry
    changeable = entry.location in access.writable and not entry.facts.is_in_database
    return fix if entry.location in access.may_write and (changeable or not fix.needs_file) else None


def preview(access: Access, now: datetime, ids: Sequence[str]) -> tuple[Fix, list[PlannedChange]]:
    """Return what fixing these findings of one problem would change."""
    fix, findings = _findings(access, now, ids)
    return fix, [change for each in findings for change in fix.plan(access, each, _now(access, each.entry))]


def apply(access: Access, now: datetime, ids: Sequence[str]) -> Decision:
    """Fix findings of one problem in one decision, with one undo."""
    fix, findings = _findings(access, now, ids)
    files = decide.files_of(
        access, (each for finding in findings for each in (finding.entry, *finding.others))
    )
    with open_transaction(access, "", "", files) as transaction:
        done = fix.done if len(findings) == 1 else f"{fix.done} ({len(findings):,})"
        transaction.describe(done, [each.entry for each in findings])
        for finding in findings:
            for change in fix.plan(access, finding, _now(access, finding.entry)):
                _make(transaction, change)
    return transaction.decision


def _findings(access: Access, now: datetime, ids: Sequence[str]) -> tuple[Fix, list[Finding]]:
    known = {id_of(finding): finding for finding in health.findings(access, now)}
    if not ids or not all(each in known for each in ids):
        raise Conflict("This has changed since it was shown, or is fixed already. Nothing was done.")
    findings = [known[each] for each in dict.fromkeys(ids)]
    if len({finding.problem for finding in findings}) > 1:
        raise BadInput("These findings are of different sorts. Fix one sort at a time.")
    if refused := next((each for each in findings if not fix_for(access, each)), None):
        raise Refused(f"{refused.entry.location.name} can't be changed from here.")
    return _FIXES[findings[0].problem], findings


def _make(transaction: DecisionTransaction, change: PlannedChange) -> None:
    if not change.tracked:
        transaction.create(change.location, change.data)
    elif change.forgets:
        decide.forget_entry(transaction, transaction.current(change.tracked), is_wrong=False)
    else:
        decide.carry_out(transaction, [change.tracked.reword(change.after)])


def _now(access: Access, entry: Entry) -> TrackedEntry:
    return decide.reread_target(access, decide.find_target(access, entry.id)).tracked


def _remove_secrets(access: Access, finding: Finding, tracked: TrackedEntry) -> list[PlannedChange]:
    shown = tracked.current.masked()
    fields = {label: value.replace(MASK, REMOVED) for label, value in shown.fields.items()}
    return [PlannedChange.of(tracked, Wording(shown.text.replace(MASK, REMOVED), fields))]


def _shorten(access: Access, finding: Finding, tracked: TrackedEntry) -> list[PlannedChange]:
    """Move the end of the index to a file of its own, which its new last line points at."""
    index, text = tracked.entry.location, tracked.current.text
    if tracked.review.is_unwritten:
        raise Refused(f"{index.name} lacks some of your decisions. Write those to it first, in Review.")
    file = access.source(index.source).open(index.path)
    whole = Editable.of_file(file)
    if mask(whole.text) != text:
        raise queue.outdated(tracked)
    cut, rest = _cut(whole.text), _free_name(access, index)
    end = "# More memories\n\n" + whole.text[cut:]
    moved = [each for each in split(mask(end)) if each.shape is not Shape.HEADING]
    names = ", ".join(one_line(each.words.partition("](")[0].lstrip("["), 30) for each in moved[:20])
    pointer = f"- [More memories]({rest.name}) — {one_line(names.replace(MASK, ''), _HOOK_LENGTH)}\n"
    return [
        PlannedChange(rest, rest.name, Wording(), Wording(mask(end)), data=whole.encode(end)),
        PlannedChange.of(tracked, Wording(mask(whole.text[:cut]).rstrip("\n") + "\n" + pointer)),
    ]


def _cut(text: str) -> int:
    """Return where the first statement starts that the index has no room for, or the heading over it."""
    cut, previous = 0, None
    for statement in split(text):
        head = text[: statement.start]
        if head.count("\n") > MAX_INDEX_LINES * _FILL or len(head.encode()) > MAX_INDEX_BYTES * _FILL:
            break
        cut = cut if previous and previous.shape is Shape.HEADING else statement.start
        previous = statement
    return cut


def _free_name(access: Access, index: Location) -> Location:
    taken = {node.name.lower() for node in access.source(index.source).list(index.parent.path)}
    names = (f"more_memories{f'_{number}' if number > 1 else ''}.md" for number in range(1, len(taken) + 2))
    return index.parent.child(next(name for name in names if name not in taken))


def _remove_link(access: Access, finding: Finding, tracked: TrackedEntry) -> list[PlannedChange]:
    """Remove a line that only points at the missing file. Of any other statement, only the link goes."""
    wording, path = tracked.current, finding.path
    naming = {at: each for at, each in enumerate(wording.statements) if path in unquote(each.text)}
    if not naming:
        raise queue.outdated(tracked)
    at = min(
        naming, key=lambda at: abs(wording.text.count("\n", 0, naming[at].start) + 1 - (finding.line or 0))
    )
    text = "" if _only_points(wording.statements, at) else _unlinked(naming[at].text, path)
    return [PlannedChange.of(tracked, with_statements(wording, {at: text}))]


def _only_points(statements: Sequence[Statement], at: int) -> bool:
    line = statements[at]
    has_children = any(each.indent > line.indent for each in statements[at + 1 : at + 2])
    is_row = line.shape is Shape.ROW and not line.is_table_head
    pointer = _POINTER.match(line.words)
    is_pointer = pointer and (line.shape is Shape.ITEM or pointer.end() == len(line.words.rstrip()))
    return bool(is_row or is_pointer) and not has_children and len(_LINK.findall(line.text)) <= 1


def _unlinked(text: str, path: str) -> str:
    text = _LINK.sub(lambda link: link[1] if unquote(link[2]).partition("#")[0] == path else link[0], text)
    return text.replace(f"@{path}", path)


def _list_topic(access: Access, finding: Finding, tracked: TrackedEntry) -> list[PlannedChange]:
    topic = tracked.entry
    if not (index := decide.index_of(access, topic)):
        raise NotFound("Its folder has no index any more.")
    path = topic.location.path.removeprefix(index.entry.location.parent.path).lstrip("/")
    title = topic.title.replace("[", "(").replace("]", ")")
    about = Note.parse(mask(tracked.given.text)).snippet
    hook = f" — {one_line(about, _HOOK_LENGTH)}" if about and MASK not in about else ""
    statements = index.current.statements
    gap = "" if not statements else "\n" if statements[-1].shape is Shape.ITEM else "\n\n"
    text = index.current.text.rstrip("\n") + f"{gap}- [{title}]({quote(path)}){hook}\n"
    return [PlannedChange.of(index, Wording(text))]


def _forget_others(access: Access, finding: Finding, tracked: TrackedEntry) -> list[PlannedChange]:
    return [PlannedChange.of(_now(access, other), None) for other in finding.others]


def _forget(access: Access, finding: Finding, tracked: TrackedEntry) -> list[PlannedChange]:
    return [PlannedChange.of(tracked, None)]


_FIXES = {
    Problem.SECRET: Fix("Remove the secret", "Secret removed", _remove_secrets),
    Problem.OVERLONG: Fix("Move the end to a topic", "Shortened", _shorten),
    Problem.DEAD_LINE: Fix("Remove the link", "Link removed", _remove_link),
    Problem.UNLISTED: Fix("Add to the index", "Added to the index", _list_topic),
    Problem.DUPLICATE: Fix("Keep only this one", "Duplicates forgotten", _forget_others, needs_file=False),
    Problem.STALE: Fix("Forget", "Forgotten", _forget, needs_file=False),
}
