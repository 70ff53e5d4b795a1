"""A Markdown note is shown with its title, its tags, its header's fields and its text."""

import re
from typing import TYPE_CHECKING, Any

from markupsafe import Markup

from pocketleaf.content.note import MARKDOWN_SUFFIXES, Note
from pocketleaf.content.vault import is_logseq
from pocketleaf.content.vault_note import VaultNote
from pocketleaf.filetypes.filetype import FileType
from pocketleaf.rendering.text_chunks import read_chunk
from pocketleaf.rendering.view import View, ViewRequest

if TYPE_CHECKING:
    from pocketleaf.rendering.prose import Prose

CHUNK_BYTES = 256 * 1024
MAX_TAGS = 24
MAX_FIELDS = 200

_FIRST_HEADING = re.compile(r"\s*<h1\b[^>]*>.*?</h1>", re.DOTALL)
_TAGS = ("tags", "tag")


def show(request: ViewRequest) -> View:
    from pocketleaf.rendering.prose import Prose

    chunk = read_chunk(request, CHUNK_BYTES)
    prose = Prose(request)
    if chunk.start:
        return prose.view("previews/document.html", html=prose.markdown(chunk.text), chunk=chunk)
    shown = VaultNote.of(Note.parse(chunk.text), request.file.location, request.vault)
    note = shown.note
    title, html = _split_title(shown, prose, request)
    # Obsidian's `title` is a property like any other.
    elsewhere = _TAGS if request.vault and not is_logseq(request.vault) else (*_TAGS, "title")
    fields = [
        (name, _value(value, prose))
        for name, value in list(note.header.items())[:MAX_FIELDS]
        if name.lower() not in elsewhere and (value or request.vault)
    ]
    declared = Note(note.header, "").tags[:MAX_TAGS]  # The others are links where they stand.
    tags = [(tag, request.urls.search(f"#{tag}" if " " not in tag else f'tag:"{tag}"')) for tag in declared]
    is_open = bool(request.vault) or len(fields) <= 4 or not html.strip()
    return prose.view(
        "previews/note.html",
        title=title,
        tags=tags,
        fields=fields,
        are_fields_open=is_open,
        html=html,
        chunk=chunk,
    )


def _split_title(shown: VaultNote, prose: "Prose", request: ViewRequest) -> tuple[Markup, Markup]:
    """Return the title apart from the text, so that the tags can stand between them."""
    html = prose.markdown(shown.note.body)
    # What agents are given has its entry's title put before it.
    declared = shown.title if request.vault and not request.reveal else shown.note.field("title")
    heading = _FIRST_HEADING.match(html)
    if heading and declared.casefold() in ("", Markup(heading[0]).striptags().casefold()):
        return Markup(heading[0]), Markup(html[heading.end() :])
    return Markup("<h1>{}</h1>").format(prose.marker.text(declared)) if declared else Markup(), html


def _value(value: Any, prose: "Prose") -> Markup:
    match value:
        case dict():
            return Markup("; ").join(
                Markup("{}: {}").format(name, _value(each, prose)) for name, each in value.items()
            )
        case [[str(name)]]:
            return prose.value(f"[[{name}]]")  # YAML's reading of a link without quotes.
        case list():
            return Markup(", ").join(filter(None, (_value(each, prose) for each in value[:MAX_FIELDS])))
    return prose.value(str(value))


TYPES = (FileType(" ".join(MARKDOWN_SUFFIXES), None, show, view_name="Note"),)
