"""This module shows one entry of a file that holds many, and the list of them all."""

from markupsafe import Markup

from pocketleaf.content.revisions.agent_text import agent_text
from pocketleaf.content.revisions.wording import Wording
from pocketleaf.formats.stores.record import turns_in
from pocketleaf.library import files
from pocketleaf.model import Entry
from pocketleaf.rendering.prose import Prose
from pocketleaf.rendering.view import View, ViewRequest
from pocketleaf.web.display.badges import badges_by_entry
from pocketleaf.web.entries.conversation.blocks import escape_tags, message_html
from pocketleaf.web.visit import Visit

# What follows is shown as plain text, which is quick at any length.
MAX_RENDERED_LENGTH = 256 * 1024


def view(entry: Entry, request: ViewRequest) -> View:
    prose = Prose(request)
    text, rest = entry.text[:MAX_RENDERED_LENGTH], entry.text[MAX_RENDERED_LENGTH:]
    if turns := turns_in(text):
        title, text = entry.title, ""
    else:
        title, text = _title_and_text(entry.title, text)
    return prose.view(
        "entries/text.html",
        title=Markup("<h1>{}</h1>").format(prose.marker.text(title)) if title else Markup(),
        html=prose.markdown(escape_tags(text)) + (prose.plain(rest) if rest else Markup()),
        given_fields=Wording(fields=agent_text(entry).fields).statements if request.reveal else [],
        turns=[(turn.by_person, message_html(prose, turn.text, by_person=turn.by_person)) for turn in turns],
    )


def listing(visit: Visit, request: ViewRequest) -> View | None:
    """List a file's entries, or return None if it holds none of its own."""
    contents = files.entries_of(
        visit.access, request.file.location, visit.whole_number("from") or 0, visit.rows
    )
    if not contents:
        return None
    later = request.url(**{"from": contents.later}) if contents.later else None
    return View(
        "entries/listing.html",
        {
            "contents": contents,
            "trust_badges": badges_by_entry(visit.access, contents.entries),
            "later": later,
            "file": request.url(view="file"),
        },
    )


def _title_and_text(title: str, text: str) -> tuple[str, str]:
    """Return a title and a text that do not repeat each other."""
    start = text.lstrip("# ")
    if start.startswith(title) and (start[len(title) :][:1] in ("", "\n") or title[-1:] in ".!?"):
        return title, start[len(title) :].lstrip()
    return ("" if title.endswith("…") and start[:20] == title[:20] else title), text
