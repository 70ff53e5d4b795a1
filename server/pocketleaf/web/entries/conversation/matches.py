"""This module finds words within one conversation, as a browser would if it were all on one page."""

import re
from dataclasses import dataclass

from markupsafe import Markup

from pocketleaf.errors import BadInput
from pocketleaf.formats.transcripts.chunks import MAX_SPEECH_LENGTH
from pocketleaf.formats.transcripts.events import Event, mask_and_shorten, without_colours
from pocketleaf.formats.transcripts.transcript import Transcript
from pocketleaf.rendering.view import View
from pocketleaf.web.display.text import marked
from pocketleaf.web.visit import Visit

MAX_QUERY_LENGTH = 200
# A page ends at whichever comes first.
PAGE_MATCHES = 50
PAGE_BYTES = 32 * 1024 * 1024

_BEFORE, _AFTER = 40, 140


@dataclass(frozen=True)
class Match:
    event: Event
    snippet: Markup


def view(visit: Visit, transcript: Transcript) -> View:
    query, start = visit.query["find"].strip(), visit.whole_number("from") or 0
    if len(query) > MAX_QUERY_LENGTH:
        raise BadInput(f"What is looked for can have at most {MAX_QUERY_LENGTH} characters.")
    words = [re.compile(re.escape(word), re.IGNORECASE) for word in query.split()]
    with_tools = "tools" in visit.query
    found: list[Match] = []
    later = None
    for event in transcript.events(min(start, transcript.lines.size)) if words else ():
        is_full = len(found) >= PAGE_MATCHES and event.offset != found[-1].event.offset
        if is_full or event.offset > start + PAGE_BYTES:
            later = visit.url(**{"from": event.offset})
            break
        if (event.is_speech or with_tools) and (snippet := _snippet(event, words)):
            found.append(Match(event, snippet))
    data = {"query": query, "with_tools": with_tools, "matches": found, "later": later}
    return View("conversation/matches.html", data)


def _snippet(event: Event, words: list[re.Pattern[str]]) -> Markup | None:
    # Masking is the slow step, so it comes second. A secret must not be found, not even by a guess.
    if not all(word.search(event.words) for word in words):
        return None
    text = " ".join(mask_and_shorten(without_colours(event.words), MAX_SPEECH_LENGTH).split())
    firsts = [found.start() for word in words if (found := word.search(text))]
    if len(firsts) < len(words):
        return None
    start = max(min(firsts) - _BEFORE, 0)
    piece = ("…" if start else "") + text[start : min(firsts) + _AFTER]
    any_word = re.compile("|".join(word.pattern for word in words), re.IGNORECASE)
    return marked(piece, (found.span() for found in any_word.finditer(piece)))
