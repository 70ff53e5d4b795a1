import os
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pocketleaf.web.raw import parse_range
from tests.support.files import write

DATA = bytes(range(256)) * 12_000


def fill(root):
    write(root, "film.mp4", DATA)
    write(root, "empty.txt")
    write(root, "long.txt", "word " * 2000)
    for name in ("page.html", "picture.svg", "script.js", "style.css"):
        write(root, name, "<script>alert(1)</script>")


@pytest.mark.parametrize(
    ("header", "start", "end"),
    [
        ("bytes=0-1", 0, 2),
        ("bytes=1048570-2097160", 1048570, 2097161),
        ("bytes=3000000-", 3000000, len(DATA)),
        ("bytes=-10", len(DATA) - 10, len(DATA)),
        ("bytes=5-99999999999", 5, len(DATA)),
    ],
)
def test_range_is_exact(served, header, start, end):
    response = served.client.get("/raw/notes/film.mp4", headers={"Range": header})

    assert (response.status_code, response.content) == (206, DATA[start:end])
    assert response.headers["content-range"] == f"bytes {start}-{end - 1}/{len(DATA)}"


@pytest.mark.parametrize("header", ["bytes=99999999-", "bytes=-0"])
def test_range_outside_the_file_is_refused(served, header):
    response = served.client.get("/raw/notes/film.mp4", headers={"Range": header})

    assert (response.status_code, response.headers["content-range"]) == (416, f"bytes */{len(DATA)}")


@given(st.text() | st.from_regex(r"bytes=\d{0,40}-\d{0,40}", fullmatch=True), st.integers(0, 1000))
def test_any_range_lies_within_the_file(header, size):
    part = parse_range(header, size)

    assert not part or 0 <= part.start < part.stop <= size


def test_etag_follows_the_content(served):
    write(served.root, "changing.txt", "one")
    tag = served.client.get("/raw/notes/changing.txt").headers["etag"]
    assert served.client.get("/raw/notes/changing.txt", headers={"If-None-Match": tag}).status_code == 304

    write(served.root, "changing.txt", "another")
    stale = {"If-None-Match": tag, "If-Range": tag, "Range": "bytes=0-1"}
    response = served.client.get("/raw/notes/changing.txt", headers=stale)

    assert (response.status_code, response.text) == (200, "another")


@pytest.mark.parametrize(
    ("condition", "validator"), [("If-Match", "etag"), ("If-Unmodified-Since", "last-modified")]
)
def test_a_download_is_resumed_only_from_the_same_version(served, condition, validator):
    write(served.root, "resumed.txt", "first")
    os.utime(served.root / "resumed.txt", (1e9 + 0.5, 1e9 + 0.5))
    resume = {condition: served.client.get("/raw/notes/resumed.txt").headers[validator], "Range": "bytes=2-"}
    assert served.client.get("/raw/notes/resumed.txt", headers=resume).text == "rst"

    write(served.root, "resumed.txt", "other")

    assert served.client.get("/raw/notes/resumed.txt", headers=resume).status_code == 412
    assert served.client.head("/raw/notes/resumed.txt", headers=resume).status_code == 412


@pytest.mark.parametrize(
    "headers",
    [
        {"If-Unmodified-Since": "no date"},
        {"If-Match": "*", "If-Unmodified-Since": "Sun, 06 Nov 1994 08:49:37 GMT"},
    ],
)
def test_a_date_that_is_malformed_or_outranked_is_ignored(served, headers):
    assert served.client.get("/raw/notes/long.txt", headers=headers).status_code == 200


def test_a_time_that_the_next_edit_could_share_is_not_handed_out(served):
    write(served.root, "fresh.txt", "new")
    os.utime(served.root / "fresh.txt", (time.time() + 600,) * 2)

    assert "last-modified" not in served.client.get("/raw/notes/fresh.txt").headers


def test_head_and_empty_files_have_the_right_length(served):
    assert served.client.head("/raw/notes/film.mp4").headers["content-length"] == str(len(DATA))
    assert served.client.get("/raw/notes/empty.txt").headers["content-length"] == "0"


def test_bytes_are_never_compressed(served):
    assert "content-encoding" not in served.client.get("/raw/notes/long.txt").headers


@pytest.mark.parametrize("name", ["page.html", "picture.svg", "script.js", "style.css"])
def test_raw_file_is_sandboxed_and_is_no_script_or_stylesheet(served, name):
    headers = served.client.get(f"/raw/notes/{name}").headers

    assert headers["content-security-policy"].startswith("sandbox;")
    assert headers["x-content-type-options"] == "nosniff"
    assert not headers["content-type"].startswith(("text/javascript", "text/css"))
