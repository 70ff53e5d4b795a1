from pathlib import Path
from unicodedata import normalize

import pytest

from pocketleaf.content import hyphens
from tests.support.documents import pdf
from tests.support.formats import read
from tests.support.previews import html_of, view_of

SAVED = Path(__file__).with_name("saved")


def stream(words, more=""):
    drawn = f"BT /F 12 Tf 5 5 Td ({words}) Tj ET {more}"
    resources = "/Resources << /Font << /F 5 0 R >> /XObject << /X 6 0 R >> >>" if more else FONT
    return (
        f"<< /Subtype /Form /BBox [0 0 200 20] {resources} /Length {len(drawn)} >> stream\n{drawn}\nendstream"
    )


FONT = "/Resources << /Font << /F 5 0 R >> >>"


def form(rotation):
    """A page with a field that has an appearance, one that has none, a stamp, a note and a hidden field."""
    field = "/Subtype /Widget /FT /Tx /DA (/F 12 Tf) /F"
    objects = [
        "<< /Type /Catalog /Pages 2 0 R /AcroForm << /Fields [7 0 R 8 0 R 9 0 R] >> >>",
        "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 500 500] /Rotate {rotation} /Contents 4 0 R "
        "/Resources << /Font << /F 5 0 R >> /XObject << /X 6 0 R >> >> "
        "/Annots [7 0 R 8 0 R 9 0 R 10 0 R 11 0 R 14 0 R] >>",
        stream("Application", "1 0 0 1 0 40 cm /X Do"),
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
        stream("Letterhead"),
        f"<< {field} 4 /T (a) /V (Marigold) /Rect [300 450 500 470] /AP << /N 12 0 R >> >>",
        f"<< {field} 4 /T (b) /V (Larkspur) /Rect [0 300 200 320] >>",
        f"<< {field} 2 /T (c) /V (Concealed) /Rect [0 250 200 270] >>",
        "<< /Subtype /Stamp /Rect [0 200 200 220] /AP << /N 13 0 R >> >>",
        "<< /Subtype /Text /Rect [0 150 20 170] /Contents (Ask the notary) >>",
        stream("Marigold"),
        stream("Approved"),
        "<< /Subtype /FreeText /Rect [0 100 200 120] /DA (/F 12 Tf) /Contents (Typed beside) >>",
    ]
    body = "".join(f"{number} 0 obj {each} endobj\n" for number, each in enumerate(objects, 1))
    return f"%PDF-1.7\n{body}trailer << /Root 1 0 R >>\n%%EOF".encode()


@pytest.mark.parametrize(("rotation", "corner"), [(0, (610, 70)), (90, (905, 610))])
def test_fields_stamps_and_notes_are_found_once_and_marked_where_they_are(root, rotation, corner):
    text = read(root, "a.pdf", form(rotation)).entry.text
    shown = ("Application", "Letterhead", "Marigold", "Larkspur", "Approved", "the notary", "Typed beside")
    assert [text.count(words) for words in (*shown, "Concealed")] == [1] * len(shown) + [0]

    ((box, _),) = view_of(root, "a.pdf", None, find="Marigold").data["pages"][0]["boxes"]
    assert box[:2] == pytest.approx(corner, abs=15)


def test_a_word_broken_at_the_end_of_a_line_is_found_and_marked_in_both_spellings(root):
    text = read(
        root, "a.pdf", pdf("The rhodo-\ndendron by the long-\nlost and well-\ntrodden path")
    ).entry.text
    assert {"rhododendron", "long-lost", "well-trodden"} <= set(text.split())
    assert "The rhododendron by" in html_of(root, "a.pdf", None, view="text")
    assert "marks=" in html_of(root, "a.pdf", None, find="long-lost")


@pytest.mark.parametrize(
    ("printed", "expected"),
    [
        ("Ver|siche|rung", "Versicherung"),
        ("a long|term plan, long-term", "a long-term plan, long-term"),
        ("Baden|Baden, COVID|19, e|mail", "Baden-Baden, COVID-19, e-mail"),
        ("Ein| und|", "Ein- und-"),
        ("Ein|und Ausgang", "Ein- und Ausgang"),
        ("VER|TRAG", "VERTRAG"),
    ],
)
def test_a_broken_word_is_shown_in_its_likelier_spelling(printed, expected):
    assert hyphens.rejoin(printed.replace("|", hyphens.BREAK)) == expected


@pytest.mark.parametrize("program", ["chromium", "libreoffice"])
def test_arabic_and_hebrew_are_in_reading_order(root, program):
    source = normalize("NFC", (SAVED / "arabic.html").read_text()).splitlines()
    text = read(root, "a.pdf", (SAVED / f"arabic-{program}.pdf").read_bytes()).entry.text
    assert [line.strip() for line in normalize("NFC", text).splitlines()] == [
        line[3:-4] for line in source if line.startswith("<p>")
    ]

    ((box, _),) = view_of(root, "a.pdf", None, find="الكهرباء").data["pages"][0]["boxes"]
    assert 55 < box[2] - box[0] < 100
