"""Reads a Word document with all that a reader of its pages sees.

Mammoth makes the HTML, but drops what it does not know. So it is given a copy of the document in which
equations, shapes, charts, headers and the like have become plain paragraphs.
"""

import io
import re
import zipfile
from collections.abc import Iterator
from email import message_from_bytes, policy
from typing import Any
from xml.etree.ElementTree import Element, SubElement, fromstring, tostring

from pocketleaf.content.decoding import Decoder
from pocketleaf.content.file import File
from pocketleaf.content.text import decode
from pocketleaf.filetypes.office import drawings, sections
from pocketleaf.filetypes.office.equations import from_office_math
from pocketleaf.filetypes.office.package import (
    MAX_XML_BYTES,
    Package,
    attribute,
    name_of,
    outermost,
    relations_path,
    shown_children,
)
from pocketleaf.rendering.sanitise import html_to_text
from pocketleaf.rendering.view import member_address

_STYLES = """
p.Title => h1:fresh
p[style-name='Title'] => h1:fresh
p[style-name='Quote'] => blockquote > p:fresh
p[style-name='List Bullet'] => ul > li:fresh
p[style-name='List Number'] => ol > li:fresh
p.Pocketleaf-rule => hr:fresh
comment-reference => sup
u => u
highlight => mark
"""
_RELATIONS = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}"
_OLD_PICTURE = "{urn:schemas-microsoft-com:vml}imagedata"
_PAGE_FIELD = re.compile(r"\s*(?:PAGE|NUMPAGES|SECTIONPAGES)\b", re.IGNORECASE)
# Each has a like one that Mammoth knows.
_RENAMED = {"fldSimple": "smartTag", "dir": "smartTag", "bdo": "smartTag", "cr": "br", "ptab": "tab"}


@Decoder("a Word document")
def read_html(file: File) -> str:
    import mammoth

    result = mammoth.convert_to_html(
        _plain_copy(Package(file)),
        style_map=_STYLES,
        include_embedded_style_map=False,
        external_file_access=False,
        convert_image=mammoth.images.img_element(_picture),
    )
    # Mammoth puts the notes and comments last.
    text, margins, notes = str(result.value).split("<hr />")
    return text + notes + sections.appendix(sections.MARGINS, [margins])


def _picture(image: Any) -> dict[str, str]:
    with image.open() as stream:
        return {"src": member_address(stream.name)}


def _plain_copy(package: Package) -> io.BytesIO:
    main = package.main_part("word/document.xml")
    document, links = _Part(package, main), package.xml(relations_path(main))
    _append_margins(package, document, links)
    parts = {main: tostring(document.root), relations_path(main): tostring(links)}
    for path in package.related(main, "footnotes", "endnotes", "comments"):
        parts[path] = tostring(_Part(package, path).root) if path in package else b""
    wanted = {"[Content_Types].xml", *package.related(main, "styles", "numbering")}
    with zipfile.ZipFile(copy := io.BytesIO(), "w") as output:
        for name in dict.fromkeys(package.zip.namelist()):
            # Of a picture, only the name is needed.
            is_needed = name in wanted or name.endswith(
                (".rels", "/styles.xml", "/numbering.xml", "notes.xml", "/comments.xml")
            )
            output.writestr(name, parts.get(name) or (package.read(name) if is_needed else b""))
    return copy


def _append_margins(package: Package, document: "_Part", links: Element) -> None:
    """Put each distinct header and footer at the end of the document, between two rules."""
    has_even = any(
        attribute(each, "val") not in ("0", "false")
        for path in package.related(document.path, "settings")
        for each in outermost(package.xml(path), "evenAndOddHeaders")
    )
    has_first = any(
        attribute(each, "val") not in ("0", "false") for each in outermost(document.root, "titlePg")
    )
    shown = {"first": has_first, "even": has_even}
    margins: dict[str, _Part] = {}
    for kind in ("headerReference", "footerReference"):
        for reference in outermost(document.root, kind):
            relation = document.relations.get(attribute(reference, "id"))
            if relation and shown.get(attribute(reference, "type"), True):
                part = _Part(package, relation.target)
                if words := _words_in(part.root):
                    margins.setdefault(words, part)
    (body,) = document.root.findall("{*}body")
    body.append(document.rule())
    for part in margins.values():
        # Its links and pictures get ids that the document does not use.
        for element in (*part.root.iter(), *(own := package.xml(relations_path(part.path)))):
            for key in [key for key in element.attrib if key == "Id" or "/relationships}" in key]:
                element.set(key, f"{part.path}#{element.get(key)}")
        links.extend(own)
        body.extend(part.root)
    body.append(document.rule())


def _words_in(*elements: Element) -> str:
    return "".join(text.text or "" for each in elements for text in outermost(each, "t")).strip()


def _drop_page_numbers(root: Element) -> None:
    """Empty the fields that number pages. What is saved in them is right for one page at most."""
    in_field = False
    for element in root.iter():
        match name_of(element):
            case "fldSimple" if _PAGE_FIELD.match(attribute(element, "instr")):
                element[:] = []
            case "instrText" if _PAGE_FIELD.match(element.text or ""):
                in_field = True
            case "fldChar" if attribute(element, "fldCharType") == "end":
                in_field = False
            case "t" if in_field:
                element.text = ""


