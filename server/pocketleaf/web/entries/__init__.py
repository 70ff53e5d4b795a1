"""A file's page when it holds an agent's knowledge, a diary or a conversation."""

from dataclasses import replace

from pocketleaf.errors import NotFound, Unreadable
from pocketleaf.formats.transcripts import transcript_in
from pocketleaf.library import files
from pocketleaf.memory import related
from pocketleaf.memory.review.queue import review_statuses
from pocketleaf.model import Entry, Kind, Location
from pocketleaf.previews import download_view
from pocketleaf.rendering.view import View, ViewRequest
from pocketleaf.web.entries import conversation, note, record
from pocketleaf.web.entries.context import context_of
from pocketleaf.web.visit import Visit

# A part of a document, which its preview opens.
_PLACE_IN_DOCUMENT = ("page=", "sheet=", "chapter=")


def view_of(visit: Visit, viewing: ViewRequest) -> View | None:
    """None for an ordinary file, and whenever the person asks for the file as it is."""
    if "view" in viewing.options or "member" in viewing.options:
        return None
    try:
        if transcript := transcript_in(viewing.file):
            return conversation.view(visit, viewing, transcript)
    except Unreadable as error:
        # Not shown as plain JSON instead, as that would show its keys.
        return download_view(viewing, str(error))
    location, key = viewing.file.location, viewing.options.get("entry", "")
    if key and not key.startswith(_PLACE_IN_DOCUMENT):
        entry = files.entry_by_key(visit.access, location, key)
        view = record.view(entry, viewing)
    elif (whole := files.known(visit.access, location).entry) and whole.kind not in (Kind.FILE, Kind.NOTE):
        entry, view = whole, note.view(whole, _as_decided(visit, whole, viewing))
    else:
        return None if location.suffix == ".md" else record.listing(visit, viewing)
    context = context_of(visit, entry)
    return replace(view, data={**view.data, "entry": entry, "context": context})


def _as_decided(visit: Visit, entry: Entry, viewing: ViewRequest) -> ViewRequest:
    """With the person's corrections, where the file could not take them."""
    if not review_statuses(visit.access, [entry.id])[entry.id].amended:
        return viewing
    return replace(viewing, file=viewing.file.with_content(files.entry(visit.access, entry.id).text.encode()))


def backlinks(visit: Visit, entry: Entry | None) -> list[Entry]:
    return related.linked_from(visit.access, entry) if entry else []


def why_missing(location: Location, error: NotFound) -> NotFound:
    if location.suffix != ".jsonl":
        return error
    return NotFound(
        f"{location.name} is gone. If it was a conversation, its agent has probably deleted it: "
        "Claude Code does so after 30 days, unless its cleanupPeriodDays is raised."
    )
