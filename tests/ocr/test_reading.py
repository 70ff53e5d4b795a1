import io

import numpy as np
import pytest
from fpdf import FPDF
from PIL import Image, ImageChops, ImageFilter

from pocketleaf.filetypes.registry import type_by_name
from pocketleaf.ocr.words import recognise
from tests.support.documents import encoded, printed
from tests.support.files import opened

LINES = (
    "The boiler was serviced in March",
    "and the warranty runs for two years",
    "Keep this paper with the manual",
)


def words_in(file, page=1):
    return recognise(type_by_name(file.location).scans.prepare(file, page), "eng")


def photographed():
    paper = printed(*LINES, size=(1000, 800)).rotate(-8, Image.Resampling.BICUBIC, fillcolor="white")
    shadow = Image.linear_gradient("L").rotate(90).resize(paper.size).point(lambda value: 70 + value * 0.6)
    return ImageChops.multiply(paper, shadow.convert("RGB"))


def on_its_side():
    exif = Image.Exif()
    exif[0x0112] = 6
    return encoded(printed(*LINES).rotate(90, expand=True), "JPEG", exif=exif)


@pytest.mark.parametrize(
    ("name", "make", "corner"),
    [
        ("dark.png", lambda: encoded(printed(*LINES, ink="#ddd", paper="#222")), (190, 410)),
        ("tilted.jpg", lambda: encoded(photographed(), "JPEG"), (270, 165)),
        ("phone.jpg", on_its_side, (190, 410)),
    ],
)
def test_a_word_is_read_with_its_place(root, name, make, corner):
    words = words_in(opened(root, name, make()))
    start = words.text.index("warranty")
    ((left, top, _, _),) = words.boxes_of((start, start + 8))

    assert words.text.splitlines() == list(LINES)
    assert (left, top) == pytest.approx(corner, abs=30)


def test_a_photo_without_text_gives_no_words(root):
    gravel = Image.fromarray(np.random.default_rng(1).integers(0, 255, (90, 120), np.uint8)).resize(
        (900, 700)
    )
    assert words_in(opened(root, "beach.jpg", encoded(gravel.filter(ImageFilter.SHARPEN), "JPEG"))).text == ""


def test_only_what_a_pdf_lacks_as_text_is_read(root):
    document, scan = FPDF(), io.BytesIO(encoded(printed("Receipt for a wheelbarrow")))
    document.set_font("helvetica", size=18)
    for text, picture in (
        ("Typed", None),
        ("", scan),
        ("Stamped by the office", scan),
        ("Word " * 90, scan),
        ("", None),
    ):
        document.add_page()
        if picture:
            document.image(picture, 0, 0, 210)
        document.multi_cell(0, 7, text) if "Word" in text else document.text(20, 200, text)
    file = opened(root, "a.pdf", bytes(document.output()))

    assert type_by_name(file.location).scans.list_pages(file) == [2, 3]
    assert words_in(file, 3).text == "Receipt for a wheelbarrow\n"
