import io
import zipfile
from pathlib import Path

import pytest

from tests.support.documents import docx, zipped
from tests.support.formats import read
from tests.support.previews import html_of

SAVED = Path(__file__).with_name("saved")
SHARED_WORDS = (
    "V=(a+b^2)/3",
    "Inside the ellipse",
    "Rainfall by bed",
    "Millimetres",
    "Which variety",
    "Allotment society",
)
LETTER = (
    "needs V=(a+b^2)/3 of",
    "After the last frost",
    "From the barrel",
    "climb hazel poles.",
    "One whole sentence.",
    "Boxed advice",
    "Registered charity",
)
TALK = ("1. Spring plan", "Northside", "Speak slowly")
NAMESPACES = " ".join(
    f'xmlns:{prefix}="http://schemas.openxmlformats.org/{path}"'
    for prefix, path in {"a": "drawingml/2006/main", "dgm": "drawingml/2006/diagram"}.items()
)


@pytest.mark.parametrize(
    ("name", "words"),
    [("letter.docx", LETTER), ("letter.odt", LETTER), ("talk.pptx", TALK), ("talk.odp", TALK)],
)
def test_all_that_a_reader_sees_is_shown_and_found_once(root, name, words):
    text, html = read(root, name, (SAVED / name).read_bytes()).entry.text, html_of(root, name, None)
    expected = dict.fromkeys((*SHARED_WORDS, *words), 1) | {"struck": 0}

    assert {each: text.count(each) for each in expected} == expected
    assert {each: html.count(each) for each in expected} == expected
    assert ('href="https://example.org/plots"' in html) == name.startswith("letter")


def with_body(xml, **parts):
    """A Word document with more XML at the start of its body. Each further part's id is its name."""
    with zipfile.ZipFile(io.BytesIO(docx())) as original:
        members = {name: original.read(name) for name in original.namelist()}
    links = "".join(
        f'<Relationship Id="{key}" Type="x" Target="{name}"/>' for key, (name, _) in parts.items()
    )
    members["word/document.xml"] = members["word/document.xml"].replace(
        b"<w:body>", f"<w:body>{xml}".encode()
    )
    rels = "word/_rels/document.xml.rels"
    members[rels] = members[rels].replace(b"</Relationships>", f"{links}</Relationships>".encode())
    return zipped(members | {f"word/{name}": content for name, content in parts.values()})


def run(text, prefix="w"):
    return f"<{prefix}:r><{prefix}:t>{text}</{prefix}:t></{prefix}:r>"


def math(**parts):
    return "".join(
        f"<m:{name}>{inner if '<' in inner else run(inner, 'm')}</m:{name}>" for name, inner in parts.items()
    )


@pytest.mark.parametrize(
    ("xml", "expected"),
    [
        (f'<w:fldSimple w:instr="AUTHOR">{run("A field")}</w:fldSimple>', "A field"),
        (f'<w:dir w:val="rtl">{run("שלום")}</w:dir>', "שלום"),
        (
            f"<w:r><w:ruby><w:rt>{run('とう')}</w:rt><w:rubyBase>{run('東')}</w:rubyBase></w:ruby></w:r>{run('京')}",
            "東京",
        ),
        ('<w:r><w:pict><v:shape><v:textpath string="DRAFT"/></v:shape></w:pict></w:r>', "DRAFT"),
        (
            f"<w:r><w:pict><v:oval><v:textbox><w:txbxContent><w:p>{run('Round')}</w:p></w:txbxContent></v:textbox></v:oval></w:pict></w:r>",
            "Round",
        ),
        (f'<w:r><w:drawing {NAMESPACES}><dgm:relIds r:dm="art"/></w:drawing></w:r>', "First step"),
        ('</w:p><w:altChunk r:id="chunk"/><w:p>', "Merged in"),
        ("<w:r><w:object/></w:r>", "[An embedded object, which can’t be shown here]"),
        (math(oMath=math(f=math(num=math(rad=math(deg="", e="b-4")), den="2a"))), "(√(b-4))/(2a)"),
        (math(oMath=math(nary=math(sub="0", sup="n+1", e=math(d=math(e="x"))))), "∫_0^(n+1) (x)"),
    ],
)
def test_what_word_draws_is_not_dropped(root, xml, expected):
    paragraph = f"<a:p>{run('First step', 'a')}</a:p>"
    art = f"<dgm:dataModel {NAMESPACES}><dgm:pt><dgm:t>{paragraph}</dgm:t></dgm:pt></dgm:dataModel>"
    content = with_body(f"<w:p>{xml}</w:p>", art=("data1.xml", art), chunk=("chunk.htm", "<p>Merged in</p>"))
    assert read(root, "a.docx", content).entry.text.splitlines()[0] == expected


def test_a_reading_above_a_word_follows_its_paragraph(root):
    ruby = f"<w:ruby><w:rt>{run('とう')}</w:rt><w:rubyBase>{run('東')}</w:rubyBase></w:ruby>"
    content = with_body(f"<w:p><w:r>{ruby}</w:r>{run('京')}</w:p>")
    assert read(root, "a.dotm", content).entry.text.split()[:2] == ["東京", "とう"]


def test_a_footer_is_shown_without_the_number_of_a_page(root):
    begin, separate, end = (
        f'<w:r><w:fldChar w:fldCharType="{each}"/></w:r>' for each in ("begin", "separate", "end")
    )
    page = f"{begin}<w:r><w:instrText> PAGE </w:instrText></w:r>{separate}{run('7')}{end}"
    pages = f'<w:fldSimple w:instr="NUMPAGES">{run("9")}</w:fldSimple>'
    namespace = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    footer = f"<w:ftr {namespace}><w:p>{page}{pages}{run('Plot 12')}</w:p></w:ftr>"
    section = '<w:p><w:pPr><w:sectPr><w:footerReference r:id="foot"/></w:sectPr></w:pPr></w:p>'
    content = with_body(section, foot=("footer9.xml", footer))
    assert read(root, "a.docx", content).entry.text.splitlines()[-1] == "Plot 12"
