"""This module shows one page of a conversation's messages."""

from collections.abc import Iterator
from functools import partial

from pocketleaf.formats.transcripts import pages
from pocketleaf.formats.transcripts.chunks import MAX_SPEECH_LENGTH, MAX_TOOL_LENGTH
from pocketleaf.formats.transcripts.events import Event, Role, mask_and_shorten
from pocketleaf.formats.transcripts.pages import TranscriptPage
from pocketleaf.formats.transcripts.transcript import Transcript
from pocketleaf.library import files
from pocketleaf.model import Entry
from pocketleaf.rendering import seeking
from pocketleaf.rendering.view import MatchFinder, View, ViewRequest
from pocketleaf.web.entries.conversation.blocks import ConversationLayout
from pocketleaf.web.visit import Visit

STEP_BYTES = 32 * 1024 * 1024


def view(visit: Visit, request: ViewRequest, transcript: Transcript) -> View:
    location = request.file.location
    page, target = _find_page(visit, request, transcript)
    url = partial(visit.urls.page, location, q=request.options.get("q"))
    is_part = page.earlier or page.later
    data = {
        "blocks": ConversationLayout(request.find, target, visit.now).blocks(page.events),
        "earlier": url(before=page.earlier) if page.earlier else None,
        "later": url(start=page.later) if page.later else None,
        "matches": seeking.match_links(request, page.earlier or 0, page.later or transcript.lines.size)
        if is_part
        else None,
        "first": url(start=0),
        "last": url(before="end"),
        "at_end": not target and not page.later and "start" not in request.options,
    }
    return View("conversation/messages.html", data)


def _find_page(
    visit: Visit, request: ViewRequest, transcript: Transcript
) -> tuple[TranscriptPage, Event | None]:
    """Return the page that was asked for, and the event at which it should open."""
    size = transcript.lines.size
    if (offset := visit.whole_number("show")) is not None:
        return pages.page_at(transcript, offset, visit.choice("role", Role))
    if (start := visit.whole_number("start")) is not None:
        return pages.page_from(transcript, min(start, size)), None
    if "before" in request.options:
        return pages.page_before(transcript, min(request.number("before") or size, size)), None
    if (
        seeking.is_stepping(request)
        and (found := seeking.find_match(request, partial(_words_from, request, transcript))) is not None
    ):
        is_backwards = "match_before" in request.options
        return pages.page_before(transcript, found + 1) if is_backwards else pages.page_from(
            transcript, found
        ), None
    key = request.options.get("entry", "")
    hit = files.known(visit.access, request.file.location, key).entry if key or request.find else None
    if hit and hit.facts.span:
        return pages.page_around(transcript, range(*hit.facts.span), partial(_match_score, hit, request.find))
    return pages.page_from(transcript, 0), None


def _words_from(request: ViewRequest, transcript: Transcript, start: int) -> Iterator[tuple[int, str]]:
    """Yield the words of each event, but only so far around the page that a step stays quick."""
    start = max(min(request.number("match_before") or 0, transcript.lines.size) - STEP_BYTES, start)
    for event in transcript.events(start, start + 2 * STEP_BYTES):
        if request.find and request.find(event.words):
            yield event.offset, _shown_words(event)


def _shown_words(event: Event) -> str:
    return mask_and_shorten(event.words, MAX_SPEECH_LENGTH if event.is_speech else MAX_TOOL_LENGTH)


def _match_score(hit: Entry, find: MatchFinder | None, event: Event) -> float:
    """Score an event by the searched words that it holds, or -1 if the hit was not made of its kind."""
    if event.is_speech == hit.key.startswith("done-"):
        return -1
    if not find:
        return 0
    text = _shown_words(event)
    return sum(map(len, {text[start:end].casefold() for start, end in find(text)}))
