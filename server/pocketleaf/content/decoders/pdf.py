"""PDF: the pages' sizes, text and pictures."""

import time
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import pypdfium2
from pypdfium2 import raw

from pocketleaf.content.decoders import ENCRYPTED
from pocketleaf.content.file import File
from pocketleaf.errors import Unreadable

READS = "a PDF"
MAX_TEXT_SECONDS = 12
MAX_TEXT_LENGTH = 16 << 20
MAX_OUTLINE = 150

_MARK = (253, 226, 110)


def layout(file: File, first: int, count: int) -> dict[str, Any]:
    """Only the pages to be shown are measured, so that a long document opens as fast as a short one."""
    document = _open(file)
    near = range(1, len(document) + 1)[min(first, len(document)) - 1 :][:count]
    outline = []
    for mark in document.get_toc(max_depth=2):
        if (place := mark.get_dest()) and (index := place.get_index()) is not None:
            outline.append((mark.level + 1, mark.get_title(), index + 1))
        if len(outline) == MAX_OUTLINE:
            break
    sizes = {page: document.get_page_size(page - 1) for page in near}
    return {"count": len(document), "sizes": sizes, "outline": outline}


def texts(file: File, first: int = 1, count: int | None = None) -> dict[str, Any]:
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
    return {"count": len(document), "pages": pages}


def draw(file: File, width: int, square: bool, page: int = 1, marks: Sequence[tuple[int, int]] = ()) -> bytes:
    """`marks` are stretches of the page's text to draw a highlighter over."""
    from PIL import Image, ImageChops

    from pocketleaf.content.decoders.picture import MAX_SIDE, encode

    document = _open(file)
    if not 1 <= page <= len(document):
        raise Unreadable(f"It has no page {page}.")
    sheet = document[page - 1]
    bitmap = sheet.render(scale=min(width / sheet.get_width(), MAX_SIDE / sheet.get_height()))
    image = bitmap.to_pil().convert("RGB")
    if marks:
        text, place = sheet.get_textpage(), bitmap.get_posconv(sheet).to_bitmap
        ink = Image.new("RGB", image.size, "white")
        for start, end in marks:
            for index in range(text.count_rects(start, end - start) if end <= text.count_chars() else 0):
                left, bottom, right, top = text.get_rect(index)
                xs, ys = map(sorted, zip(place(left - 1, top + 2), place(right + 1, bottom - 2), strict=True))
                ink.paste(_MARK, (xs[0], ys[0], xs[1], ys[1]))
        image = ImageChops.multiply(image, ink)
    sheet.close()
    if square:  # A page is known by its top.
        image = image.crop((0, 0, image.width, min(image.size)))
    return encode(image, width, square, crisp=True)


@lru_cache(maxsize=1)
def _open(file: File) -> Any:
    try:
        document = pypdfium2.PdfDocument(file.open())
    except pypdfium2.PdfiumError as error:
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
            raise Unreadable(ENCRYPTED) from error
        raise
    document.init_forms()  # Or what was typed into a form is not drawn.
    return document
