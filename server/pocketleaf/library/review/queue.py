"""The changes that wait for the person, and what they last decided."""

from collections.abc import Collection, Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from hashlib import blake2b

from pocketleaf.content.revisions.changes import TextChange
from pocketleaf.content.revisions.summary import DiffSummary
from pocketleaf.errors import Conflict, NotFound
from pocketleaf.library import cursors
from pocketleaf.library.access import Access
from pocketleaf.model import Entry, Kind, Page
from pocketleaf.state.review.books import Books, Reviews
from pocketleaf.state.review.decisions import Decision
from pocketleaf.state.review.ledger import change_id
from pocketleaf.state.review.queue import Among
from pocketleaf.state.review.tracked import Tracked


@dataclass(frozen=True)
class Item:
    tracked: Tracked
    change: TextChange
    # The lines that an index got or lost with it. They are decided together with it.
    followers: Sequence["Item"] = ()

    @property
    def id(self) -> str:
        return change_id(self.tracked, self.change)

    @property
    def entry(self) -> Entry:
        return self.tracked.entry

    @property
    def title(self) -> str:
        """A record's title is mostly its first words, which the change shows anyway."""
        entry = self.entry
        repeats = entry.key and self.tracked.text.lstrip().startswith(entry.title.removesuffix("…"))
        by_file = repeats or (entry.kind is Kind.INSTRUCTIONS and not self.change.whole)
        return (entry.facts.topic or entry.location.name) if by_file else entry.title

    @property
    def glimpse(self) -> DiffSummary | None:
        telling = [edit for edit in self.change.edits if not edit.statement.is_field]
        return DiffSummary.of(telling or self.change.edits)


@dataclass(frozen=True)
class Scope:
    sources: Collection[str] = ()
    kinds: Sequence[Kind] = ()
    entry: str | None = None
    # Only where the person has the right to decide.
    decidable: bool = False


def count(access: Access, scope: Scope | None = None) -> int:
    with _tables(access, scope or Scope()) as books:
        return books.queue.count(_among(scope or Scope()))


def ids(access: Access, scope: Scope) -> list[str]:
    with _tables(access, scope) as books:
        return list(books.queue.ids(_among(scope)))


def page(access: Access, scope: Scope, cursor: str | None, limit: int) -> Page[Item]:
    with _tables(access, scope) as books:
        places = books.queue.ids(_among(scope), cursors.decode(cursor), limit + 1)
        listed = cursors.page(list(places), limit, places.__getitem__)
        return Page(items_of(books, listed.items), listed.next)


def item(access: Access, wanted: str) -> Item:
    tracked = tracked_entry(access, entry_of(wanted))
    with Reviews(access.grant).reading() as books:
        if found := items_of(books, [wanted]):
            return found[0]
    raise outdated(tracked)


def decisions(access: Access, limit: int, up_to: int | None = None) -> list[Decision]:
    """This person's own that can be undone, newest first."""
    with Reviews(access.grant).reading() as books:
        return books.decisions.latest(access.account, limit, up_to)


def decision(access: Access, number: int) -> Decision | None:
    found = decisions(access, 1, number) if number < 2**63 else []
    return next((each for each in found if each.id == number), None)


def amended(access: Access, limit: int) -> list[Tracked]:
    """Entries with decisions that their source does not hold."""
    with _tables(access, Scope(decidable=True)) as books:
        return books.ledger.amended(limit)


def tracked_entry(access: Access, wanted: str) -> Tracked:
    with Reviews(access.grant).reading() as books:
        tracked = books.ledger.get([wanted]).get(wanted)
    if not tracked or not may_see(access, tracked.entry):
        raise NotFound("There is no memory, instruction, reflection or skill with this id.")
    return tracked


def may_see(access: Access, entry: Entry) -> bool:
    location = entry.location
    return access.source(location.source).may_hold(location.path)


def items_of(books: Books, wanted: Sequence[str]) -> list[Item]:
    """Those that still wait."""
    entries = books.ledger.get(list(map(entry_of, wanted)))
    changes = {
        change_id(each, change): (each, change) for each in entries.values() for change in each.changes
    }
    found = (changes[each] for each in wanted if each in changes)
    return [
        Item(tracked, change, items_of(books, books.queue.following(tracked.id)) if change.whole else ())
        for tracked, change in found
    ]


def entry_of(wanted: str) -> str:
    """The id of a change starts with that of its entry."""
    return wanted.partition("-")[0]


def fingerprint(parts: Iterable[str]) -> str:
    """Stands in a form for what the page showed."""
    return blake2b("\0".join(parts).encode(), digest_size=8).hexdigest()


def outdated(tracked: Tracked) -> Conflict:
    return Conflict(
        f"“{tracked.entry.title}” has changed since it was shown, or was decided elsewhere. "
        "Nothing was done. Look at it again."
    )


def _among(scope: Scope) -> Among:
    return Among(scope.kinds, scope.entry)


def _tables(access: Access, scope: Scope) -> AbstractContextManager[Books]:
    access = access.only(scope.sources)
    return Reviews((access.within(access.may_write) if scope.decidable else access).grant).reading()
