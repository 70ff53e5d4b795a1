"""A PDF is shown as pictures of its pages or as its text, a few pages at a time."""

import sys
import time
from collections.abc import Iterator
from functools import lru_cache, partial
from typing import Any
from urllib.parse import parse_qsl

from pocketleaf.content.decoding import ENCRYPTED, Decoder
from pocketleaf.content.file import File
from pocketleaf.content.metadata import papers
from pocketleaf.content.text import one_line
from pocketleaf.errors import Unreadable
from pocketleaf.filetypes.filetype import FileType, Label, SearchText, TextPart
from pocketleaf.filetypes.image import MAX_SIDE, encode
from pocketleaf.rendering import seeking
from pocketleaf.rendering.matches import Marker
from pocketleaf.rendering.pictures import WIDTHS, PictureOptions, picture_url, srcset
from pocketleaf.rendering.view import Choice, Heading, View, ViewRequest

PAGES_AT_ONCE = 6
# A hit further in comes with its page's number.
PAGES_SEARCHED = 40
MAX_MARKS = 40
MAX_BOXES = 200
# The entry for the whole file holds this much, so that words on two pages find a short PDF.
OPENING_LENGTH = 30_000
MAX_TEXT_SECONDS = 12
MAX_TEXT_LENGTH = 16 << 20
MAX_OUTLINE = 150

_MARK_COLOUR = (253, 226, 110)

# Left, top, right and bottom.
Box = tuple[int, int, int, int]

_decoder = Decoder("a PDF")


def show(request: ViewRequest) -> View:
    before, wanted = request.number("before"), request.number("page")
    if not (before or wanted):
        wanted = seeking.find_match(request, partial(_pages_from, request))
        # Stepping back ends on the last match that is shown.
        before = wanted + 1 if wanted and "match_before" in request.options else None
    wanted = max(before - PAGES_AT_ONCE, 1) if before else wanted or 1
    count, sizes, headings = _read_layout(request.file, wanted, PAGES_AT_ONCE)
    numbers = [number for number in sizes if not before or number < max(before, 2)]
    if not numbers:
        raise Unreadable("It has no pages.")
    first, last = numbers[0], numbers[-1]
    as_text = request.options.get("view") == "text"
    texts = read_texts(request.file, first, len(numbers))[1] if as_text or request.find else []
    marker = Marker(request.find)
    pages = [
        {"number": number, "text": marker.text(_paragraphs(text))}
        if as_text
        else {"number": number, "size": sizes[number], **_picture(request, number, text)}
        for number, text in zip(numbers, texts + [""] * len(numbers), strict=False)
    ]

    def url(**place: object) -> str:
        return request.url(**{"page": None, "before": None} | place)

    address, _, kept = url().partition("?")
    data = {
        "pages": pages,
        "count": count,
        "first_with_match": next((page["number"] for page in pages if page.get("boxes")), None),
        "matches": seeking.match_links(request, first, last + 1) if len(numbers) < count else None,
        "as_text": as_text,
        "earlier": url(before=first) if first > 1 else None,
        "later": url(page=last + 1) if last < count else None,
        # A form drops the options of its address.
        "address": address,
        "kept": dict(parse_qsl(kept)),
    }
    outline = [Heading(level, title, url(page=page)) for level, title, page in headings]
    choices = [
        Choice("Pages", url(page=first, view=None), not as_text),
        Choice("Text", url(page=first, view="text"), as_text),
    ]
    return View("previews/pdf.html", data, outline, choices=choices)


def _pages_from(request: ViewRequest, start: int) -> Iterator[tuple[int, str]]:
    start, count = max(start, 1), sys.maxsize
    while start <= count:
        count, texts = read_texts(request.file, start, PAGES_SEARCHED)
        yield from enumerate(texts, start)
        start = start + PAGES_SEARCHED if seeking.is_stepping(request) else count + 1


def _picture(request: ViewRequest, number: int, text: str) -> dict[str, Any]:
    """Return the addresses of a page's picture, and each match's box on it with the words from there on."""
    options: dict[str, Any] = {"page": number}
    spans = list(request.find(text)[:MAX_BOXES]) if request.find else []
    if spans:
        options["marks"] = ".".join(f"{start}-{end}" for start, end in spans[:MAX_MARKS])
    # Words that stand side by side are one match.
    for at in reversed(range(1, len(spans))):
        if not text[spans[at - 1][1] : spans[at][0]].strip(" "):
            spans[at - 1 : at + 1] = [(spans[at - 1][0], spans[at][1])]
    boxes = zip(_read_boxes(request.file, number, spans) if spans else (), spans, strict=True)
    return {
        "source": picture_url(request, WIDTHS[1], **options),
        "srcset": srcset(request, **options),
        "boxes": [(box, one_line(text[start : start + 80])) for box, (start, _) in boxes if box],
    }


