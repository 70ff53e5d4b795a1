"""This module shows one page of a conversation's messages."""

from functools import partial

from pocketleaf.formats.transcripts import pages
from pocketleaf.formats.transcripts.chunks import MAX_SPEECH_LENGTH, MAX_TOOL_LENGTH
from pocketleaf.formats.transcripts.events import Event, Role, mask_and_shorten
from pocketleaf.formats.transcripts.pages import TranscriptPage
from pocketleaf.formats.transcripts.transcript import Transcript
from pocketleaf.library import files
from pocketleaf.model import Entry
from pocketleaf.rendering.view import MatchFinder, View, ViewRequest
from pocketleaf.web.entries.conversation.blocks import ConversationLayout
from pocketleaf.web.visit import Visit


def view(visit: Visit, request: ViewRequest, transcript: Transcript) -> View:
    location = request.file.location
    page, target = _find_page(visit, request, transcript)
    url = partial(visit.urls.page, location)
    data = {
        "blocks": ConversationLayout(request.find, target, visit.now).blocks(page.events),
        "earlier": url(before=page.earlier) if page.earlier else None,
        "later": url(start=page.later) if page.later else None,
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
    key = request.options.get("entry", "")
    hit = files.known(visit.access, request.file.location, key).entry if key or request.find else None
    if hit and hit.facts.span:
        return pages.page_around(transcript, range(*hit.facts.span), partial(_match_score, hit, request.find))
    return pages.page_from(transcript, 0), None


def _match_score(hit: Entry, find: MatchFinder | None, event: Event) -> float:
    """Score an event by the searched words that it holds, or -1 if the hit was not made of its kind."""
    if event.is_speech == hit.key.startswith("done-"):
        return -1
    if not find:
        return 0
    text = mask_and_shorten(event.words, MAX_SPEECH_LENGTH if event.is_speech else MAX_TOOL_LENGTH)
    return sum(map(len, {text[start:end].casefold() for start, end in find(text)}))
