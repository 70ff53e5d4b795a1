"""This module finds the exchange in which an agent made a change, or the Git command."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime

from pocketleaf.catalog.memory_queries import EntryFilter
from pocketleaf.catalog.timeline import ChangeFilter
from pocketleaf.content.secrets import MASK, mask
from pocketleaf.errors import PocketleafError
from pocketleaf.formats.transcripts.events import Action, Event, Role, mask_and_shorten
from pocketleaf.library import conversations
from pocketleaf.library.access import Access
from pocketleaf.memory.review.queue import QueueItem
from pocketleaf.memory.review.tracked import TrackedEntry
from pocketleaf.model import Entry, Kind, SourceSet

MAX_CONVERSATIONS = 4
MAX_SPEECH = 600
# How much of a conversation is read before the last write to the file, and after it.
BYTES_BEFORE = 1024 * 1024
BYTES_AFTER = 64 * 1024
# A conversation that was last added to this long after a change may have made it.
SECONDS_AFTER = 6 * 3600

_MIN_LETTERS = 6


@dataclass(frozen=True)
class ChangeOrigin:
    conversation: Entry
    # Where the write stands in it.
    offset: int
    time: datetime
    asked: str
    answered: str


def origin_of(access: Access, item: QueueItem) -> ChangeOrigin | None:
    """Return the exchange in which a tool was given the change's very words, if there is one."""
    key_terms = [edit for edit in item.change.edits if not edit.statement.is_field] or item.change.edits
    edit = (
        max(key_terms, key=lambda each: len(each.statement.words)) if item.change.whole else item.change.main
    )
    words = max(map(_letters, edit.statement.value.split(MASK)), key=len)[:200]
    if len(words) < _MIN_LETTERS:
        return None
    for conversation, offset in _candidates(access, item.entry):
        with suppress(PocketleafError):
            if found := _search(access, conversation, offset, words, removed=edit.new is None):
                return found
    return None


def arrival_of(access: Access, tracked: TrackedEntry) -> str:
    """Say how Git brought the file's change, as in "git pull". Return nothing if it did not."""
    location = tracked.entry.location
    return mask(access.source(location.source).store.git_arrival(location.path, tracked.entry.changed))


def _candidates(access: Access, entry: Entry) -> Iterator[tuple[Entry, int | None]]:
    """Yield the conversations that edited the file, each with where, then those that went on at the time."""
    online = access.within(SourceSet(each.name for each in access.catalog.progress.sources() if each.online))
    name = "/".join((*access.source(entry.location.source).root_parts, *entry.location.parts)[-2:])
    entry_filter, memory_queries = EntryFilter([Kind.TRANSCRIPT]), online.catalog.memory_queries
    project = access.projects.of(entry)
    wrote = memory_queries.that_wrote(
        replace(entry_filter, project=project.clues if project else None), name, 5 * MAX_CONVERSATIONS
    )
    wrote = sorted(wrote, key=lambda each: -each.changed)[:MAX_CONVERSATIONS]
    yield from ((each, each.facts.conversation.written_files[name]) for each in wrote)
    then = ChangeFilter([Kind.TRANSCRIPT], oldest=entry.changed - 60, newest=entry.changed + SECONDS_AFTER)
    for each in online.catalog.timeline.entries(then, None, 5 * MAX_CONVERSATIONS)[
        : -MAX_CONVERSATIONS - 1 : -1
    ]:
        if not each.key:
            yield each, each.facts.conversation.written_files.get(name) if each not in wrote else None


def _search(
    access: Access, conversation: Entry, offset: int | None, words: str, *, removed: bool
) -> ChangeOrigin | None:
    if not (transcript := conversations.transcript_of(access, conversation)):
        return None
    around = transcript.lines.size if offset is None else offset
    events = list(transcript.events(max(around - BYTES_BEFORE, 0), around + BYTES_AFTER))
    failed = {event.call for event in events if event.failed and event.call}
    writes = (
        n for n, event in enumerate(events) if event.call not in failed and _writes(event, words, removed)
    )
    if (index := next(writes, None)) is None:
        return None
    asked = next((n for n in range(index, -1, -1) if events[n].role is Role.PERSON), None)
    before = (event for event in reversed(events[asked or 0 : index]) if event.role is Role.AGENT)
    after = next((event for event in events[index:] if event.is_speech), None)
    answer = next(before, after if after and after.role is Role.AGENT else None)
    return ChangeOrigin(
        conversation,
        events[index].offset,
        events[index].time or conversation.time,
        "" if asked is None else mask_and_shorten(events[asked].text.strip(), MAX_SPEECH),
        mask_and_shorten(answer.text.strip(), MAX_SPEECH) if answer else "",
    )


def _writes(event: Event, words: str, removed: bool) -> bool:
    if event.role is not Role.CALL or event.action in (Action.READ, Action.SEARCH):
        return False
    if not event.edits:
        return not removed and words in _letters(event.subject + event.text)
    return any(
        (words in _letters(edit.before), words in _letters(edit.after)) == (removed, not removed)
        for edit in event.edits
    )


def _letters(text: str) -> str:
    """Reduce a text to its letters, so that quoting, wrapping and Markdown make no difference."""
    return re.sub(r"\\[nt]|[\W_]+", "", text.casefold())
