import gzip

import pytest

from pocketleaf.errors import NotFound
from tests.support.documents import RED, docx, picture, tarred, zipped
from tests.support.previews import first_picture, html_of, is_near, options_of, view_of

MEMBERS = {
    "trip/notes #1/plan 10.md": b"# Later",
    "trip/notes #1/plan 2.md": b"# Plan\n![](../map.png)",
    "trip/map.png": picture(),
}


def rows(view):
    return {row["name"]: row["url"] for row in view.data["rows"]}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.zip", zipped(MEMBERS)),
        ("a.tar", tarred(MEMBERS, "")),
        ("a.tar.gz", tarred(MEMBERS)),
        ("a.txz", tarred(MEMBERS, "xz")),
    ],
    ids=["zip", "tar", "gz", "xz"],
)
def test_an_archive_is_browsed_and_its_members_previewed_without_unpacking(root, name, content):
    top = rows(view_of(root, name, content))
    assert list(top) == ["notes #1", "map.png"]
    inner = rows(view_of(root, name, content, **options_of(top["notes #1"])))
    assert list(inner) == ["plan 2.md", "plan 10.md"]

    member = options_of(inner["plan 2.md"])
    view = view_of(root, name, content, **member)
    assert "Plan</h1>" in view.data["title"]
    assert view.member.back.url == top["notes #1"]
    assert is_near(first_picture(root, name, content, **member).getpixel((2, 2)), RED)
    assert [path.name for path in root.iterdir()] == [name]


def test_a_picture_in_a_document_in_an_archive(root):
    assert is_near(
        first_picture(root, "a.zip", zipped({"b.docx": docx()}), member="b.docx").getpixel((2, 2)), RED
    )


def test_a_compressed_log_opens_at_once(root):
    assert "started" in html_of(root, "app.log.2.gz", gzip.compress(b"started\n" * 200))


def test_names_that_climb_out_stay_inside(root):
    assert list(rows(view_of(root, "a.zip", zipped({"../../up.txt": "x", "/abs.txt": "y"})))) == [
        "abs.txt",
        "up.txt",
    ]


def test_a_member_that_is_not_there(root):
    with pytest.raises(NotFound, match="holds no file called b"):
        view_of(root, "a.zip", zipped({"a": "x"}), member="b")
