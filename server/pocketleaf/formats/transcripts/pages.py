"""Reads one page of a conversation, at a cost that does not depend on the conversation's length."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from pocketleaf.formats.transcripts.events import Event, Role
from pocketleaf.formats.transcripts.transcript import Transcript

# A page ends at whichever comes first. Tools are folded, so their text is not counted.
PAGE_MESSAGES = 40
PAGE_EVENTS = 240
PAGE_SPEECH = 40_000
PAGE_BYTES = 2 * 1024 * 1024

_LOOKBACK_BYTES = (256 * 1024, PAGE_BYTES, 20 * PAGE_BYTES)
_CONTEXT = 4
_CONTEXT_BYTES = 64 * 1024


@dataclass(frozen=True)
class TranscriptPage:
    events: list[Event]
    # The offsets at which the page before ends and the page after starts; None at either end.
    earlier: int | None
    later: int | None


def page_from(transcript: Transcript, start: int) -> TranscriptPage:
    events, following = _fill(transcript.events(start))
    return TranscriptPage(events, start or None, following.offset if following else None)


def page_before(transcript: Transcript, end: int) -> TranscriptPage:
    for reach in _LOOKBACK_BYTES:
        start = max(end - reach, 0)
        found = list(transcript.events(start, end))
        events, preceding = _fill(reversed(found), backwards=True)
        if preceding or not start or (reach >= PAGE_BYTES and len(events) > 1):
            break
    events.reverse()
    if start and not preceding and events:
        # Its call or its twin may lie just before the part that was read.
        events = [event for event in events if event.offset != events[0].offset] or events
    earlier = (events[0].offset if events else start) if start or preceding else None
    return TranscriptPage(events, earlier, end if end < transcript.lines.size else None)


def page_around(
    transcript: Transcript, span: range, score: Callable[[Event], float]
) -> tuple[TranscriptPage, Event | None]:
    """Return the page with the event that scores best in a span of offsets, and that event."""
    end = min(span.stop, span.start + 4 * PAGE_BYTES)
    found = list(transcript.events(span.start, end))
    if not found:
        return page_from(transcript, span.start), None
    scores = list(map(score, found))
    index = scores.index(max(scores))
    # The beginning of the conversation gives the most context, if its page reaches past the span.
    near = span.start < _LOOKBACK_BYTES[0] and found[-1] in page_from(transcript, 0).events
    for start in (0 if near else span.start, found[max(index - _CONTEXT, 0)].offset, found[index].offset):
        page = page_from(transcript, start)
        if found[index] in page.events:
            return page, page.events[page.events.index(found[index])]
    return page, None


def page_at(transcript: Transcript, offset: int, role: Role | None) -> tuple[TranscriptPage, Event | None]:
    """Return the page with a line and what led up to it, and the line's event of this role if it has one."""

    def score(event: Event) -> float:
        return event.offset + (event.role is role) / 2 + bool(event.edits) / 4

    return page_around(transcript, range(max(offset - _CONTEXT_BYTES, 0), offset + 1), score)


def _fill(events: Iterable[Event], *, backwards: bool = False) -> tuple[list[Event], Event | None]:
    """Return a page of events and the next one. A line is never split, nor a result parted from its call."""
    taken: list[Event] = []
    messages = speech = 0
    for event in events:
        if taken and event.offset != taken[-1].offset:
            load = max(
                messages / PAGE_MESSAGES,
                speech / PAGE_SPEECH,
                len(taken) / PAGE_EVENTS,
                abs(taken[-1].offset - taken[0].offset) / PAGE_BYTES,
            )
            if load >= (1.5 if (taken[-1] if backwards else event).role is Role.RESULT else 1):
                return taken, event
        taken.append(event)
        if event.is_speech:
            messages, speech = messages + 1, speech + len(event.text)
    return taken, None