class _Part:
    """A Part is the document, its notes, its comments or a header, with all its words in plain paragraphs."""

    def __init__(self, package: Package, path: str) -> None:
        self.path = path
        self.root = package.xml(path)
        self.relations = package.relations(path)
        self._package = package
        self._namespace = self.root.tag.removesuffix(name_of(self.root))
        if name_of(self.root) in ("hdr", "ftr"):
            _drop_page_numbers(self.root)
        self._simplify(self.root, [])

    def rule(self) -> Element:
        paragraph = Element(f"{self._namespace}p")
        properties = SubElement(paragraph, f"{self._namespace}pPr")
        SubElement(properties, f"{self._namespace}pStyle", {f"{self._namespace}val": "Pocketleaf-rule"})
        return paragraph

    def _paragraph(self, text: str) -> Element:
        paragraph = Element(f"{self._namespace}p")
        paragraph.append(self._run(text))
        return paragraph

    def _run(self, text: str) -> Element:
        run = Element(f"{self._namespace}r")
        SubElement(run, f"{self._namespace}t").text = text
        return run

    def _simplify(self, element: Element, boxes: list[Element]) -> None:
        """Rewrite an element's children. `boxes` gathers the blocks that are to follow the paragraph."""
        element[:] = [plain for child in shown_children(element) for plain in self._plain(child, boxes)]

    def _plain(self, element: Element, boxes: list[Element]) -> list[Element]:
        match name := name_of(element):
            case "t" | "rPr" | "pPr" | "del" | "moveFrom":
                return [element]
            case "p":
                own: list[Element] = []
                self._simplify(element, own)
                return [element, *own]
            case "oMath" | "oMathPara":
                return [self._run(from_office_math(element))]
            case "drawing" | "pict" | "object":
                return self._drawing(element, boxes)
            case "ruby":
                boxes.append(self._paragraph(_words_in(*outermost(element, "rt"))))
                return [run for base in outermost(element, "rubyBase") for run in base]
            case "altChunk":
                return list(map(self._paragraph, self._inserted_lines(element)))
            case "fldChar" if choices := list(outermost(element, "listEntry")):
                at = int(attribute(next(outermost(element, "result"), None), "val") or 0)
                return [element, *(self._run(attribute(choice, "val")) for choice in choices[at : at + 1])]
            case "comment":
                # Mammoth marks it by its initials and a number, which alone would look like a footnote's.
                element.set(f"{self._namespace}initials", attribute(element, "initials") or "c")
                if author := attribute(element, "author"):
                    element.insert(0, self._paragraph(f"{author}:"))
        if name in _RENAMED:
            element.tag = self._namespace + _RENAMED[name]
        self._simplify(element, boxes)
        return [element]

    def _drawing(self, drawing: Element, boxes: list[Element]) -> list[Element]:
        """Return a drawing's pictures, and put its words into `boxes`."""
        if drawing.find("*/{*}graphic/{*}graphicData/{*}pic") is not None:
            return [drawing]
        pictures = []
        for each in outermost(
            drawing, "txbxContent", "p", "textpath", "chart", "relIds", "blip", "imagedata"
        ):
            match name_of(each):
                case "txbxContent":
                    self._simplify(each, boxes)
                    boxes += each
                case "p":
                    boxes.append(self._paragraph(drawings.paragraph_text(each)))
                case "textpath":
                    boxes.append(self._paragraph(each.get("string", "")))
                case "chart" | "relIds":
                    boxes += map(self._paragraph, drawings.graphic_lines(self._package, self.relations, each))
                case _:
                    key = attribute(each, "embed") or attribute(each, "id")
                    if (found := self.relations.get(key)) and not found.target.lower().endswith(
                        (".emf", ".wmf")
                    ):
                        pictures.append(Element(_OLD_PICTURE, {f"{_RELATIONS}id": key}))
        return pictures or ([self._run(sections.NOT_SHOWN)] if name_of(drawing) == "object" else [])

    def _inserted_lines(self, element: Element) -> Iterator[str]:
        """Yield the words of another file that Word would merge into this one when it opens it."""
        path = self.relations[attribute(element, "id")].target
        data, ending = self._package.read(path), path.lower().rpartition(".")[2]
        if ending in ("docx", "docm"):
            with zipfile.ZipFile(io.BytesIO(data)) as inner, inner.open("word/document.xml") as xml:
                yield from drawings.lines_of(fromstring(xml.read(MAX_XML_BYTES)))
        elif ending in ("mht", "mhtml"):
            body: Any = message_from_bytes(data, policy=policy.default).get_body(("html",))
            yield from html_to_text(decode(body.get_payload(decode=True)) or "").splitlines()
        elif ending in ("htm", "html", "xhtml", "txt"):
            text = decode(data) or ""
            yield from (text if ending == "txt" else html_to_text(text)).splitlines()
        else:
            yield sections.NOT_SHOWN
