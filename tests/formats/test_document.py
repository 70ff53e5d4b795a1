from datetime import UTC, datetime

import pytest

from pocketleaf.formats import format_of
from tests.support import documents
from tests.support.files import opened

WORDS = "A quince tree"


def read(root, name, content):
    file = opened(root, name, content)
    return list(format_of(file).read(file))


@pytest.mark.parametrize(
    ("name", "make", "key"),
    [
        ("a.pdf", lambda: documents.pdf("One", WORDS), "page=2"),
        ("one.pdf", lambda: documents.pdf(WORDS), ""),
        ("a.docx", lambda: documents.docx(WORDS), ""),
        ("a.odt", lambda: documents.odt(WORDS), ""),
        ("a.pptx", lambda: documents.pptx(WORDS), ""),
        ("a.xlsx", lambda: documents.xlsx(A=[["x"]], B=[["Plant"], [WORDS]]), "sheet=B"),
        ("a.ods", lambda: documents.ods([[WORDS]]), "sheet=Sheet"),
        ("a.db", lambda: documents.database(f"CREATE TABLE t AS SELECT '{WORDS}' AS a"), "sheet=t"),
        ("a.epub", lambda: documents.epub("<p>One</p>", "<p>A <b>quince</b> tree</p>"), "chapter=2"),
        ("a.ipynb", lambda: documents.notebook(outputs=[{"text/html": "<b>A quince</b> tree"}]), ""),
        ("a.eml", lambda: documents.mail("<p>A quince&#32;tree</p>"), ""),
        ("a.html", lambda: "<style>p {}</style><p>A <i>quince</i> tree</p>", ""),
        ("a.svg", lambda: f"<svg><g><text>{WORDS}</text></g><text>Pear</text></svg>", ""),
        ("cut.ipynb", lambda: documents.notebook(WORDS)[:-20], ""),
        ("a.zip", lambda: documents.zipped({f"{WORDS}.txt": ""}), ""),
        ("a.mp3", lambda: documents.sound(title=WORDS), ""),
    ],
)
def test_the_words_inside_are_searchable(root, name, make, key):
    entries = read(root, name, make())
    assert [entry.key for entry in entries if WORDS in entry.text][-1] == key
    assert [entry.part for entry in entries] == [False] + [True] * (len(entries) - 1)


def test_a_pdf_says_its_length_and_its_pages_their_place(root):
    facts = [entry.facts.by_name for entry in read(root, "a.pdf", documents.pdf("One", "Two"))]
    assert facts == [{"extent": "2 pages"}, {"place": "page 1"}, {"place": "page 2"}]


def test_a_scan_says_why_its_words_are_not_found(root):
    assert "Its pages are pictures" in read(root, "a.pdf", documents.pdf(""))[-1].text


def test_a_message_has_its_subject_and_date(root):
    (entry,) = read(root, "a.eml", documents.mail("<p>Hello</p>"))
    assert (entry.title, entry.time) == ("Boiler service für März", datetime(2026, 3, 7, 8, 30, tzinfo=UTC))


def test_a_key_in_a_database_stays_out_of_the_index(root):
    key = "ghp_" + "a1B2c3D4e5F6" * 3
    entries = read(root, "app.db", documents.database(f"CREATE TABLE t AS SELECT 'login {key}' AS a"))
    assert "login" in entries[-1].text
    assert not any(key in entry.text + entry.snippet for entry in entries)
