"""A Markdown note is shown with its title, its tags, its header's fields and its text."""

import re
from typing import TYPE_CHECKING, Any

from markupsafe import Markup

from pocketleaf.content.note import MARKDOWN_SUFFIXES, Note
from pocketleaf.filetypes.filetype import FileType
from pocketleaf.rendering.text_chunks import read_chunk
from pocketleaf.rendering.view import View, ViewRequest

if TYPE_CHECKING:
    from pocketleaf.rendering.prose import Prose

CHUNK_BYTES = 256 * 1024
MAX_TAGS = 24

_FIRST_HEADING = re.compile(r"\s*<h([12])\b[^>]*>.*?</h\1>", re.DOTALL)
_SHOWN_ELSEWHERE = ("title", "tags", "tag")


def show(request: ViewRequest) -> View:
    from pocketleaf.rendering.prose import Prose

    chunk = read_chunk(request, CHUNK_BYTES)
    prose = Prose(request)
    if chunk.start:
        return prose.view("previews/document.html", html=prose.markdown(chunk.text), chunk=chunk)
    note = Note.parse(chunk.text)
    title, html = _split_title(note, prose)
    fields = [
        (name, prose.marker.text(text))
        for name, value in note.header.items()
        if name.lower() not in _SHOWN_ELSEWHERE and (text := _field_text(value))
    ]
    declared = Note(note.header, "").tags[:MAX_TAGS]  # The others are links where they stand.
    tags = [(tag, request.urls.search(f"#{tag}")) for tag in declared]
    return prose.view("previews/note.html", title=title, tags=tags, fields=fields, html=html, chunk=chunk)


def _split_title(note: Note, prose: "Prose") -> tuple[Markup, Markup]:
    """Return the title apart from the text, so that the tags can stand between them."""
    html = prose.markdown(note.body)
    declared = note.field("title")
    heading = _FIRST_HEADING.match(html)
    if heading and declared.casefold() in ("", Markup(heading[0]).striptags().casefold()):
        return Markup(heading[0]), Markup(html[heading.end() :])
    return Markup("<h1>{}</h1>").format(prose.marker.text(declared)) if declared else Markup(), html


def _field_text(value: Any) -> str:
    if isinstance(value, dict):
        return "; ".join(f"{name}: {_field_text(inner)}" for name, inner in value.items())
    return ", ".join(map(_field_text, value)) if isinstance(value, list) else str(value)


TYPES = (FileType(" ".join(MARKDOWN_SUFFIXES), None, show, view_name="Note"),)
