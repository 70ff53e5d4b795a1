import mimetypes

import pytest

from pocketleaf.content.media_types import ending_of, media_type_of


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("song.M4A", "audio/mp4"),
        ("song.flac", "audio/flac"),
        ("film.mkv", "video/x-matroska"),
        ("letter.docx", "application/vnd.openxmlformats-officedocument.wordprocessingml.document"),
        ("book.epub", "application/epub+zip"),
        ("data:text/html,a.png", "image/png"),
        ("notes.txt.gz", None),
        ("site.tgz", None),
        ("html", None),
    ],
)
def test_a_type_does_not_depend_on_the_systems_table(monkeypatch, name, expected):
    monkeypatch.setattr(mimetypes, "knownfiles", [])

    assert media_type_of(name) == expected


def test_a_type_has_its_usual_ending():
    assert [ending_of(each) for each in ("image/jpeg", "audio/mp4", "made/up")] == [".jpg", ".m4a", ""]
