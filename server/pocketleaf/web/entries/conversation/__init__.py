"""This package shows a conversation: its digest, its messages, a file's changes, and what is found in it."""

from dataclasses import replace

from pocketleaf.formats.transcripts.transcript import Transcript
from pocketleaf.library import files
from pocketleaf.model import Entry, Location
from pocketleaf.rendering.view import View, ViewRequest
from pocketleaf.web.entries.conversation import changes, digest, matches, messages
from pocketleaf.web.visit import Visit

# The options that name a place among the messages.
_PLACES = ("show", "start", "before", "entry", "q")


def view(visit: Visit, request: ViewRequest, transcript: Transcript, whole: Entry | None) -> View:
    conversation = digest.conversation_of(visit, whole)
    if "find" in request.options:
        shown = matches.view(visit, transcript)
    elif conversation and "changes" in request.options:
        shown = changes.view(visit, conversation, transcript)
    elif conversation and not any(name in request.options for name in _PLACES):
        shown = digest.view(visit, conversation, transcript)
    else:
        shown = messages.view(visit, request, transcript)
    return _with_header(visit, shown, whole)


def saved_view(visit: Visit, location: Location) -> View | None:
    """Return the digest of a conversation whose source is away, unless something else of it is asked for."""
    whole = files.known(visit.access, location).entry
    if visit.query.keys() - {"all", "wait"} or not (conversation := digest.conversation_of(visit, whole)):
        return None
    return _with_header(visit, digest.view(visit, conversation, None), whole)


def _with_header(visit: Visit, shown: View, whole: Entry | None) -> View:
    return replace(shown, data={**shown.data, "conversation": whole, "header": digest.header(visit, whole)})
