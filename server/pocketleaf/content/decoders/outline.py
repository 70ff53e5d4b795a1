"""Slides and OpenDocument text as plain HTML: their words, lists, tables and pictures, without the layout."""

import re
from html import escape
from xml.etree.ElementTree import Element

from pocketleaf.content.decoders import ENCRYPTED, archive, member_address, refuse_locked_office_file
from pocketleaf.content.file import File
from pocketleaf.errors import Unreadable
from pocketleaf.model import Location

READS = "a presentation or an OpenDocument text"

# By their local names, which the two standards do not use for different things.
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
_UNSEEN = ("tracked-changes", "annotation", "fld", "page-number", "Fallback", "binary-data", "tblPr")


def html(file: File) -> str:
    refuse_locked_office_file(file)
    if file.location.suffix == ".pptx":
        return _slides([_powerpoint_slide(file, path) for path in _slide_paths(file)])
    if b"encryption-data" in (archive.member(file, "META-INF/manifest.xml") or b""):
        raise Unreadable(ENCRYPTED)
    body = archive.xml(file, "content.xml").findall("{*}body/*")[0]
    pages = body.findall("{*}page")
    return _slides([_titled(page, {}) for page in pages]) if pages else _html(body, {})


def _slides(slides: list[tuple[str, str]]) -> str:
    return "<hr>".join(
        f"<h2>{number}. {title}</h2>{rest}" if title else f"<h2>Slide {number}</h2>{rest}"
        for number, (title, rest) in enumerate(slides, 1)
    )


def _titled(slide: Element, related: dict[str, str]) -> tuple[str, str]:
    """The HTML of a slide's title, and of the rest of it."""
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
    slides = archive.xml(file, "ppt/presentation.xml").findall(".//{*}sldIdLst/{*}sldId")
    return [related[key] for slide in slides if (key := _attribute(slide, "id")) in related]


def _powerpoint_slide(file: File, path: str) -> tuple[str, str]:
    related = _related(file, path)
    notes = (_html(archive.xml(file, other), {}) for other in related.values() if "notesSlides/" in other)
    title, rest = _titled(archive.xml(file, path), related)
    return title, rest + "".join(f"<blockquote>{note}</blockquote>" for note in notes)


def _related(file: File, path: str) -> dict[str, str]:
    here = Location("", path)
    links = archive.xml(file, f"{here.parent.path}/_rels/{here.name}.rels")
    found = {link.get("Id", ""): here.resolve(link.get("Target", "")) for link in links}
    return {key: location.path for key, location in found.items() if location}


def _html(element: Element, related: dict[str, str]) -> str:
    name = element.tag.rpartition("}")[2]
    if name in _UNSEEN or name in _SPACES:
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
