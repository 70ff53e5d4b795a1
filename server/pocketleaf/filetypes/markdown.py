"""A Markdown note is shown with its title, its tags, its header's fields and its text."""

import re
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING, Any

from markupsafe import Markup

from pocketleaf.content import front_matter
from pocketleaf.content.note import MARKDOWN_SUFFIXES, Note, without_code_blocks
from pocketleaf.content.vault import is_logseq
from pocketleaf.content.vault_note import VaultNote
from pocketleaf.filetypes.filetype import FileType
from pocketleaf.rendering.text_chunks import read_chunk
from pocketleaf.rendering.view import Heading, View, ViewRequest

if TYPE_CHECKING:
    from pocketleaf.rendering.prose import Prose

CHUNK_BYTES = 256 * 1024
MAX_OUTLINED_BYTES = 8 << 20
MAX_HEADINGS = 1000
MAX_TAGS = 24
MAX_FIELDS = 200

_FIRST_HEADING = re.compile(r"\s*<h1\b[^>]*>.*?</h1>", re.DOTALL)
_HEADING = re.compile(r" {0,3}(#{1,6})[ \t]+(\S.{0,300}?)(?:[ \t]+#+)?\s*\Z")
_TAGS = ("tags", "tag")


def show(request: ViewRequest) -> View:
    if request.file.size <= CHUNK_BYTES:
        return _show_chunk(request)
    from pocketleaf.rendering.sanitise import ID_PREFIX, slug

    # The headings of other chunks are found without rendering those.
    text = without_code_blocks(request.file.decode_damaged(request.file.read(0, MAX_OUTLINED_BYTES)))
    lines = text.split("\n")
    header = len(lines) - front_matter.split(text)[1].count("\n") - 1
    marked = ((number, _HEADING.match(line)) for number, line in enumerate(lines[header:], header + 1))
    headings = [(number, len(found[1]), _plain(found[2])) for number, found in marked if found]
    if wanted := request.options.get("heading"):
        named = (number for number, _, words in headings if slug(words) == wanted)
        blocks = (number for number, line in enumerate(lines, 1) if line.rstrip().endswith(f"^{wanted}"))
        request = replace(request, options={**request.options, "line": str(next(chain(named, blocks), 1))})
    elsewhere = dict.fromkeys(("start", "end", "heading"))
    outline = [
        Heading(level, words, f"{request.url(**elsewhere, line=number)}#{ID_PREFIX}{slug(words)}")
        for number, level, words in _top_levels(headings)
    ]
    return replace(_show_chunk(request), outline=outline)


def _plain(heading: str) -> str:
    """Return a heading's words as its page shows them."""
    if re.search(r"[][*_`<&~=\\]", heading):
        from pocketleaf.rendering.markdown import to_html

        heading = Markup(to_html(f"# {heading}")).striptags()
    return " ".join(heading.split())


def _top_levels(headings: list[tuple[int, int, str]]) -> list[tuple[int, int, str]]:
    """Leave out the deepest levels while there are too many, so that the outline still reaches the end."""
    for depth in range(6, 0, -1):
        shallower = [each for each in headings if each[1] < depth]
        headings = shallower if len(headings) > MAX_HEADINGS and len(shallower) > 1 else headings
    return headings[:: len(headings) // (5 * MAX_HEADINGS) + 1]


def _show_chunk(request: ViewRequest) -> View:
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
