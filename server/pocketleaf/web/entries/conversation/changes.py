"""This module shows all that a conversation changed in one file."""

from dataclasses import dataclass, replace
from itertools import groupby

from pocketleaf.errors import BadInput
from pocketleaf.formats.transcripts import transcript_in
from pocketleaf.formats.transcripts.digest import shown_path
from pocketleaf.formats.transcripts.events import Event
from pocketleaf.formats.transcripts.transcript import Transcript
from pocketleaf.library import conversations, files
from pocketleaf.library.conversations import Conversation
from pocketleaf.rendering.view import View
from pocketleaf.web.entries.conversation.blocks import ConversationLayout, ShownEvent
from pocketleaf.web.entries.conversation.digest import short_path
from pocketleaf.web.visit import Visit

PAGE_EDITS = 20


@dataclass(frozen=True)
class ShownChange:
    shown: ShownEvent
    url: str
    by_subagent: bool


def view(visit: Visit, conversation: Conversation, own: Transcript) -> View:
    path, skipped = visit.query["changes"], visit.whole_number("skip") or 0
    file = next((file for file in conversation.digest.files if file.path == path), None)
    if not file:
        raise BadInput("This conversation changed no file of that name.")
    places = conversations.edits_of(visit.access, conversation, path)
    layout = ConversationLayout(None, None, visit.now)
    changes = []
    for location, group in groupby(places[skipped : skipped + PAGE_EDITS], key=lambda place: place[0]):
        is_own = location == own.file.location
        transcript = own if is_own else transcript_in(files.open_file(visit.access, location))
        # One line can hold several edits to the file.
        for offset in dict.fromkeys(offset for _, offset in group):
            url = visit.urls.page(location, show=offset) + "#match"
            edits = _edits_at(transcript, offset, path) if transcript else []
            changes += [ShownChange(layout.show_whole(event), url, not is_own) for event in edits]
    following = skipped + PAGE_EDITS
    data = {
        "file": file,
        "path": short_path(conversation.entry, file),
        "count": len(places),
        "changes": changes,
        "current": conversations.entry_at(visit.access, conversation.entry, file),
        "later": visit.url(skip=following) if following < len(places) else None,
    }
    return View("conversation/changes.html", data)


def _edits_at(transcript: Transcript, offset: int, path: str) -> list[Event]:
    """Return the events of one line that changed the file, each with only its edits to that file."""
    events = list(transcript.events(offset, offset + 1))
    # Where a call and its result share a line, the result has the last word.
    settled = {event.call for event in events if event.applied or event.failed}
    return [
        replace(event, text="", edits=edits)
        for event in events
        if event.applied or event.call not in settled
        if (edits := tuple(edit for edit in event.applied or event.edits if shown_path(edit) == path))
    ]
