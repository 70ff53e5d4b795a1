"""Each finding has a fix that takes one tap. A fix is a decision, and is undone like one."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from urllib.parse import quote

from pocketleaf.content.editable import Editable
from pocketleaf.content.note import Note
from pocketleaf.content.revisions.edits import Edit
from pocketleaf.content.revisions.statements import Shape, Statement, split
from pocketleaf.content.secrets import MASK, find_secrets, mask
from pocketleaf.content.text import one_line
from pocketleaf.errors import Conflict, NotFound, Refused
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


@dataclass(frozen=True)
class Fix:
    label: str
    # As a toast says it.
    done: str
    make: Callable[[DecisionTransaction, Finding, TrackedEntry], None]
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


def apply(access: Access, now: datetime, ids: Sequence[str]) -> Decision:
    """Fix findings of one problem in one decision, with one undo."""
    known = {id_of(finding): finding for finding in health.findings(access, now)}
    if not ids or not all(each in known for each in ids):
        raise Conflict("This has changed since it was shown, or is fixed already. Nothing was done.")
    findings = [known[each] for each in dict.fromkeys(ids)]
    files = decide.files_of(
        access, (each for finding in findings for each in (finding.entry, *finding.others))
    )
    with open_transaction(access, "", "", files) as transaction:
        for finding in findings:
            if not (fix := fix_for(access, finding)):
                raise Refused(f"{finding.entry.location.name} can't be changed from here.")
            done = fix.done if len(findings) == 1 else f"{fix.done} ({len(findings):,})"
            transaction.describe(done, [each.entry for each in findings])
            fix.make(transaction, finding, _now(access, finding.entry))
    return transaction.decision


def _now(access: Access, entry: Entry) -> TrackedEntry:
    return decide.reread_target(access, decide.find_target(access, entry.id)).tracked


def _remove_secrets(transaction: DecisionTransaction, finding: Finding, tracked: TrackedEntry) -> None:
    if tracked.entry.key:
        holding = (each for each in tracked.statements if MASK in each.text)
        transaction.edit(
            tracked, [Edit(each, replace(each, text=each.text.replace(MASK, REMOVED))) for each in holding]
        )
        return

    def cleaned(now: Editable) -> bytes:
        text = now.text
        for secret in reversed(find_secrets(text)):
            text = text[: secret.start] + REMOVED + text[secret.end :]
        return now.encode(text)

    transaction.write(tracked.entry.location, cleaned)


def _shorten(transaction: DecisionTransaction, finding: Finding, tracked: TrackedEntry) -> None:
    """Move the end of the index to a file of its own, which its new last line points at."""
    index = tracked.entry.location
    source = transaction.access.source(index.source)
    file = source.open(index.path)
    whole = Editable.of(file.read(0, file.size), index.name)
    cut = _cut(whole.text)
    rest = _free_name(transaction, index)
    moved = [each for each in split(whole.text[cut:]) if each.shape is not Shape.HEADING]
    names = ", ".join(one_line(each.words.partition("](")[0].lstrip("["), 30) for each in moved[:20])
    pointer = f"- [More memories]({rest.name}) — {one_line(names, _HOOK_LENGTH)}\n"

    def shortened(now: Editable) -> bytes:
        if now.data != whole.data:
            raise queue.outdated(tracked)
        return now.encode(whole.text[:cut].rstrip("\n") + "\n" + pointer)

    transaction.create(rest, whole.encode("# More memories\n\n" + whole.text[cut:]))
    transaction.write(index, shortened)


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


def _free_name(transaction: DecisionTransaction, index: Location) -> Location:
    taken = {node.name.lower() for node in transaction.access.source(index.source).list(index.parent.path)}
    names = (f"more_memories{f'_{number}' if number > 1 else ''}.md" for number in range(1, len(taken) + 2))
    return index.parent.child(next(name for name in names if name not in taken))


def _remove_line(transaction: DecisionTransaction, finding: Finding, tracked: TrackedEntry) -> None:
    path = next(link.path for link in finding.entry.facts.index_links if link.line == finding.line)
    naming = [each for each in tracked.statements if path in each.text or quote(path) in each.text]
    if not naming:
        raise queue.outdated(tracked)
    line = min(
        naming, key=lambda each: abs(tracked.text.count("\n", 0, each.start) + 1 - (finding.line or 0))
    )
    transaction.edit(tracked, [Edit(line, None)])


def _list_topic(transaction: DecisionTransaction, finding: Finding, tracked: TrackedEntry) -> None:
    topic = tracked.entry
    if not (index := decide.index_of(transaction.access, topic)):
        raise NotFound("Its folder has no index any more.")
    path = topic.location.path.removeprefix(index.entry.location.parent.path).lstrip("/")
    title = topic.title.replace("[", "(").replace("]", ")")
    about = Note.parse(mask(tracked.text)).snippet
    hook = f" — {one_line(about, _HOOK_LENGTH)}" if about and MASK not in about else ""
    after_item = index.statements and index.statements[-1].shape is Shape.ITEM
    line = Statement(Shape.ITEM, f"- [{title}]({quote(path)}){hook}", "\n" if after_item else "\n\n")
    transaction.edit(index, [Edit(None, line)])


def _forget_others(transaction: DecisionTransaction, finding: Finding, tracked: TrackedEntry) -> None:
    for other in finding.others:
        decide.forget_entry(transaction, _now(transaction.access, other))


def _forget(transaction: DecisionTransaction, finding: Finding, tracked: TrackedEntry) -> None:
    decide.forget_entry(transaction, tracked)


_FIXES = {
    Problem.SECRET: Fix("Remove the secret", "Secret removed", _remove_secrets),
    Problem.OVERLONG: Fix("Move the end to a topic", "Shortened", _shorten),
    Problem.DEAD_LINE: Fix("Remove the line", "Line removed", _remove_line),
    Problem.UNLISTED: Fix("Add to the index", "Added to the index", _list_topic),
    Problem.DUPLICATE: Fix("Keep only this one", "Duplicates forgotten", _forget_others, needs_file=False),
    Problem.STALE: Fix("Forget", "Forgotten", _forget, needs_file=False),
}
