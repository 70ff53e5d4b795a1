"""A PDF is shown as pictures of its pages or as its text."""

import math
import time
from collections.abc import Iterator
from contextlib import closing, suppress
from functools import lru_cache
from itertools import takewhile
from typing import Any

from pocketleaf.content.decoding import ENCRYPTED, Decoder
from pocketleaf.content.file import File
from pocketleaf.content.metadata import papers
from pocketleaf.content.page_words import Box, PageWords
from pocketleaf.errors import Unreadable
from pocketleaf.filetypes import pdf_text, scans
from pocketleaf.filetypes.filetype import FileType, Label, Scans
from pocketleaf.filetypes.image import MAX_SIDE, encode
from pocketleaf.filetypes.pages import Layout, PageReader
from pocketleaf.rendering.pictures import PictureOptions

MAX_TEXT_SECONDS = 12
MAX_TEXT_LENGTH = 16 << 20
MAX_OUTLINE = 150
# OCR reads a page on which pictures cover this share.
MIN_SCANNED_SHARE = 0.1
# With more letters over them, they are a background, or the scanner has read them already.
MAX_LETTERS_OVER_SCAN = 200

_decoder = Decoder("a PDF")


@_decoder
def _read_layout(file: File, first: int, count: int) -> Layout:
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
    pages: list[str] = []
    length = 0
    for index in _while_in_time(range(first - 1, len(document))[:count]):
        if length > MAX_TEXT_LENGTH:
            break
        try:
            pages.append(pdf_text.page_text(document, index))
        except pypdfium2.PdfiumError:
            pages.append("")
        length += len(pages[-1])
    return len(document), pages


def _while_in_time(indexes: range) -> Iterator[int]:
    deadline = time.process_time() + MAX_TEXT_SECONDS
    return takewhile(lambda _: time.process_time() < deadline, indexes)


def _read_words(file: File, number: int) -> PageWords:
    letters = _read_letters(file, number)
    return PageWords(tuple(letter for letter, _ in letters), tuple(box for _, box in letters))


@_decoder
def _read_letters(file: File, number: int) -> list[tuple[str, Box]]:
    return pdf_text.page_letters(_open(file), number - 1)


@_decoder
def draw(file: File, options: PictureOptions) -> bytes:
    document = _open(file)
    if not 1 <= options.page <= len(document):
        raise Unreadable(f"It has no page {options.page}.")
    with closing(document[options.page - 1]) as sheet:
        scale = min(options.width / sheet.get_width(), MAX_SIDE / sheet.get_height())
        image = sheet.render(scale=scale).to_pil().convert("RGB")
    if options.square:  # A page is known by its top.
        image = image.crop((0, 0, image.width, min(image.size)))
    return encode(image, options, crisp=True)


@_decoder
def _list_scanned_pages(file: File) -> list[int]:
    import pypdfium2

    document, found = _open(file), []
    for index in _while_in_time(range(len(document))):
        with suppress(pypdfium2.PdfiumError), closing(document[index]) as page:
            found += [index + 1] if _is_scanned(page) else []
    return found


def _is_scanned(page: Any) -> bool:
    from pypdfium2 import raw

    text, objects = page.get_textpage(), list(page.get_objects())
    if not text.get_text_range().strip():
        return bool(objects)  # Letters may be drawn as outlines too.
    area = letters = 0
    for picture in (each for each in objects if each.type == raw.FPDF_PAGEOBJ_IMAGE):
        left, bottom, right, top = bounds = _bounds_on_page(picture)
        if (over := len(text.get_text_bounded(*bounds))) <= MAX_LETTERS_OVER_SCAN:
            area, letters = area + (right - left) * (top - bottom), letters + over
    return bool(
        area >= MIN_SCANNED_SHARE * page.get_width() * page.get_height() and letters <= MAX_LETTERS_OVER_SCAN
    )


def _bounds_on_page(inner: Any) -> Any:
    bounds = inner.get_bounds()
    while inner := inner.container:
        bounds = inner.get_matrix().on_rect(*bounds)
    return bounds


@_decoder
def _prepare(file: File, number: int) -> list[scans.Prepared]:
    """Draw a page for OCR, without the letters that are known already."""
    from pypdfium2 import raw

    # Not the document that is kept open, as this changes it.
    with closing(_open.__wrapped__(file)) as document, closing(document[number - 1]) as sheet:
        for text in sheet.get_objects([raw.FPDF_PAGEOBJ_TEXT]):
            raw.FPDFPageObj_SetIsActive(text, False)
        scale = math.sqrt(scans.MAX_PIXELS / (sheet.get_width() * sheet.get_height()))
        return scans.prepare(
            sheet.render(scale=scale, grayscale=True, draw_annots=False, may_draw_forms=False).to_pil()
        )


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


_reader = PageReader(_read_layout, read_texts, _read_words)
TYPES = (
    FileType(
        ".pdf",
        Label("PDF", "PDFs", "note"),
        _reader.show,
        _reader.search_text,
        version=2,
        read_metadata=papers.read_pdf,
        draw=draw,
        scans=Scans(_list_scanned_pages, _prepare),
        signature=b"%PDF-",
        never_text=True,
    ),
)
