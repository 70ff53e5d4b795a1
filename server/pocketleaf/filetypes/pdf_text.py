"""Reads all that a PDF's page draws as text. These functions run in a decoder."""

import ctypes
import math
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any

from pocketleaf.content.hyphens import BREAK
from pocketleaf.content.page_words import Box
from pocketleaf.filetypes.right_to_left import RIGHT_TO_LEFT, Letter, in_reading_order

# Left, bottom, right and top, in the page's own units.
Rectangle = tuple[float, float, float, float]


def page_text(document: Any, index: int) -> str:
    with _flattened(document, index) as (page, notes):
        characters = page.get_textpage()
        text = str(characters.get_text_range())
        if RIGHT_TO_LEFT.search(text):
            text = "".join(piece for piece, _ in _pieces(characters))
    return "\n".join([_tidy(text), *(note for note, _ in notes)])


def page_letters(document: Any, index: int) -> list[tuple[str, Box]]:
    """Return the page's text letter by letter, each with its box."""
    import pypdfium2

    with _flattened(document, index) as (page, notes):
        characters, place = page.get_textpage(), pypdfium2.PdfPosConv(page, (0, 0, 1000, 1000, 0))
        letters = [
            (_tidy(piece), characters.get_charbox(at, loose=True)) for piece, at in _pieces(characters)
        ]
        letters += [(piece, rectangle) for note, rectangle in notes for piece in ("\n", note)]
        return [(piece, _box_of(rectangle, place)) for piece, rectangle in letters]


def _box_of(rectangle: Rectangle, place: Any) -> Box:
    left, bottom, right, top = rectangle
    xs, ys = map(sorted, zip(place.to_bitmap(left - 1, top), place.to_bitmap(right + 1, bottom), strict=True))
    return max(xs[0], 0), max(ys[0], 0), max(xs[1], 0), max(ys[1], 0)


def _tidy(text: str) -> str:
    return text.replace("\r", "").replace("\x02", BREAK)


@contextmanager
def _flattened(document: Any, index: int) -> Iterator[tuple[Any, list[tuple[str, Rectangle]]]]:
    """Give a page whose form fields and stamps have become its content, and the notes stuck on it."""
    import pypdfium2
    from pypdfium2 import raw

    with closing(document[index]) as page:
        annotations = list(_annotations(page))
        drawn = (raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_FREETEXT)
        notes = [(words, rectangle) for kind, words, rectangle in annotations if words and kind not in drawn]
        if not annotations:
            yield page, notes
            return
        # Flattening changes the page for good, so it is done to a copy.
        with closing(pypdfium2.PdfDocument.new()) as copy:
            copy.import_pages(document, [index])
            with closing(copy[0]) as unflattened:
                raw.FPDFPage_Flatten(unflattened, raw.FLAT_NORMALDISPLAY)
            with closing(copy[0]) as flat:
                shown = "".join(flat.get_textpage().get_text_range().split())
                # A field or a text box may come without an appearance, which a viewer then makes up.
                unshown = [
                    (words, rectangle)
                    for kind, words, rectangle in annotations
                    if kind in drawn and "".join(words.split()) not in shown
                ]
                yield flat, notes + unshown


def _annotations(page: Any) -> Iterator[tuple[int, str, Rectangle]]:
    """Yield the kind, words and place of each annotation that can be seen, but for links."""
    from pypdfium2 import raw

    for number in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, number)
        kind, place = raw.FPDFAnnot_GetSubtype(annotation), raw.FS_RECTF()
        is_hidden = raw.FPDFAnnot_GetFlags(annotation) & (
            raw.FPDF_ANNOT_FLAG_HIDDEN | raw.FPDF_ANNOT_FLAG_NOVIEW
        )
        raw.FPDFAnnot_GetRect(annotation, place)
        if kind == raw.FPDF_ANNOT_WIDGET:
            words = _typed_into(page.formenv, annotation)
        else:
            words = _string(raw.FPDFAnnot_GetStringValue, annotation, b"Contents")
        raw.FPDFPage_CloseAnnot(annotation)
        if not is_hidden and kind not in (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP):
            yield kind, words.replace("\r", "\n").strip(), (place.left, place.bottom, place.right, place.top)


def _typed_into(form: Any, field: Any) -> str:
    from pypdfium2 import raw

    if not form or raw.FPDFAnnot_GetFormFieldType(form, field) != raw.FPDF_FORMFIELD_TEXTFIELD:
        return ""
    is_password = raw.FPDFAnnot_GetFormFieldFlags(form, field) & raw.FPDF_FORMFLAG_TEXT_PASSWORD
    return "" if is_password else _string(raw.FPDFAnnot_GetFormFieldValue, form, field)


def _string(getter: Any, *arguments: Any) -> str:
    from pypdfium2 import raw

    buffer = ctypes.create_string_buffer(getter(*arguments, None, 0))
    getter(*arguments, ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), len(buffer))
    return buffer.raw.decode("utf-16-le", "replace").rstrip("\0")


def _pieces(characters: Any) -> list[tuple[str, int]]:
    """Return the characters in reading order, each with PDFium's number for it."""
    from pypdfium2 import raw

    codes = (raw.FPDFText_GetUnicode(characters, at) for at in range(characters.count_chars()))
    pieces = [(chr(code), at) for at, code in enumerate(codes) if 0 < code <= 0x10FFFF]
    if not any(RIGHT_TO_LEFT.match(piece) for piece, _ in pieces):
        return pieces
    letters = [_letter(characters, piece, at) for piece, at in pieces if piece != "\r"]
    return [(letter.text, letter.number) for letter in in_reading_order(letters)]


def _letter(characters: Any, text: str, at: int) -> Letter:
    from pypdfium2 import raw

    x, y, matrix = ctypes.c_double(), ctypes.c_double(), raw.FS_MATRIX()
    raw.FPDFText_GetCharOrigin(characters, at, x, y)
    raw.FPDFText_GetMatrix(characters, at, matrix)
    scale = math.hypot(matrix.a, matrix.b) or 1
    # The line may run in any direction, as on a page that is turned.
    along, up = matrix.a / scale, matrix.b / scale
    left, bottom, right, top = characters.get_charbox(at, loose=True)
    start, end = sorted((left * along + bottom * up, right * along + top * up))
    size = raw.FPDFText_GetFontSize(characters, at) * scale
    return Letter(text, at, start, end, x.value * along + y.value * up, y.value * along - x.value * up, size)
