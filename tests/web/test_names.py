"""Any name that the disk allows lists, links, opens and downloads as itself."""

import os
from urllib.parse import quote, unquote

import pytest

from tests.support.files import write
from tests.support.pages import row_links, words

NAMES = [
    "name #1/sub/why?.md",
    "a+b.txt",
    "a b.txt",
    "report[1].md",
    "report1.md",
    "*.txt",
    "50%.txt",
    "%2e%2e%2f.txt",
    "line\nbreak.txt",
    "ends in a break.txt\n",
    " spaces .txt ",
    "back\\slash.txt",
    "semi;colon&amp=.txt",
    "\"quoted\" 'twice'.txt",
    "<img src=x onerror=alert(1)>.txt",
    "{{ 7 * 7 }}.txt",
    "caf\u00e9.txt",
    "cafe\u0301.txt",
    "日記 🌿.txt",
    "~",
    "a::b.txt",
    "...",
    "-rf",
    "x" * 251 + ".txt",
]


def fill(root):
    for number, name in enumerate(NAMES):
        write(root, name, f"content{number}x")
    write(root, os.fsdecode(b"stray/caf\xe9.txt"), "latinname")


@pytest.mark.parametrize("name", NAMES, ids=range(len(NAMES)))
def test_name_lists_opens_and_downloads_as_itself(served, name):
    content, folder = f"content{NAMES.index(name)}x", quote(name.rpartition("/")[0])
    listed = {item["path"]: item for item in served.api(f"files/notes/{folder}")["items"]}
    url = listed[name]["url"]
    download = served.client.get(url.replace("/files/", "/raw/", 1), params={"download": 1})

    assert url in row_links(served.client.get(f"/files/notes/{folder}").text)
    assert content in words(served.client.get(url).text)
    assert download.text == content
    assert unquote(download.headers["content-disposition"].partition("''")[2]) == name.rpartition("/")[2]


def test_names_stay_text_in_pages(served):
    for path in ("/files/notes/", "/search?q=onerror", f"/files/notes/{quote(NAMES[14])}"):
        assert "<img src=x" not in served.client.get(path).text


def test_name_that_is_not_unicode_is_found_and_opens(served):
    (hit,) = served.api("search", q="latinname")["items"]

    assert served.client.get(hit["url"].replace("/files/", "/raw/", 1)).text == "latinname"


@pytest.mark.parametrize(
    "path",
    ["notes/%2e%2e/data/state.db", "notes/..%2fdata%2fstate.db", "notes//etc/passwd", "notes/a%00", "%2e%2e"],
)
@pytest.mark.parametrize("route", ["raw", "files", "api/v1/files"])
def test_no_path_leaves_its_source(served, route, path):
    assert served.client.get(f"/{route}/{path}").status_code in (400, 404)
