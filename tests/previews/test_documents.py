import re

import pytest

from pocketleaf.previews.renditions import framed_page
from tests.support.documents import RED, docx, epub, mail, notebook, odt, pdf, picture, pptx
from tests.support.files import write
from tests.support.previews import first_picture, html_of, is_near, options_of, request_of, view_of

BOOK = epub('<p>First <a href="2.xhtml#end">onward</a></p>', '<p id="end">Second</p><img src="../map.png"/>')


@pytest.mark.parametrize(
    ("name", "make", "options"),
    [
        ("a.docx", docx, {}),
        ("a.pptx", lambda: pptx("Plan"), {}),
        ("a.epub", lambda: BOOK, {"chapter": 2}),
        ("a.ipynb", notebook, {}),
        ("a.eml", lambda: mail('<img src="cid:logo">'), {}),
    ],
)
def test_the_pictures_in_a_document_are_shown(root, name, make, options):
    assert is_near(first_picture(root, name, make(), **options).getpixel((2, 2)), RED)


@pytest.mark.parametrize(("name", "make"), [("a.docx", docx), ("a.odt", odt)])
def test_a_text_keeps_its_structure(root, name, make):
    html = html_of(root, name, make("Rent is due"), find="due")
    assert '<h1 id="h-lease">Lease</h1><p>Rent is <mark id="match">due</mark></p>' in html


def test_slides_come_in_order_with_their_notes(root):
    html = html_of(root, "a.pptx", pptx(*(f"Step {n}" for n in range(11))))
    assert re.findall(r"\d\. Step (\d+)</h2>", html) == [str(n) for n in range(11)]
    assert "Speak slowly" in html


def test_a_long_document_comes_in_parts_and_a_hit_opens_the_right_one(root):
    content = docx(*["words " * 2000] * 20, "The needle")
    assert view_of(root, "a.docx", content).pager.label == "Part 1 of 2"
    assert '<mark id="match">needle' in html_of(root, "a.docx", content, find="needle")


def test_a_book_has_contents_and_links_between_chapters(root):
    view = view_of(root, "a.epub", BOOK)
    assert [heading.text for heading in view.outline] == ["Chapter 1", "Chapter 2"]
    assert 'href="/files/notes/a.epub?chapter=2#h-end"' in view.data["html"]
    assert '<p id="h-end">Second' in html_of(root, "a.epub", BOOK, **options_of(view.pager.next))


def test_a_notebook_shows_its_outputs(root):
    html = html_of(root, "a.ipynb", notebook())
    assert '<h1 id="h-harvest">' in html
    assert '<pre class="output">100%\n42 kilos</pre>' in html
    assert '<span class="c-red">KeyError</span>' in html


def test_a_message_shows_its_headers_holds_back_trackers_and_opens_attachments(root):
    content = mail(
        '<p>Grüße</p><img src="https://example.org/seen.gif">', attachments={"bill.pdf": pdf("Due")}
    )
    html = html_of(root, "a.eml", content)

    assert "<h1>Boiler service für März</h1>" in html
    assert "7 March 2026, 09:30 +0100" in html
    assert "Grüße" in html
    assert "seen.gif" not in html
    links = {name: url for name, _, url in view_of(root, "a.eml", content).data["attachments"]}
    assert view_of(root, "a.eml", content, **options_of(links["bill.pdf"])).template == "previews/pdf.html"


@pytest.mark.parametrize(
    ("boundary", "names"),
    [("--=_Cut/7", ["seed list (2).txt"]), ('"--=_Cut/7"', ["seed list (2).txt"]), ("another", [])],
)
def test_a_message_with_unquoted_or_wrong_parameters_keeps_its_words(root, boundary, names):
    content = (
        f"Subject: Seeds\nContent-Type: multipart/mixed;\n boundary={boundary}; x=y\n\n"
        "----=_Cut/7\nContent-Type: text/plain; charset=us-ascii (plain)\n\nThe radishes came.\n"
        "----=_Cut/7\nContent-Disposition: attachment; filename=seed list (2).txt\n\nleek\n----=_Cut/7--\n"
    )
    data = view_of(root, "a.eml", content).data
    assert "The radishes came." in data["html"]
    assert [name for name, _, _ in data["attachments"]] == names


def test_a_web_page_keeps_its_styles_pictures_and_links(root):
    write(root, "site/look.css", '@import url("more/base.css");')
    write(root, "site/more/base.css", "@import 'base.css';p > b { color: red } /* </style><script> */")
    write(root, "site/a.png", picture())
    page = """<meta http-equiv="refresh" content="0;url=https://example.org">
        <link rel="stylesheet" href="look.css">
        <p style="margin: 0"><img src="a.png"><a href="other.html">Other</a><script>go()</script>"""
    html = framed_page(request_of(root, "site/index.html", page))

    assert "<style>p > b { color: red }" in html
    assert '<p style="margin: 0"><img src="/rendition/notes/site/a.png?width=1280">' in html
    assert '<a href="/files/notes/site/other.html" target="_top"' in html
    assert not re.search("<script|refresh", html)
    assert "allow-scripts" not in html_of(root, "site/index.html", page)
