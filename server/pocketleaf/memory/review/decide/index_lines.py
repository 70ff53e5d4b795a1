"""These functions keep a topic file's line in its folder's index in step with the topic."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import reduce

from pocketleaf.content.revisions.edits import Edit
from pocketleaf.content.revisions.statements import Shape, Statement, split
from pocketleaf.errors import Offline, Refused, Unreadable
from pocketleaf.formats.memory.claude_code import INDEX
from pocketleaf.library.access import Access
from pocketleaf.memory.review.decide.transaction import DecisionTransaction
from pocketleaf.memory.review.observe import writes
from pocketleaf.memory.review.tables import ReviewStore
from pocketleaf.memory.review.tables.entries import link_target
from pocketleaf.memory.review.tracked import TrackedEntry
from pocketleaf.model import Entry, Location, entry_id

# Shorter words turn up in a line by chance.
_MIN_QUOTED = 8
_TARGET = re.compile(r"(\]\([^()]*\))")


def index_file(access: Access, topic: Entry) -> Location | None:
    """Return where a topic's index lies: in the topic's folder, or in the one above."""
    if topic.key or topic.location.name == INDEX:
        return None
    places = (folder.child(INDEX) for folder in (topic.location.parent, topic.location.parent.parent))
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


def remove(transaction: DecisionTransaction, topic: Entry) -> None:
    if index := index_of(transaction.access, topic):
        transaction.edit(index, [Edit(line, None) for line in _lines(index, topic)])


def reinstate(transaction: DecisionTransaction, topic: Entry) -> None:
    """Drop the index's amendments about the topic's line."""
    if (index := index_of(transaction.access, topic)) and index.review.amendments:
        place = index.entry.location
        left = tuple(
            edit
            for edit in index.review.amendments
            if link_target(place, edit.statement.text) != topic.location
        )
        transaction.update([index], lambda now: now.with_review(amendments=left))


def reword(transaction: DecisionTransaction, topic: Entry, edits: Sequence[Edit]) -> None:
    """Apply the topic's edits to its line, where that repeats the changed words."""
    if not (index := index_of(transaction.access, topic)):
        return
    lines = ((line, reduce(_reworded, edits, line.text)) for line in _lines(index, topic))
    transaction.edit(
        index, [Edit(line, replace(line, text=text)) for line, text in lines if text != line.text]
    )


def _reworded(line: str, edit: Edit) -> str:
    """Apply one edit to a line. The link's target never changes, and its title is never emptied."""
    if not edit.old or len(old := _quotable(edit.old)) < _MIN_QUOTED:
        return line
    title, target, hook = _TARGET.split(line, maxsplit=1)
    if edit.new:
        return target.join(part.replace(old, _quotable(edit.new)) for part in (title, hook))
    return title + target + (hook.replace(old, "").rstrip(" —–-:.") if old in hook else hook)


def _lines(index: TrackedEntry, topic: Entry) -> list[Statement]:
    """Return the items and rows that link to the topic. A paragraph says other things too, so it stays."""
    listed = (each for each in split(index.amended.text) if each.shape in (Shape.ITEM, Shape.ROW))
    return [each for each in listed if link_target(index.entry.location, each.text) == topic.location]


def _quotable(statement: Statement) -> str:
    return " ".join(statement.value.split()).removesuffix(".")
