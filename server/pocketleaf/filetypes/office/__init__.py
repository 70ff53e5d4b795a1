"""Word and OpenDocument texts and presentations are reflowed for a small screen, without their layout."""

import re
import zipfile
from collections.abc import Callable
from html import escape
from typing import Any
from xml.etree.ElementTree import Element

from pocketleaf.content.decoding import ENCRYPTED, Decoder
from pocketleaf.content.file import File
from pocketleaf.content.metadata import papers
from pocketleaf.errors import Unreadable
from pocketleaf.filetypes import archive, code
from pocketleaf.filetypes.filetype import DOCUMENT, FileType
from pocketleaf.model import Location, SourceName
from pocketleaf.rendering.sanitise import html_to_text
from pocketleaf.rendering.view import View, ViewRequest, member_address

MAX_XML_BYTES = 50 << 20

_WORD_STYLES = """
p.Title => h1:fresh
p[style-name='Title'] => h1:fresh
p[style-name='Quote'] => blockquote > p:fresh
p[style-name='List Bullet'] => ul > li:fresh
p[style-name='List Number'] => ol > li:fresh
u => u
highlight => mark
"""
# By their local names, which PowerPoint and OpenDocument do not use for different things.
_TAGS = {
    "p": "p",
    "list": "ul",
    "list-item": "li",
    "notes": "blockquote",
    "table": "table",
    "table-row": "tr",
    "table-cell": "td",
    "tbl": "table",
    "tr": "tr",
    "tc": "td",
}
_SPACES = {"s": " ", "tab": " ", "br": "<br>", "line-break": "<br>"}
_HIDDEN = ("tracked-changes", "annotation", "fld", "page-number", "Fallback", "binary-data", "tblPr")


def refuse_locked_file(file: File) -> None:
    """Refuse a file in Office's old container format, in which it also wraps one that has a password."""
    if file.head.startswith(b"\xd0\xcf\x11\xe0") and file.location.suffix != ".xls":
        raise Unreadable("It is protected by a password, or is in Office's older format.")


@Decoder("a Word document")
def _word_html(file: File) -> str:
    """Return the document as HTML. Pictures are named by their paths in it, as it is a zip archive."""
    import mammoth

    refuse_locked_file(file)
    parts = zipfile.ZipFile(file.open()).infolist()
    if sum(part.file_size for part in parts if part.filename.endswith(".xml")) > MAX_XML_BYTES:
        raise Unreadable(f"Its text unpacks to more than {MAX_XML_BYTES >> 20} MB, the limit for a document.")
    result = mammoth.convert_to_html(
        file.open(),
        style_map=_WORD_STYLES,
        include_embedded_style_map=False,
        external_file_access=False,
        convert_image=mammoth.images.img_element(_word_picture),
    )
    return str(result.value)


def _word_picture(image: Any) -> dict[str, str]:
    with image.open() as stream:
        return {"src": member_address(stream.name)}


@Decoder("a presentation or an OpenDocument text")
def _outline_html(file: File) -> str:
    refuse_locked_file(file)
    if file.location.suffix == ".pptx":
        return _slides([_powerpoint_slide(file, path) for path in _slide_paths(file)])
    if b"encryption-data" in (archive.read_member(file, "META-INF/manifest.xml") or b""):
        raise Unreadable(ENCRYPTED)
    body = archive.read_xml(file, "content.xml").findall("{*}body/*")[0]
    pages = body.findall("{*}page")
    return _slides([_split_title(page, {}) for page in pages]) if pages else _html(body, {})


def _slides(slides: list[tuple[str, str]]) -> str:
    return "<hr>".join(
        f"<h2>{number}. {title}</h2>{rest}" if title else f"<h2>Slide {number}</h2>{rest}"
        for number, (title, rest) in enumerate(slides, 1)
    )


def _split_title(slide: Element, related: dict[str, str]) -> tuple[str, str]:
    """Return the HTML of a slide's title, and of the rest of it."""
    title = ""
    if (shape := next(filter(_is_title, slide.iter()), None)) is not None:
        title = re.sub(r"(<[^>]*>)+", " ", _html(shape, {})).strip()
        shape.clear()
    return title, _html(slide, related)


def _is_title(shape: Element) -> bool:
    placeholder = shape.find("{*}nvSpPr/{*}nvPr/{*}ph")
    role = _attribute(shape, "class") if placeholder is None else placeholder.get("type")
    return role in ("title", "ctrTitle")


def _slide_paths(file: File) -> list[str]:
    related = _related(file, "ppt/presentation.xml")
    slides = archive.read_xml(file, "ppt/presentation.xml").findall(".//{*}sldIdLst/{*}sldId")
    return [related[key] for slide in slides if (key := _attribute(slide, "id")) in related]


def _powerpoint_slide(file: File, path: str) -> tuple[str, str]:
    related = _related(file, path)
    notes = (
        _html(archive.read_xml(file, other), {}) for other in related.values() if "notesSlides/" in other
    )
    title, rest = _split_title(archive.read_xml(file, path), related)
    return title, rest + "".join(f"<blockquote>{note}</blockquote>" for note in notes)


def _related(file: File, path: str) -> dict[str, str]:
    here = Location(SourceName(""), path)
    links = archive.read_xml(file, f"{here.parent.path}/_rels/{here.name}.rels")
    found = {link.get("Id", ""): here.resolve(link.get("Target", "")) for link in links}
    return {key: location.path for key, location in found.items() if location}


def _html(element: Element, related: dict[str, str]) -> str:
    name = element.tag.rpartition("}")[2]
    if name in _HIDDEN or name in _SPACES:
        return _SPACES.get(name, "")
    if name in ("blip", "image"):
        path = related.get(_attribute(element, "embed")) or _attribute(element, "href")
        return f'<img src="{member_address(path)}" alt="">'
    inner = escape(element.text or "") + "".join(
        _html(child, related) + escape(child.tail or "") for child in element
    )
    level = _attribute(element, "outline-level")
    tag = f"h{level if level in ('1', '2', '3', '4', '5') else 6}" if name == "h" else _TAGS.get(name)
    return f"<{tag}>{inner}</{tag}>" if tag else inner


def _attribute(element: Element, name: str) -> str:
    return next((value for key, value in element.attrib.items() if key.endswith(f"}}{name}")), "")


def _office_type(endings: str, read_html: Callable[[File], str]) -> FileType:
    def show(request: ViewRequest) -> View:
        from pocketleaf.rendering.prose import show_document

        return show_document(request, read_html(request.file))

    return FileType(
        endings,
        DOCUMENT,
        show,
        lambda file: html_to_text(read_html(file)),
        read_member=archive.read_member,
        read_metadata=papers.read_office,
    )


TYPES = (
    _office_type(".docx", _word_html),
    _office_type(".pptx .odt .odp", _outline_html),
    FileType(".doc .rtf", DOCUMENT, code.show),
)
