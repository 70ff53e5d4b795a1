"""Carries a decision out, in the file where that can be done, and notes what it takes to undo it."""

import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from pocketleaf.content.editable import Editable
from pocketleaf.content.revisions.agent_text import agent_text
from pocketleaf.content.revisions.changes import TextChange
from pocketleaf.content.revisions.edits import Edit
from pocketleaf.content.revisions.statements import Shape
from pocketleaf.errors import Refused, Unreadable
from pocketleaf.formats.format import NotRewritable, Rewriter
from pocketleaf.library import writing
from pocketleaf.library.access import Access
from pocketleaf.library.files import version_tag
from pocketleaf.library.review import originals, queue
from pocketleaf.model import Entry, Location, Verdict
from pocketleaf.state.review.books import Books, Reviews
from pocketleaf.state.review.decisions import UNDO_DAYS, Decision, ReviewChange, Steps, Summary, Write
from pocketleaf.state.review.tracked import Review, Tracked
from pocketleaf.sync.observing.amending import as_decided

# Decisions are rare and read what they then change, so they take turns.
ONE_AT_A_TIME = threading.RLock()


class Deed:
    def __init__(self, access: Access, action: str, title: str) -> None:
        self.access = access
        self.summary = Summary(action, title, ())
        self._reviews = Reviews(access.grant)
        self._before: dict[str, Tracked | None] = {}
        self._writes: list[tuple[Location, bytes | None, bytes | None, str | None]] = []
        self._decision: Decision | None = None

    @property
    def decision(self) -> Decision:
        """Once it is done."""
        assert self._decision
        return self._decision

    def describe(self, action: str, about: Sequence[Entry]) -> None:
        titles = list(dict.fromkeys(entry.title for entry in about))
        self.summary = replace(
            self.summary, action=action, title=", ".join(titles[:3]) + ", …" * (len(titles) > 3)
        )

    def current(self, tracked: Tracked) -> Tracked:
        with self._reviews.reading() as books:
            return books.ledger.get([tracked.id]).get(tracked.id, tracked)

    def update(self, entries: Iterable[Tracked], change: Callable[[Tracked], Tracked]) -> None:
        """Changes the person's side of the entries as they now stand."""
        entries = list(entries)
        for tracked in entries:
            require_right(self.access, tracked.entry.location)
        with self._reviews.writing() as books:
            found = books.ledger.get([each.id for each in entries]).values()
            for tracked in found:
                self._before.setdefault(tracked.id, tracked)
                books.ledger.put(change(tracked))
            for location in {each.entry.location for each in found}:
                if books.ledger.is_settled(location):
                    books.versions.mark_reviewed(location)

    def judge(self, tracked: Tracked, verdict: Verdict) -> None:
        """The feed's glimpse goes, as it may show the very words that were turned down."""
        self.update(
            [tracked], lambda now: replace(now.reviewed(verdict=verdict, decided=time.time()), glimpse=None)
        )

    def keep(self, changes: Sequence[tuple[Tracked, TextChange]]) -> None:
        by_entry: dict[str, list[TextChange]] = {}
        for tracked, change in changes:
            by_entry.setdefault(tracked.id, []).append(change)
        self.update((tracked for tracked, _ in changes), lambda now: now.keeping(by_entry[now.id]))

    def edit(self, tracked: Tracked, edits: Sequence[Edit]) -> None:
        """Changes some of its statements. The verdict stays as it was."""
        if not edits:
            return
        earlier = originals.earlier_texts(self.access, tracked.entry.location)
        if self._rewrite(tracked, lambda rewriter, text, entry: rewriter.revise(text, entry, edits, earlier)):
            old = tracked.review
            self.update(
                [tracked],
                lambda now: replace(now.reviewed(verdict=old.verdict, decided=old.decided), glimpse=None),
            )
        else:
            self.update([tracked], lambda now: replace(now.amending(edits), glimpse=None))

    def remove(self, tracked: Tracked) -> None:
        """The whole entry."""
        # So that if an agent adds to it, and that is kept, only that comes back.
        said = [
            each
            for each in tracked.amended.statements
            if each.shape is Shape.RECORD_FIELD or not each.is_label
        ]
        removals = [Edit(each, None) for each in said]
        if tracked.entry.key:
            written = self._rewrite(tracked, lambda rewriter, text, entry: rewriter.remove(text, entry))
        elif self._shares_its_file(tracked):
            own = [edit for edit in removals if edit.statement.shape is not Shape.HEADING]
            written = self._rewrite(
                tracked, lambda rewriter, text, entry: rewriter.revise(text, entry, own, tuple)
            )
        else:
            written = self._trash(tracked)
        if not written:
            self.update([tracked], lambda now: now.settled().amending(removals).reviewed(forgotten=True))
        self.judge(tracked, Verdict.FORGOTTEN)

    def put_back(self, tracked: Tracked) -> None:
        """An entry that is gone. Where its whole file is, all of that returns."""
        location, key = tracked.entry.location, tracked.entry.key
        if why := originals.why_unwritten(self.access, tracked):
            raise Refused(f"It can't be put back, as {why}. Its history still shows what it said.")
        for data in originals.earlier_contents(self.access, location):
            if entry := originals.entries_of(self.access, location, data).get(key):
                break
        else:
            raise Refused(f"No version of {location.name} that holds it was kept, so it can't be put back.")
        origin = Editable.of(data, location.name).text
        try:
            if not self._exists(location):
                self.create(location, data)
            elif key:
                rewriter = originals.rewriter_of(self.access, location, data)
                self.write(location, lambda now: now.encode(rewriter.restore(now.text, entry, origin)))
            else:
                raise NotRewritable
        except NotRewritable:
            raise Refused(
                f"{location.name} has no place for it any more. Restore it from its history."
            ) from None
        # What the agent changed before it deleted it has yet to be looked at.
        self.update([tracked], lambda now: replace(now, review=tracked.pinned().review))

    def write(self, location: Location, change: Callable[[Editable], bytes]) -> None:
        with self._watching(location):
            self._writes.append((location, *originals.rewrite(self.access, location, change), None))

    def create(self, location: Location, data: bytes) -> None:
        with self._watching(location):
            writing.write(self.access, location, data, replacing=None)
            self._writes.append((location, None, data, None))

    def close(self) -> None:
        """Notes what was done, be it only a part."""
        with self._reviews.writing() as books:
            now = books.ledger.get(list(self._before))
            sides = {each: ReviewChange(_side(self._before[each]), _side(now[each])) for each in now}
            writes = [
                Write(location, _stored(books, before), _stored(books, after), trashed)
                for location, before, after, trashed in self._writes
            ]
            places = [*(each.entry.location for each in now.values()), *(each.location for each in writes)]
            summary = replace(self.summary, sources=sorted({place.source.id for place in places}))
            steps = Steps(writes, sides)
            # Twice as long as an undo may need them.
            books.ledger.drop_gone(time.time() - 2 * UNDO_DAYS * 86400)
            self._decision = books.decisions.add(self.access.account, summary, steps)
        publish(self.access, [each for each in now.values() if _reads_otherwise(sides[each.id])])

    @property
    def has_begun(self) -> bool:
        return bool(self._before or self._writes)

    def _rewrite(self, tracked: Tracked, change: Callable[[Rewriter, str, Entry], str]) -> bool:
        """False if the file has to stay as it is."""
        location = tracked.entry.location

        def changed(now: Editable) -> bytes:
            entry = originals.entries_of(self.access, location, now.data).get(tracked.entry.key)
            if not entry or not agent_text(entry).says_the_same(tracked.agent_text):
                raise queue.outdated(tracked)
            return now.encode(change(originals.rewriter_of(self.access, location, now.data), now.text, entry))

        try:
            if not (why := originals.why_unwritten(self.access, tracked)):
                self.write(location, changed)
        except NotRewritable:
            why = f"it has no place of its own in {location.name}"
        except Unreadable:
            why = f"{location.name} is too large or too irregular to be changed safely"
        self._note(why)
        return not why

    def _trash(self, tracked: Tracked) -> bool:
        if why := originals.why_unwritten(self.access, tracked):
            self._note(why)
            return False
        location = tracked.entry.location
        file = self.access.source(location.source).open(location.path)
        data = None if file.text_is_partial else file.read(0, file.size)
        if data is not None and tracked.entry.text not in (
            e.text for e in originals.entries_of(self.access, location, data).values()
        ):
            raise queue.outdated(tracked)
        with self._watching(location):
            trashed = writing.move_to_trash(self.access, location, replacing=version_tag(file.node))
            self._writes.append((location, data, None, trashed.id))
        return True

    def _shares_its_file(self, tracked: Tracked) -> bool:
        listed = self.access.catalog.entries.of_file(tracked.entry.location, 0, 2)
        return any(each.key for each in listed)

    def _exists(self, location: Location) -> bool:
        with self._reviews.reading() as books:
            followed = books.versions.file(location)
        return bool(followed and followed.present)

    def _note(self, why: str) -> None:
        self.summary = replace(self.summary, unwritten=self.summary.unwritten or why)

    @contextmanager
    def _watching(self, location: Location) -> Iterator[None]:
        """A write changes the standing of the file's entries too, and may give one another id."""
        require_right(self.access, location)
        with self._reviews.reading() as books:
            before = {each.id: each for each in books.ledger.within(location)}
        yield
        with self._reviews.reading() as books:
            for each in books.ledger.within(location):
                if (old := before.get(each.id)) is None or (old.digest, old.review) != (
                    each.digest,
                    each.review,
                ):
                    self._before.setdefault(each.id, old)


