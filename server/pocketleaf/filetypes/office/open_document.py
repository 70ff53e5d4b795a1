"""Reads an OpenDocument text, presentation or drawing, with all that stands in its margins."""

from collections.abc import Iterable, Iterator
from html import escape
from xml.etree.ElementTree import Element

from pocketleaf.content.decoding import Decoder
from pocketleaf.content.file import File
from pocketleaf.filetypes.office import sections
from pocketleaf.filetypes.office.equations import from_mathml
from pocketleaf.filetypes.office.package import Package, attribute, name_of, outermost
from pocketleaf.rendering.sanitise import html_to_text

_TAGS = {
    "list": "ul",
    "list-item": "li",
    "notes": "blockquote",
    "table": "table",
    "table-row": "tr",
    "table-cell": "td",
}
_SPACES = {"s": " ", "tab": " ", "line-break": "<br>"}
_HIDDEN = ("tracked-changes", "page-number", "page-count", "binary-data", "desc", "forms")
_SVG_TITLE = "{urn:oasis:names:tc:opendocument:xmlns:svg-compatible:1.0}title"
_MARGINS = [f"{edge}{which}" for edge in ("header", "footer") for which in ("", "-first", "-left")]


@Decoder("an OpenDocument file")
def read_html(file: File) -> str:
    package = Package(file)
    body = package.xml("content.xml").findall("{*}body/*")[0]
    masters = package.xml("styles.xml").findall("{*}master-styles/{*}master-page")
    writer = _Writer(package, body)
    if pages := body.findall("{*}page"):
        used = {attribute(page, "master-page-name") for page in pages}
        # A shape with a class is a placeholder, whose words are only a prompt.
        shapes = (shape for master in masters if attribute(master, "name") in used for shape in master)
        shared = [
            writer.html(each) for each in shapes if not attribute(each, "class") and name_of(each) != "notes"
        ]
        shared += [sections.paragraphs([each.text or ""]) for each in body if name_of(each).endswith("-decl")]
        html, title = sections.slides(map(writer.slide, pages)), sections.ON_SEVERAL_SLIDES
    else:
        html, title = writer.html(body), sections.MARGINS
        margins = (each for master in masters for each in outermost(master, *_MARGINS))
        shared = [writer.html(each) for each in margins if attribute(each, "display") != "false"]
    notes = f"<hr>{''.join(writer.notes)}" if writer.notes else ""
    return html + notes + sections.appendix(title, filter(html_to_text, shared))


class _Writer:
    def __init__(self, package: Package, body: Element) -> None:
        self.notes: list[str] = []
        self._package = package
        self._controls = {attribute(each, "id"): each for form in outermost(body, "form") for each in form}
        # Text boxes and comments wait for the end of the paragraph that holds them.
        self._waiting: list[list[str]] = []

    def slide(self, page: Element) -> tuple[str, str]:
        title = ""
        if (shape := next((each for each in page if attribute(each, "class") == "title"), None)) is not None:
            title = " ".join(html_to_text(self.html(shape)).split())
            page.remove(shape)
        return title, self.html(page)

    def html(self, element: Element) -> str:
        name = name_of(element)
        if name in _HIDDEN or name.endswith("-source") or element.tag == _SVG_TITLE:
            return ""
        match name:
            case "p" | "h":
                return self._paragraph(element)
            case "note":
                label = escape(element.findtext("{*}note-citation", ""))
                words = self._blocks(element.findall("{*}note-body"))
                self.notes.append(words.replace("<p>", f"<p>[{label}] ", 1))
                return f"<sup>[{label}]</sup>"
            case "ruby-text":
                return self._apart(sections.paragraphs([text_of(element)]))
            case "annotation":
                words = self._blocks(outermost(element, "p", "list"))
                return self._apart(sections.comment(element.findtext("{*}creator", ""), words))
            case "frame" if (embedded := element.find("{*}object")) is not None:
                return self._embedded(embedded) + "".join(map(self.html, element.findall("{*}text-box")))
            case "frame" if element.find("{*}object-ole") is not None:
                return self._apart(sections.paragraphs([sections.NOT_SHOWN]))
            case "frame" if element.find("{*}table") is not None:
                return "".join(map(self.html, element.findall("{*}table")))  # Without its picture.
            case "image":
                return sections.picture(attribute(element, "href")) + self._inner(element)
            case "a":
                return f'<a href="{escape(attribute(element, "href"))}">{self._inner(element)}</a>'
            case "control":
                control = self._controls.get(attribute(element, "control"))
                return escape(f" {attribute(control, 'current-value') or attribute(control, 'label')} ")
        if name in _SPACES:
            return _SPACES[name]
        if name in _TAGS:
            return self._apart(f"<{_TAGS[name]}>{self._blocks(element)}</{_TAGS[name]}>")
        return self._inner(element)

    def _blocks(self, elements: Iterable[Element]) -> str:
        """Return the HTML of elements that make a text of their own, also within a paragraph."""
        outer, self._waiting = self._waiting, []
        html = "".join(map(self.html, elements))
        self._waiting = outer
        return html

    def _inner(self, element: Element) -> str:
        return escape(element.text or "") + "".join(
            self.html(child) + escape(child.tail or "") for child in element
        )

    def _paragraph(self, element: Element) -> str:
        level = attribute(element, "outline-level") or "1"
        tag = "p" if name_of(element) == "p" else f"h{level if level in ('1', '2', '3', '4', '5') else 6}"
        self._waiting.append([])
        inner = self._inner(element)
        return self._apart(f"<{tag}>{inner}</{tag}>{''.join(self._waiting.pop())}")

    def _apart(self, block: str) -> str:
        """Return a block, or hold it back if it would part the words of a paragraph."""
        if not self._waiting:
            return block
        self._waiting[-1].append(block)
        return ""

    def _embedded(self, element: Element) -> str:
        """Return a formula, a chart or another document that lies in a folder of the file."""
        root = _embedded_root(self._package, element)
        if name_of(root) == "math":
            formula = escape(from_mathml(root).strip())
            return formula if self._waiting else f"<p>{formula}</p>"
        return self._apart(
            sections.paragraphs(embedded_lines(self._package, element))
            or sections.paragraphs([sections.NOT_SHOWN])
        )


def _embedded_root(package: Package, element: Element) -> Element:
    return package.xml(f"{attribute(element, 'href').removeprefix('./').rstrip('/')}/content.xml")


def embedded_lines(package: Package, element: Element) -> Iterator[str]:
    for each in outermost(_embedded_root(package, element), "table-row", "p", "h"):
        texts = map(text_of, outermost(each, "p")) if name_of(each) == "table-row" else [text_of(each)]
        yield ", ".join(filter(None, texts))


def text_of(paragraph: Element) -> str:
    inner = "".join(text_of(child) + (child.tail or "") for child in paragraph)
    return {"s": " ", "tab": " ", "line-break": "\n"}.get(name_of(paragraph)) or (
        paragraph.text or ""
    ) + inner
