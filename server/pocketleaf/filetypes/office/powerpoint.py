"""Reads a PowerPoint presentation, with its notes and comments."""

from collections.abc import Iterator, Mapping
from xml.etree.ElementTree import Element

from pocketleaf.content.decoding import Decoder
from pocketleaf.content.file import File
from pocketleaf.filetypes.office import drawings, sections
from pocketleaf.filetypes.office.package import (
    Package,
    Relation,
    attribute,
    name_of,
    outermost,
    shown_children,
)

_TAGS = {"tbl": "table", "tr": "tr", "tc": "td"}


@Decoder("a presentation")
def read_html(file: File) -> str:
    package = Package(file)
    main = package.main_part("ppt/presentation.xml")
    relations, listed = package.relations(main), package.xml(main).findall("{*}sldIdLst/{*}sldId")
    paths = [relations[key].target for slide in listed if (key := attribute(slide, "id")) in relations]
    authors = {
        author.get("id", ""): author.get("name", "")
        for path in package.related(main, "commentAuthors", "authors")
        for author in package.xml(path)
    }
    slides = sections.slides(_slide(package, path, authors) for path in paths)
    return slides + sections.appendix(sections.ON_SEVERAL_SLIDES, _backgrounds(package, paths))


def _slide(package: Package, path: str, authors: Mapping[str, str]) -> tuple[str, str]:
    slide, title = package.xml(path), ""
    for shape in outermost(slide, "sp"):
        if not title and _placeholder(shape) in ("title", "ctrTitle"):
            title = " ".join(" ".join(drawings.lines_of(shape)).split())
            shape.clear()
    html = _html(package, package.relations(path), slide)
    for notes in package.related(path, "notesSlide"):
        if said := sections.paragraphs(drawings.lines_of(package.xml(notes))):
            html += f"<blockquote>{said}</blockquote>"
    for comments in package.related(path, "comments"):
        for each in (each for each in package.xml(comments).iter() if name_of(each) in ("cm", "reply")):
            lines = [
                each.findtext("{*}text", ""),
                *(line for body in each.findall("{*}txBody") for line in drawings.lines_of(body)),
            ]
            html += sections.comment(authors.get(each.get("authorId", ""), ""), sections.paragraphs(lines))
    return title, html


def _backgrounds(package: Package, slides: list[str]) -> Iterator[str]:
    """Yield what the slides' layouts and masters write on them. Their placeholders are only prompts."""
    layouts = dict.fromkeys(path for slide in slides for path in package.related(slide, "slideLayout"))
    masters = dict.fromkeys(path for layout in layouts for path in package.related(layout, "slideMaster"))
    for path in layouts | masters:
        for shape in outermost(package.xml(path), "sp", "graphicFrame"):
            if _placeholder(shape) is None:
                yield sections.paragraphs(drawings.lines_of(shape))


def _placeholder(shape: Element) -> str | None:
    found = shape.find("*/{*}nvPr/{*}ph")
    return None if found is None else found.get("type", "")


def _html(package: Package, relations: Mapping[str, Relation], element: Element) -> str:
    name = name_of(element)
    if name == "p":
        return sections.paragraphs([drawings.paragraph_text(element)])
    if name in ("chart", "relIds"):
        return sections.paragraphs(drawings.graphic_lines(package, relations, element))
    if name == "blip" and (picture := relations.get(attribute(element, "embed"))):
        return sections.picture(picture.target)
    inner = "".join(_html(package, relations, child) for child in shown_children(element))
    if name == "oleObj" and not inner:
        return sections.paragraphs([sections.NOT_SHOWN])
    return f"<{_TAGS[name]}>{inner}</{_TAGS[name]}>" if name in _TAGS else inner
