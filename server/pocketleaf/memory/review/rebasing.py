"""These functions work out how things would stand had one decision not been made.

The change is carried through each later decision and each of an agent's edits between them. The later
decisions are recorded anew without it, so that they can be undone in any order, back to the same bytes.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import TypeVar

from pocketleaf.content.editable import Editable
from pocketleaf.content.file import File
from pocketleaf.content.revisions.agent_text import agent_text
from pocketleaf.content.revisions.merging import Resolver, merge, take_ours
from pocketleaf.content.revisions.statements import Statement
from pocketleaf.content.revisions.wording import Wording
from pocketleaf.errors import Conflict, NotFound
from pocketleaf.formats.format import NotRewritable
from pocketleaf.library.access import Access
from pocketleaf.memory.review.decide import rewrites
from pocketleaf.memory.review.observe import updates
from pocketleaf.memory.review.states import CONFIRMED
from pocketleaf.memory.review.tables import ReviewStore, ReviewTables
from pocketleaf.memory.review.tables.decisions import FileWrite, ReviewChange, Snapshot, UndoSteps
from pocketleaf.memory.review.tracked import Review, seen_in, seen_of, union
from pocketleaf.model import Entry, Location

T = TypeVar("T")


def without_change(
    change: ReviewChange, later: Mapping[int, ReviewChange], present: Snapshot
) -> tuple[Review, dict[int, ReviewChange]]:
    """Return an entry's review without a change, and the later changes as they would then have been."""
    was, instead, rebased = change.after, change.before, {}
    for number, each in later.items():
        before = _after_agent(was, instead, each.before)
        wanted = _merge_texts(*map(_current, (each.before, each.after, before)))
        review = _merge_reviews(each.before.review, each.after.review, before.review)
        # What that decision wrote to the file, it would have written there as well.
        is_written = each.after.review.wanted is None and each.after.source != each.before.source
        source = wanted if is_written else before.source
        was, instead = (
            each.after,
            Snapshot(source, replace(review, wanted=None if wanted == source else wanted)),
        )
        rebased[number] = ReviewChange(before, instead)
    return _after_agent(was, instead, present, source_is_final=True).review, rebased


def _after_agent(
    was: Snapshot, instead: Snapshot, following: Snapshot, *, source_is_final: bool = False
) -> Snapshot:
    """Return what `instead` becomes by the edits that made `following` of `was`."""
    source = (
        following.source if source_is_final else _merge_texts(was.source, following.source, instead.source)
    )
    review = replace(
        _merge_reviews(was.review, following.review, instead.review), wanted=instead.review.wanted
    )
    return Snapshot(source, updates.following_source(review, instead.source, source))


def _current(snapshot: Snapshot) -> Wording:
    return snapshot.source if snapshot.review.wanted is None else snapshot.review.wanted


def _merge_texts(base: Wording | None, later: Wording | None, earlier: Wording | None) -> Wording:
    return merge(base or Wording(), later or Wording(), earlier or Wording(), take_ours)


def _merge_reviews(base: Review, later: Review, earlier: Review) -> Review:
    def digests(name: str) -> tuple[str, ...]:
        old, ours, theirs = (set(getattr(each, name)) for each in (base, later, earlier))
        return union(ours & theirs, ours - old, theirs - old)

    accepted = _merge_texts(base.accepted, later.accepted, earlier.accepted)
    # A verdict is about the words that were accepted with it.
    judged = earlier if (later.verdict, later.decided) == (base.verdict, base.decided) else later
    seen = seen_in(earlier) | (seen_in(later) - seen_in(base))
    return Review(
        known=_merge_values(base.known, later.known, earlier.known) or bool(accepted.statements),
        accepted=accepted,
        forgotten=_merge_values(base.forgotten, later.forgotten, earlier.forgotten),
        rejected=digests("rejected"),
        withheld=digests("withheld"),
        seen=seen_of(accepted, seen) if judged.verdict in CONFIRMED else None,
        verdict=judged.verdict,
        decided=judged.decided,
        passed=_merge_values(base.passed, later.passed, earlier.passed),
    )


def _merge_values(base: T, later: T, earlier: T) -> T:
    return earlier if later == base else later