@contextmanager
def doing(access: Access, action: str, title: str) -> Iterator[Deed]:
    access.require_review()
    deed = Deed(access, action, title)
    with ONE_AT_A_TIME:
        try:
            yield deed
        except BaseException:
            if deed.has_begun:
                deed.close()
            raise
        deed.close()


def require_right(access: Access, location: Location) -> None:
    """A decision holds for all who see the source, so it takes the right to write there."""
    access.require_review()
    access.source(location.source)
    if location.source not in access.may_write:
        raise Refused(f"You may read {location.source}, but not decide about it.")


def publish(access: Access, entries: Sequence[Tracked]) -> None:
    """Puts decisions that no file holds into the catalog, so that they count from this moment."""
    for location in {tracked.entry.location for tracked in entries}:
        decided = {each.id: as_decided(each) for each in entries if each.entry.location == location}
        withdrawn = [key for key, entry in decided.items() if not entry]
        access.reread(location, list(filter(None, decided.values())), withdrawn)
        access.reindex(location)


def _stored(books: Books, data: bytes | None) -> str | None:
    return None if data is None else books.versions.store(data)


def _side(tracked: Tracked | None) -> Review:
    return tracked.pinned().review if tracked else Review(known=False, accepted=[])


def _reads_otherwise(change: ReviewChange) -> bool:
    before, after = change.before, change.after
    return (before.forgotten, list(before.amendments)) != (after.forgotten, list(after.amendments))
