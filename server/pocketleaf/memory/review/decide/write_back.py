"""These functions write what a person has decided into the files, or note why a file stays as it is."""

from collections.abc import Sequence
from dataclasses import replace

from pocketleaf.content.editable import Editable
from pocketleaf.content.revisions.agent_text import agent_text
from pocketleaf.content.revisions.joining import with_statements
from pocketleaf.content.revisions.merging import merge, take_theirs
from pocketleaf.content.revisions.sentences import sentences_of
from pocketleaf.content.revisions.wording import Wording
from pocketleaf.errors import BadInput, Refused, Unreadable
from pocketleaf.formats.format import NotRewritable
from pocketleaf.library.access import Access
from pocketleaf.memory.review import queue
from pocketleaf.memory.review.decide import rewrites
from pocketleaf.memory.review.decide.transaction import DecisionTransaction
from pocketleaf.memory.review.tables import ReviewStore
from pocketleaf.memory.review.tracked import TrackedEntry
from pocketleaf.model import Entry, Location

# Each takes one pass over the file.
MAX_RECORDS = 500


def carry_out(transaction: DecisionTransaction, decided: Sequence[TrackedEntry]) -> None:
    """Make the files say what these entries are wanted to say, and store the entries."""
    # A diff summary may show the refused words.
    decided = [replace(each, diff_summary=None) for each in decided]
    for location in dict.fromkeys(each.entry.location for each in decided):
        here = [each for each in decided if each.entry.location == location]
        unwritten = [each for each in here if each.review.is_unwritten]
        written = _write(transaction, location, unwritten) if unwritten else []
        transaction.store([*(each for each in here if not each.review.is_unwritten), *written])


def put_back(transaction: DecisionTransaction, tracked: TrackedEntry) -> None:
    """Restore an entry that is gone, as it was accepted. If its whole file is gone, all of that returns."""
    access, location, key = transaction.access, tracked.entry.location, tracked.entry.key
    if why := rewrites.why_file_stays(access, tracked):
        raise Refused(f"It can't be put back, as {why}. Its history still shows what it said.")
    for data in rewrites.earlier_contents(access, location):
        if entry := rewrites.entries_of(access, location, data).get(key):
            break
    else:
        raise Refused(f"No version of {location.name} that holds it was kept, so it can't be put back.")
    origin = rewrites.editable(access, location, data).text
    try:
        if not _exists(access, location):
            transaction.create(location, data)
        elif key and not transaction.current(tracked).present:
            rewriter = rewrites.rewriter_of(access, location, data)
            transaction.write(location, lambda now: now.encode(rewriter.restore(now.text, entry, origin)))
        elif not key:
            raise NotRewritable
    except NotRewritable:
        raise Refused(f"{location.name} has no place for it any more. Restore it from its history.") from None
    back = replace(transaction.current(tracked), review=tracked.review)
    carry_out(transaction, [back.with_texts(tracked.accepted, tracked.accepted)])


def _write(
    transaction: DecisionTransaction, location: Location, decided: list[TrackedEntry]
) -> list[TrackedEntry]:
    """Write a file's entries, and return them as they are after that."""
    try:
        if not (why := rewrites.why_file_stays(transaction.access, decided[0])):
            found = _trash(transaction, decided) or _rewrite(transaction, location, decided)
            return [_as_written(each, transaction.current(each), found) for each in decided]
    except NotRewritable:
        why = f"it has no place of its own in {location.name}"
    except Unreadable:
        why = f"{location.name} is too large or too irregular to be changed safely"
    transaction.note_unwritten(why)
    return decided


def _as_written(decided: TrackedEntry, now: TrackedEntry, found: dict[str, Entry | None]) -> TrackedEntry:
    review = replace(decided.review, wanted=None, forgotten=False)
    if not (entry := found.get(now.entry.key)):
        return replace(now, present=False, review=review).accept_all()
    written = TrackedEntry(entry, review=review)
    if decided.review.forgotten:
        return written.accept_all()
    # The file may spell it differently, as it does a secret.
    return written.with_review(accepted=merge(decided.current, decided.accepted, written.source, take_theirs))


def _trash(transaction: DecisionTransaction, decided: list[TrackedEntry]) -> dict[str, Entry | None]:
    """Move the file to the trash if it is one forgotten entry. Return nothing if it is not."""
    access, tracked = transaction.access, decided[0]
    location = tracked.entry.location
    if tracked.entry.key or not tracked.review.forgotten or _has_records(access, location):
        return {}
    file = access.source(location.source).open(location.path)
    data = None if file.text_is_partial else file.read(0, file.size)
    if data is not None:
        _require_unchanged(tracked, rewrites.entries_of(access, location, data))
    transaction.trash(file, data)
    return {"": None}


def _rewrite(
    transaction: DecisionTransaction, location: Location, decided: list[TrackedEntry]
) -> dict[str, Entry | None]:
    if len(decided) > MAX_RECORDS:
        raise BadInput(
            f"One decision can change at most {MAX_RECORDS} records. Restore a version from History."
        )
    access = transaction.access
    readings, earlier = rewrites.FileReadings(access, decided), rewrites.earlier_texts(access, location)
    if not (rewriter := readings.format.rewriter):
        raise NotRewritable

    def changed(now: Editable) -> bytes:
        # All are checked first, as one entity of a graph changes with another.
        for each in decided:
            _require_unchanged(each, readings.entries(now.data))
        for each in decided:
            entry = readings.entries(now.data).get(each.entry.key)
            if entry and entry.key and each.review.forgotten:
                now = now.with_text(rewriter.remove(now.text, entry))
                # A copy of a rejected record has now taken its key, and must not pass for it.
                while _is_rejected(each) and (copy := readings.entries(now.data).get(entry.key)):
                    if copy.text != entry.text:
                        break
                    now = now.with_text(rewriter.remove(now.text, copy))
            elif entry:
                wanted = _headings_of(each.source) if each.review.forgotten else each.current
                wanted = merge(each.source, agent_text(entry).wording, wanted, take_theirs)
                now = now.with_text(rewriter.revise(now.text, entry, wanted, earlier))
        return now.data

    return dict(readings.entries(transaction.write(location, changed, readings.records)))


def _is_rejected(tracked: TrackedEntry) -> bool:
    return not sentences_of(tracked.source.statements).isdisjoint(tracked.review.rejected)


def _require_unchanged(tracked: TrackedEntry, found: dict[str, Entry]) -> None:
    entry = found.get(tracked.entry.key)
    if not entry or not agent_text(entry).says_the_same(tracked.agent_text):
        raise queue.outdated(tracked)


def _headings_of(wording: Wording) -> Wording:
    """Return what stays of a forgotten text whose file has other entries under its headings."""
    said = (index for index, each in enumerate(wording.statements) if not (each.level or each.is_label))
    return with_statements(wording, dict.fromkeys(said, ""))


def _has_records(access: Access, location: Location) -> bool:
    with ReviewStore(access.grant).read() as tables:
        return len(tables.entries.ids_in(location)) > 1 or any(
            each.key for each in access.catalog.entries.of_file(location, 0, 2)
        )


def _exists(access: Access, location: Location) -> bool:
    with ReviewStore(access.grant).read() as tables:
        followed = tables.versions.file(location)
    return bool(followed and followed.present)