class FilePlan:
    """This is a file as it would be without a decision. Making one raises `Conflict` if that is not clear."""

    def __init__(
        self, access: Access, location: Location, undone: UndoSteps, later: Mapping[int, UndoSteps]
    ) -> None:
        self.location = location
        self._access = access
        self.write, was, instead = self._overall(undone)
        # By number, the bytes that each later decision would have found and left.
        self._rebased: dict[int, tuple[bytes | None, bytes | None]] = {}
        for number, steps in later.items():
            if any(write.location == location for write in steps.writes):
                _, after, before = self._overall(steps)
                found = self._merge(was, before, instead, _refuse)
                was, instead = after, self._merge(before, after, found, take_ours)
                self._rebased[number] = found, instead
        self._was, self._instead = was, instead
        self.file = self._open()
        now = self.file.read(0, self.file.size) if self.file else None
        self.wanted = self._merge(was, now, instead, _refuse)
        self.records = () if self._rebased or now != was else self.write.records
        if self.file is None and (self._rebased or was is not None):
            self.write = replace(self.write, trashed=None)

    def applied_to(self, now: Editable) -> bytes:
        return self._merge(self._was, now.data, self._instead, _refuse) or b""

    def save(self, tables: ReviewTables, later: dict[int, UndoSteps]) -> None:
        for number, sides in self._rebased.items():
            before, after = (None if data is None else tables.versions.store(data) for data in sides)
            others = [write for write in later[number].writes if write.location != self.location]
            last = [write for write in later[number].writes if write not in others][-1]
            write = replace(last, before=before, after=after, records=())
            later[number] = replace(later[number], writes=[*others, write])

    def _open(self) -> File | None:
        try:
            return self._access.source(self.location.source).open(self.location.path)
        except NotFound:
            return None

    def _overall(self, steps: UndoSteps) -> tuple[FileWrite, bytes | None, bytes | None]:
        """Return a decision's last write to the file, the bytes that it left, and those that it found."""
        writes = [write for write in steps.writes if write.location == self.location]
        with ReviewStore(self._access.grant).read() as tables:
            after, before = (
                tables.versions.content(side) if side else None
                for side in (writes[-1].after, writes[0].before)
            )
        return writes[-1] if len(writes) == 1 else replace(writes[-1], records=()), after, before

    def _merge(
        self, base: bytes | None, later: bytes | None, earlier: bytes | None, resolve: Resolver
    ) -> bytes | None:
        """Return the later bytes with the change from `base` to `earlier`. None stands for no file."""
        if later in (base, earlier):
            return earlier
        try:
            if earlier == base:
                return later
            if base is None or later is None or earlier is None:
                raise NotRewritable
            now = rewrites.editable(self._access, self.location, later)
            return self._merge_contents(base, now, earlier, resolve)
        except NotRewritable:
            if resolve is take_ours:
                return later
            raise Conflict(
                f"{self.location.name} has changed in the same place since, so this can't be undone. "
                "Its history has every version."
            ) from None

    def _merge_contents(self, base: bytes, now: Editable, earlier: bytes, resolve: Resolver) -> bytes:
        access, location = self._access, self.location
        made, wanted = (rewrites.entries_of(access, location, data) for data in (base, earlier))
        old, origin = (rewrites.editable(access, location, data).text for data in (base, earlier))
        # A store without records is no longer recognised as one.
        rewriter = rewrites.rewriter_of(access, location, earlier if any(wanted) else base)
        if not rewriter.has_records:
            return now.encode(merge(Wording(old), Wording(now.text), Wording(origin), resolve).text)
        differing = [key for key in wanted | made if _words(wanted.get(key)) != _words(made.get(key))]
        # Records that return come first: with them come the relations that their neighbours lack.
        for key in sorted(differing, key=made.__contains__):
            entry = rewrites.entries_of(access, location, now.data).get(key)
            if _words(entry) == _words(wanted.get(key)):
                continue
            if entry and key not in wanted:
                now = now.with_text(rewriter.remove(now.text, entry))
            elif entry and key in made:
                merged = merge(_words(made[key]), _words(entry), _words(wanted[key]), resolve)
                now = now.with_text(rewriter.revise(now.text, entry, merged, lambda: [origin]))
            elif not entry and key not in made:
                now = now.with_text(rewriter.restore(now.text, wanted[key], origin))
            else:
                raise NotRewritable
        return now.data


def _words(entry: Entry | None) -> Wording:
    return agent_text(entry).wording if entry else Wording()


def _refuse(later: Statement | None, earlier: Statement | None) -> Statement | None:
    raise NotRewritable
