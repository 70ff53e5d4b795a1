"""This package shows a file that holds an agent's memory, a diary or a conversation."""

from dataclasses import dataclass, replace
from datetime import datetime

from pocketleaf.errors import Unreadable
from pocketleaf.formats.transcripts import transcript_in
from pocketleaf.library import diary, files
from pocketleaf.library.diary import DayEntry
from pocketleaf.memory import related
from pocketleaf.memory.health.stale import why_stale
from pocketleaf.memory.recall import explanations
from pocketleaf.memory.recall.candidates import is_recalled
from pocketleaf.memory.recall.explanations import Explanation
from pocketleaf.memory.related import Succession
from pocketleaf.memory.review.queue import review_statuses
from pocketleaf.model import Entry, Kind
from pocketleaf.previews import download_view
from pocketleaf.rendering.view import View, ViewRequest
from pocketleaf.web.entries import conversation, note, record
from pocketleaf.web.visit import Visit

# A part of a document, which its preview opens.
_DOCUMENT_PART_KEYS = ("page=", "sheet=", "chapter=", "byte=")


@dataclass(frozen=True)
class EntryContext:
    """An EntryContext holds what an entry's page shows besides its text."""

    time: datetime
    stale: str
    succession: Succession | None
    origins: list[DayEntry]
    around: list[DayEntry]
    ranking: Explanation | None


def view_of(visit: Visit, request: ViewRequest) -> View | None:
    """Return the file's view as entries, or None for an ordinary file and if the file itself is asked for."""
    if "view" in request.options or "member" in request.options:
        return None
    location, key = request.file.location, request.options.get("entry", "")
    whole = files.known(visit.access, location).entry
    try:
        if transcript := transcript_in(request.file, whole):
            return conversation.view(visit, request, transcript, whole)
    except Unreadable as error:
        # Not shown as plain JSON instead, as that would show its keys.
        return download_view(request, str(error))
    if key and not key.startswith(_DOCUMENT_PART_KEYS):
        entry = files.entry_by_key(visit.access, location, key)
        view = record.view(entry, replace(request, reveal=is_recalled(entry)))
    elif whole and whole.kind not in (Kind.FILE, Kind.NOTE):
        request = replace(request, reveal=is_recalled(whole))
        entry, view = whole, note.view(whole, _with_corrections(visit, whole, request))
    else:
        return None if location.suffix == ".md" else record.listing(visit, request)
    context = _context_of(visit, entry)
    return replace(view, data={**view.data, "entry": entry, "context": context})


def _with_corrections(visit: Visit, entry: Entry, request: ViewRequest) -> ViewRequest:
    """Apply the person's corrections that could not be written to the file."""
    if not review_statuses(visit.access, [entry.id])[entry.id].amended:
        return request
    return replace(request, file=request.file.with_content(files.entry(visit.access, entry.id).text.encode()))


def _context_of(visit: Visit, entry: Entry) -> EntryContext:
    access, zone = visit.access, visit.now.tzinfo
    origins = related.origins(access, entry, zone)
    named = {origin.entry.id for origin in origins}
    # Instructions and skills are not the work of one day.
    around = [] if entry.kind in (Kind.INSTRUCTIONS, Kind.SKILL) else related.around(access, entry, zone)
    return EntryContext(
        diary.clock_time(entry, zone),
        why_stale(access, entry, visit.now),
        related.succession(access, entry) if entry.kind is Kind.DECISION else None,
        origins,
        [day_entry for day_entry in around if day_entry.entry.id not in named],
        explanations.explain(access, entry),
    )
