"""A page of a transcript."""

import time
from functools import partial

from pocketleaf.formats.transcripts import pages
from pocketleaf.formats.transcripts.chunks import MAX_SPEECH_LENGTH, MAX_TOOL_LENGTH
from pocketleaf.formats.transcripts.events import Event, mask_and_shorten
from pocketleaf.formats.transcripts.pages import TranscriptPage
from pocketleaf.formats.transcripts.summary import LONG_PAUSE
from pocketleaf.formats.transcripts.transcript import Transcript
from pocketleaf.library import files
from pocketleaf.memory import related
from pocketleaf.model import Entry
from pocketleaf.rendering.view import MatchFinder, View, ViewRequest
from pocketleaf.web.entries.blocks import Layout
from pocketleaf.web.visit import Visit


def view(visit: Visit, viewing: ViewRequest, transcript: Transcript) -> View:
    location = viewing.file.location
    whole = files.known(visit.access, location).entry
    passage, target = _passage(visit, viewing, transcript, _is_live(whole))
    others = related.of_session(visit.access, whole) if whole else []
    url = partial(visit.urls.page, location)
    data = {
        "conversation": whole,
        "blocks": Layout(viewing.find, target, visit.now).blocks(passage.events),
        "earlier": url(before=passage.earlier) if passage.earlier else None,
        "later": url(start=passage.later) if passage.later else None,
        "first": url(start=0),
        "last": url(before="end"),
        "at_end": not target and not passage.later and "start" not in viewing.options,
        "related": others,
    }
    return View("entries/conversation.html", data)


def _passage(
    visit: Visit, viewing: ViewRequest, transcript: Transcript, live: bool
) -> tuple[TranscriptPage, Event | None]:
    """The page that was asked for, and the event that it should open at."""
    size = transcript.lines.size
    if (offset := visit.whole_number("show")) is not None:
        return pages.page_around(transcript, range(offset, offset + 1), lambda event: bool(event.edits))
    if (start := visit.whole_number("start")) is not None:
        return pages.page_from(transcript, min(start, size)), None
    if "before" in viewing.options:
        return pages.page_before(transcript, min(viewing.number("before") or size, size)), None
    key = viewing.options.get("entry", "")
    hit = files.known(visit.access, viewing.file.location, key).entry if key or viewing.find else None
    if hit and hit.facts.span:
        return pages.page_around(transcript, range(*hit.facts.span), partial(_score, hit, viewing.find))
    return pages.page_before(transcript, size) if live else pages.page_from(transcript, 0), None


def _score(hit: Entry, find: MatchFinder | None, event: Event) -> float:
    """How many of the search's words it has, among those events that the hit was made of."""
    if event.is_speech == hit.key.startswith("done-"):
        return -1
    if not find:
        return 0
    text = mask_and_shorten(event.words, MAX_SPEECH_LENGTH if event.is_speech else MAX_TOOL_LENGTH)
    return sum(map(len, {text[start:end].casefold() for start, end in find(text)}))


def _is_live(conversation: Entry | None) -> bool:
    """Then its end is what the person came for."""
    periods = conversation.facts.conversation.periods if conversation else ()
    return bool(periods) and time.time() - periods[-1].end < LONG_PAUSE