def _paragraphs(text: str) -> str:
    """Join the lines that run to the margin, as the page broke those and not the writer."""
    lines = _without_hyphen_marks(text).splitlines()
    lengths = sorted(map(len, lines))
    full = max(40, 0.8 * lengths[len(lengths) * 4 // 5]) if lines else 0
    return "".join(line.rstrip() + (" " if len(line) >= full else "\n") for line in lines).strip()


def search_text(file: File) -> SearchText:
    count, texts = read_texts(file)
    pages = [_without_hyphen_marks(text).replace("\r\n", "\n") for text in texts]
    parts = [TextPart(f"page={n}", f"page {n}", text) for n, text in enumerate(pages, 1) if len(pages) > 1]
    notice = ""
    if len(pages) < count:
        notice = f"Search looks in the first {len(pages):,} of its {count:,} pages."
    elif not any(map(str.strip, pages)):
        notice = "Its pages are pictures, so search finds it only by its name."
    extent = "1 page" if count == 1 else f"{count:,} pages"
    opening = "\n\n".join(pages)[:OPENING_LENGTH]
    return SearchText(opening, parts, extent=extent, notice=notice, cut=len(pages) < count)


def _without_hyphen_marks(text: str) -> str:
    """Remove the marks that PDFium puts where a word was split at the end of a line."""
    return text.replace("\ufffe", "").replace("\x02", "")


@_decoder
def _read_layout(
    file: File, first: int, count: int
) -> tuple[int, dict[int, Any], list[tuple[int, str, int]]]:
    """Return the page count, the sizes of the pages asked for, and each heading's level, text and page."""
    document = _open(file)
    near = range(1, len(document) + 1)[min(first, len(document)) - 1 :][:count]
    outline = []
    for mark in document.get_toc(max_depth=2):
        if (place := mark.get_dest()) and (index := place.get_index()) is not None:
            outline.append((mark.level + 1, mark.get_title(), index + 1))
        if len(outline) == MAX_OUTLINE:
            break
    # Only these are measured, so that a long document opens as fast as a short one.
    sizes = {page: document.get_page_size(page - 1) for page in near}
    return len(document), sizes, outline


@_decoder
def read_texts(file: File, first: int = 1, count: int | None = None) -> tuple[int, list[str]]:
    """Return the number of all pages, and the texts of those asked for as far as the limits allow."""
    import pypdfium2

    document = _open(file)
    deadline = time.process_time() + MAX_TEXT_SECONDS
    pages: list[str] = []
    length = 0
    for index in range(first - 1, len(document))[:count]:
        if time.process_time() > deadline or length > MAX_TEXT_LENGTH:
            break
        try:
            page = document[index]
            pages.append(page.get_textpage().get_text_range())
            page.close()
        except pypdfium2.PdfiumError:
            pages.append("")
        length += len(pages[-1])
    return len(document), pages


@_decoder
def draw(file: File, options: PictureOptions) -> bytes:
    from PIL import Image, ImageChops

    document = _open(file)
    if not 1 <= options.page <= len(document):
        raise Unreadable(f"It has no page {options.page}.")
    sheet = document[options.page - 1]
    bitmap = sheet.render(scale=min(options.width / sheet.get_width(), MAX_SIDE / sheet.get_height()))
    image = bitmap.to_pil().convert("RGB")
    if options.marks:
        text, place = sheet.get_textpage(), bitmap.get_posconv(sheet)
        ink = Image.new("RGB", image.size, "white")
        for span in options.marks:
            for box in _boxes_of(text, span, place):
                ink.paste(_MARK_COLOUR, box)
        image = ImageChops.multiply(image, ink)
    sheet.close()
    if options.square:  # A page is known by its top.
        image = image.crop((0, 0, image.width, min(image.size)))
    return encode(image, options, crisp=True)


@_decoder
def _read_boxes(file: File, number: int, spans: list[tuple[int, int]]) -> list[Box | None]:
    """Return where each span of a page's text starts, in thousandths of the page."""
    import pypdfium2

    sheet = _open(file)[number - 1]
    text, place = sheet.get_textpage(), pypdfium2.PdfPosConv(sheet, (0, 0, 1000, 1000, 0))
    boxes = [next(_boxes_of(text, span, place), None) for span in spans]
    sheet.close()
    return boxes


def _boxes_of(text: Any, span: tuple[int, int], place: Any) -> Iterator[Box]:
    start, end = span
    for index in range(text.count_rects(start, end - start) if end <= text.count_chars() else 0):
        left, bottom, right, top = text.get_rect(index)
        corners = place.to_bitmap(left - 1, top + 2), place.to_bitmap(right + 1, bottom - 2)
        xs, ys = map(sorted, zip(*corners, strict=True))
        yield xs[0], ys[0], xs[1], ys[1]


@lru_cache(maxsize=1)
def _open(file: File) -> Any:
    import pypdfium2
    from pypdfium2 import raw

    try:
        document = pypdfium2.PdfDocument(file.open())
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise Unreadable(ENCRYPTED) from error
        raise
    document.init_forms()  # Or what was typed into a form is not drawn.
    return document


_LABEL = Label("PDF", "PDFs", "note")
TYPES = (
    FileType(
        ".pdf",
        _LABEL,
        show,
        search_text,
        read_metadata=papers.read_pdf,
        draw=draw,
        signature=b"%PDF-",
        never_text=True,
    ),
)
