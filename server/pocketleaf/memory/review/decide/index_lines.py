"""These functions keep a topic file's line in its folder's index in step with the topic."""

import re
from contextlib import suppress
from functools import reduce

from pocketleaf.content.revisions.alignment import edits_between
from pocketleaf.content.revisions.changes import Diff
from pocketleaf.content.revisions.joining import with_statements
from pocketleaf.content.revisions.statements import Edit, Shape, Statement
from pocketleaf.errors import Offline, Refused, Unreadable
from pocketleaf.formats.memory.claude_code import INDEX_NAMES
from pocketleaf.library.access import Access
from pocketleaf.memory.review.decide.transaction import DecisionTransaction
from pocketleaf.memory.review.decide.write_back import carry_out
from pocketleaf.memory.review.observe import writes
from pocketleaf.memory.review.tables import ReviewStore
from pocketleaf.memory.review.tables.entries import link_target
from pocketleaf.memory.review.tracked import TrackedEntry, brought_by
from pocketleaf.model import Entry, Location, entry_id

# Shorter words turn up in a line by chance.
_MIN_QUOTED = 8
_TARGET = re.compile(r"(\]\([^()]*\))")


def index_file(access: Access, topic: Entry) -> Location | None:
    """Return where a topic's index lies: in the topic's folder, or in the one above."""
    if topic.key or topic.location.name in INDEX_NAMES:
        return None
    folders = (topic.location.parent, topic.location.parent.parent)
    places = (folder.child(name) for folder in folders for name in INDEX_NAMES)
    with ReviewStore(access.grant).read() as tables:
        return next((place for place in places if tables.entries.ids_in(place)), None)


def index_of(access: Access, topic: Entry) -> TrackedEntry | None:
    """Read the topic's index again, and return it."""
    if not (place := index_file(access, topic)):
        return None
    with suppress(Offline, Unreadable, Refused):
        writes.observe_file(access, place)
    with ReviewStore(access.grant).read() as tables:
        index = tables.entries.get([entry_id(place)]).get(entry_id(place))
    return index if index and index.present else None


def follow(
    transaction: DecisionTransaction, old: TrackedEntry, new: TrackedEntry, *, but_waiting: bool = False
) -> None:
    """Remove the line of a topic that was forgotten, or reword it where it repeats the changed words.

    With `but_waiting`, a line that waits for review itself is left to that review.
    """
    if new.review.forgotten and not old.review.forgotten:
        remove(transaction, old.entry)
    elif index := index_of(transaction.access, old.entry):
        edits = edits_between(old.current.statements, new.current.statements)
        waiting = brought_by(index.changes) if but_waiting else []
        own = {at: line for at, line in _lines(index, old.entry).items() if line not in waiting}
        lines = {at: reduce(_reworded, edits, line.text) for at, line in own.items()}
        if (wanted := with_statements(index.current, lines)) != index.current:
            carry_out(transaction, [index.reword(wanted)])


def remove(transaction: DecisionTransaction, topic: Entry) -> None:
    if (index := index_of(transaction.access, topic)) and (lines := _lines(index, topic)):
        # A line that came with the topic takes with it a heading that came for its sake,
        # and one that was rewritten to point at it becomes what it was.
        came = [each for each in index.changes if each.main.new in lines.values()]
        index = index.with_texts(index.diff.without(came), index.accepted)
        carry_out(
            transaction,
            [index.reword(with_statements(index.current, dict.fromkeys(_lines(index, topic), "")))],
        )


def reinstate(transaction: DecisionTransaction, topic: Entry) -> None:
    """Drop those decisions on the topic's line that the index's file does not hold."""
    if (index := index_of(transaction.access, topic)) and index.review.is_unwritten:
        unwritten = Diff(index.source, index.current)
        about = (each for each in unwritten.changes if _links_to(index, each.main.statement, topic))
        transaction.store([index.reword(unwritten.without(about))])


def _reworded(line: str, edit: Edit) -> str:
    """Apply one edit to a line. The link's target never changes, and its title is never emptied."""
    if not edit.old or len(old := _quotable(edit.old)) < _MIN_QUOTED:
        return line
    title, target, hook = _TARGET.split(line, maxsplit=1)
    if edit.new:
        return target.join(part.replace(old, _quotable(edit.new)) for part in (title, hook))
    return title + target + (hook.replace(old, "").rstrip(" —–-:.") if old in hook else hook)


def _lines(index: TrackedEntry, topic: Entry) -> dict[int, Statement]:
    """Return the lines that link to the topic, by their index among the statements."""
    return {at: each for at, each in enumerate(index.current.statements) if _links_to(index, each, topic)}


def _links_to(index: TrackedEntry, line: Statement, topic: Entry) -> bool:
    """Tell whether an item or a row links to the topic. A paragraph says other things too, so it stays."""
    is_listed = line.shape in (Shape.ITEM, Shape.ROW)
    return is_listed and link_target(index.entry.location, line.text) == topic.location


def _quotable(statement: Statement) -> str:
    return " ".join(statement.value.split()).removesuffix(".")
