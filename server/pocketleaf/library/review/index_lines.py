"""A topic file's line in its folder's index follows the topic."""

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
from pocketleaf.library.review import noticing
from pocketleaf.library.review.deed import Deed
from pocketleaf.model import Entry, entry_id
from pocketleaf.state.review.books import Reviews
from pocketleaf.state.review.ledger import pointed_at
from pocketleaf.state.review.tracked import Tracked

# Shorter words turn up in a line by chance.
_MIN_QUOTED = 8
_TARGET = re.compile(r"(\]\([^()]*\))")


def index_of(access: Access, topic: Entry) -> Tracked | None:
    """In the topic's folder or the one above, as it reads now."""
    if topic.key or topic.location.name == INDEX:
        return None
    reviews = Reviews(access.grant)
    for place in (folder.child(INDEX) for folder in (topic.location.parent, topic.location.parent.parent)):
        with reviews.reading() as books:
            listed = books.ledger.ids_in(place)
        if listed:
            with suppress(Offline, Unreadable, Refused):
                noticing.look_again(access, place)
            with reviews.reading() as books:
                index = books.ledger.get([entry_id(place)]).get(entry_id(place))
            return index if index and index.present else None
    return None


def remove(deed: Deed, topic: Entry) -> None:
    if index := index_of(deed.access, topic):
        deed.edit(index, [Edit(line, None) for line in _lines(index, topic)])


def reinstate(deed: Deed, topic: Entry) -> None:
    """Drops the decisions about its line that the index's file does not hold."""
    if (index := index_of(deed.access, topic)) and index.review.amendments:
        place = index.entry.location
        left = tuple(
            edit
            for edit in index.review.amendments
            if pointed_at(place, edit.statement.text) != topic.location
        )
        deed.update([index], lambda now: now.reviewed(amendments=left))


def reword(deed: Deed, topic: Entry, edits: Sequence[Edit]) -> None:
    """Where the line repeats words of the topic that were changed."""
    if not (index := index_of(deed.access, topic)):
        return
    lines = ((line, reduce(_reworded, edits, line.text)) for line in _lines(index, topic))
    deed.edit(index, [Edit(line, replace(line, text=text)) for line, text in lines if text != line.text])


def _reworded(line: str, edit: Edit) -> str:
    """The link's target never changes, and its title is never emptied."""
    if not edit.old or len(old := _quotable(edit.old)) < _MIN_QUOTED:
        return line
    title, target, hook = _TARGET.split(line, maxsplit=1)
    if edit.new:
        return target.join(part.replace(old, _quotable(edit.new)) for part in (title, hook))
    return title + target + (hook.replace(old, "").rstrip(" —–-:.") if old in hook else hook)


def _lines(index: Tracked, topic: Entry) -> list[Statement]:
    """A paragraph that mentions the topic says other things too, so only items and rows count."""
    listed = (each for each in split(index.amended.text) if each.shape in (Shape.ITEM, Shape.ROW))
    return [each for each in listed if pointed_at(index.entry.location, each.text) == topic.location]


def _quotable(statement: Statement) -> str:
    return " ".join(statement.value.split()).removesuffix(".")
