"""An EPUB book is shown and searched a chapter at a time."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from urllib.parse import unquote
from xml.etree import ElementTree

from pocketleaf.content.decoding import Decoder
from pocketleaf.content.file import MAX_TEXT_BYTES, File
from pocketleaf.content.text import decode, one_line
from pocketleaf.errors import Unreadable
from pocketleaf.filetypes import archive
from pocketleaf.filetypes.filetype import DOCUMENT, FileType, SearchText, TextPart
from pocketleaf.model import Location, SourceName
from pocketleaf.rendering import seeking
from pocketleaf.rendering.sanitise import html_to_text
from pocketleaf.rendering.view import Heading, Pager, View, ViewRequest, member_address

_SELF_CLOSED = re.compile(r"<(?!br|hr|img)([a-z][\w:]*)(\s[^<>]*)?/>")
_SVG_IMAGE = re.compile(r"<svg\b[^<>]*>\s*<image\b[^<>]*?href=(\"[^\"]*\")[^<>]*>.*?</svg>", re.DOTALL)
_ADDRESS = re.compile(r"""\b(src|href)=(["'])(?![a-z]+:|#)([^"'#]+)""")
_ANCHOR = re.compile(r"""<a\b[^<>]*href=["']([^"']*)["'][^<>]*>(.*?)</a>""", re.DOTALL)

# A position in a book is its chapter times this, plus its part within that.
_PARTS = 10_000

_decoder = Decoder("an EPUB book")


def show(request: ViewRequest) -> View:
    from pocketleaf.rendering.prose import show_document, split_document

    *_, chapters = _read_contents(request.file)
    if not chapters:
        raise Unreadable("It has no chapters.")

    def parts_from(start: int) -> Iterator[tuple[int, str]]:
        for chapter, path in list(enumerate(chapters, 1))[max(start // _PARTS - 1, 0) :]:
            parts = split_document(_chapter_html(request.file, path))
            yield from enumerate(map(html_to_text, parts), chapter * _PARTS + 1)

    if "chapter" not in request.options and (found := seeking.find_match(request, parts_from)):
        request = replace(
            request, options={**request.options, "chapter": str(found // _PARTS), "part": str(found % _PARTS)}
        )
    number = min(request.number("chapter") or 1, len(chapters))
    view = show_document(request, _chapter_html(request.file, list(chapters)[number - 1]))

    def url(chapter: int) -> str | None:
        return request.url(chapter=chapter, part=None) if 1 <= chapter <= len(chapters) else None

    within = view.pager or Pager("", None, None)
    pager = Pager(
        f"{number} of {len(chapters)}", within.previous or url(number - 1), within.next or url(number + 1)
    )
    titles = enumerate(chapters.values(), 1)
    outline = [Heading(1, title, url(chapter) or "") for chapter, title in titles if title]
    data = {**view.data, "place": list(chapters.values())[number - 1] or f"part {number}"}
    place = number * _PARTS + view.data["part"]
    return replace(
        view,
        matches=seeking.match_links(request, place, place + 1),
        template="previews/book.html",
        data=data,
        pager=pager,
        outline=outline or view.outline,
    )


def search_text(file: File) -> SearchText:
    title, author, chapters = _read_contents(file)
    texts = enumerate(zip(chapters.values(), _chapter_texts(file), strict=True), 1)
    parts = [TextPart(f"chapter={n}", name or f"part {n}", text) for n, (name, text) in texts]
    return SearchText(f"{title}\n{author}", parts, title=title)


@_decoder
@lru_cache(maxsize=1)
def _read_contents(file: File) -> tuple[str, str, dict[str, str]]:
    """Return the title, the author, and each chapter's title, which may be empty, by its path."""
    container = archive.read_xml(file, "META-INF/container.xml")
    package_path = container.findall(".//{*}rootfile")[0].attrib["full-path"]
    package = archive.read_xml(file, package_path)
    items = package.findall(".//{*}item")
    paths = {item.get("id"): _resolve(package_path, item.get("href", "")) for item in items}
    titles: dict[str, str] = {}
    for item in items:
        path = paths[item.get("id")]
        for address, title in _navigation(file, path, item):
            titles.setdefault(_resolve(path, address), one_line(title, 80))
    spine = [
        paths[item.get("idref")] for item in package.findall(".//{*}itemref") if item.get("idref") in paths
    ]
    locks = unquote(_text(file, "META-INF/encryption.xml"))
    if any(f'"{path}"' in locks for path in spine):
        raise Unreadable("It is locked by its seller's copy protection.")
    title, author = (one_line(package.findtext(f".//{{*}}{name}") or "") for name in ("title", "creator"))
    return title, author, {path: titles.get(path, "") for path in spine}


@_decoder
def _chapter_html(file: File, path: str) -> str:
    """Return a chapter as HTML, to which XHTML's `<title/>` would be a title that never ends."""
    numbers = {other: number for number, other in enumerate(_read_contents(file)[2], 1)}

    def relink(found: re.Match[str]) -> str:
        target = _resolve(path, found[3])
        address = f"?chapter={numbers[target]}" if target in numbers else member_address(target)
        return f"{found[1]}={found[2]}{address}"

    xhtml = _SVG_IMAGE.sub(r'<img src=\1 alt="">', _text(file, path)[:MAX_TEXT_BYTES])
    return _SELF_CLOSED.sub(r"<\1\2></\1>", _ADDRESS.sub(relink, xhtml))


@_decoder
def _chapter_texts(file: File) -> list[str]:
    return [html_to_text(_chapter_html(file, path)) for path in _read_contents(file)[2]]


def _navigation(file: File, path: str, item: ElementTree.Element) -> list[tuple[str, str]]:
    if "nav" in item.get("properties", "").split():
        return [(address, html_to_text(label)) for address, label in _ANCHOR.findall(_text(file, path))]
    if not path.endswith(".ncx"):
        return []
    return [
        (content.get("src", ""), point.findtext(".//{*}text") or "")
        for point in archive.read_xml(file, path).findall(".//{*}navPoint")
        for content in point.findall("{*}content")
    ]


def _resolve(base: str, address: str) -> str:
    location = Location(SourceName(""), base).resolve(unquote(address.partition("#")[0]))
    return location.path if location else ""


def _text(file: File, path: str) -> str:
    return decode(archive.read_member(file, path) or b"") or ""


TYPES = (FileType(".epub", DOCUMENT, show, search_text, read_member=archive.read_member),)
