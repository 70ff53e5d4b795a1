import pytest

from pocketleaf.previews.renditions import subtitles
from tests.support.documents import RED, film, sound
from tests.support.files import write
from tests.support.previews import drawn, is_near, request_of, view_of


@pytest.mark.parametrize(
    ("name", "container", "codec"),
    [("a.webm", "webm", "libvpx"), ("a.MP4", "mp4", "h264"), ("a.avi", "avi", "mpeg4")],
)
def test_a_film_has_a_poster_and_a_length(root, name, container, codec):
    content = film(container, codec)
    assert is_near(drawn(root, name, content, width=800).getpixel((2, 2)), RED)
    assert view_of(root, name, content).data["facts"]["Length"] == "0:02"


def test_subtitles_come_from_neighbouring_files(root):
    for name in ("Walk.srt", "walk.de.vtt", "walkabout.srt"):
        write(root, name, "WEBVTT")
    assert [label for label, _ in view_of(root, "walk.webm", film()).data["subtitles"]] == ["Subtitles", "de"]


def test_srt_becomes_webvtt(root):
    srt = "1\r\n00:00:01,000 --> 00:00:02,500\r\nCafé, 1,000 cups\r\n".encode("utf-16")
    assert (
        subtitles(request_of(root, "a.srt", srt))
        == "WEBVTT\n\n1\n00:00:01.000 --> 00:00:02.500\nCafé, 1,000 cups\n"
    )


@pytest.mark.parametrize("start", ["", "WEBVTT\n\n"])
@pytest.mark.parametrize(
    "cue", ["upper<br>lower", "upper<BR /><br> lower<br>", "upper\\Nlower", "<br>\nupper<br>\nlower"]
)
def test_a_break_in_a_cue_starts_a_line_and_does_not_end_the_cue(root, start, cue):
    times = "00:00:01.000 --> 00:00:02.500"
    assert (
        subtitles(request_of(root, "a.srt", f"{start}{times}\n{cue}\n"))
        == f"WEBVTT\n\n{times}\nupper\nlower\n"
    )


def test_a_folder_of_audio_is_a_playlist(root):
    for name in ("1.mp3", "3.mp3", "cover.jpg"):
        write(root, name, "x")
    data = view_of(root, "2.mp3", sound(title="Rain", artist="Roof")).data

    assert (data["title"], data["facts"]["Artist"]) == ("Rain", "Roof")
    assert [(track["name"], track["current"]) for track in data["tracks"]] == [
        ("1", False),
        ("2", True),
        ("3", False),
    ]
