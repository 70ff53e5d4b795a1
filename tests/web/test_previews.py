"""These tests fetch renditions, members, READMEs and zipped folders from a real server."""

import io
import os
import re
import zipfile
from html import unescape

import psutil
import pytest
from PIL import Image

from tests.support import documents
from tests.support.files import write

BIG = os.urandom(3 << 20)


def fill(root):
    files = {
        "lease.pdf": documents.pdf("Parties", "Rent", "The second bedroom"),
        "broken.pdf": b"%PDF-1.7 and no more",
        "tent.md": "# Tent",
        "packing.md": "# Packing list\n\n[[tent]]",
        "page.html": "<h1>Hello</h1>",
        "pack.zip": documents.zipped({"in/a #1.txt": "0123456789"}),
        "trip/README.md": "# The coast\n\nSee [the plan](plan.md).",
        "trip/big é.bin": BIG,
        "trip/.env": "TOKEN=1",
        "trip/deploy": "-----BEGIN OPENSSH PRIVATE KEY-----\n",
        **{f"photos/{number}.jpg": documents.picture("JPEG") for number in range(40)},
    }
    for path, content in files.items():
        write(root, path, content)
    os.utime(write(root, "trip/old/1970.txt", ""), (0, 0))
    (root / "trip/empty").mkdir()
    (root / "trip/loop").symlink_to(root / "trip")
    os.mkfifo(root / "trip/pipe")


def thumbnails(response):
    return [unescape(url) for url in re.findall(r'class="thumb" src="([^"]*)"', response.text)]


def test_a_search_hit_opens_a_pdf_at_its_page(served):
    (hit,) = served.api("search", q="bedroom")["items"]
    assert re.findall(r'data-page="(\d+)"', served.client.get(hit["url"]).text) == ["3"]
    assert "<time>page 3</time>" in served.client.get("/search?q=bedroom").text


def test_a_damaged_file_names_its_cause_once_and_is_found_by_its_name(served):
    assert served.client.get("/files/notes/broken.pdf").text.count("It is damaged") == 1
    assert served.paths("search", q="broken") == ["broken.pdf"]


def test_a_note_shows_what_links_to_it(served):
    assert "Packing list" in served.client.get("/files/notes/tent.md").text


@pytest.mark.parametrize("path", ["/search?q=lease", "/files/notes/photos/"])
def test_lists_have_thumbnails_that_a_browser_may_keep(served, path):
    response = served.client.get(thumbnails(served.client.get(path))[0])
    assert Image.open(io.BytesIO(response.content)).width in (60, 160)
    assert response.headers["cache-control"].startswith("private, max-age")


def test_a_burst_of_photos_is_one_picture_without_those_that_are_gone(served):
    (address,) = re.findall(r'class="thumb joined" src="([^"]*)"', served.client.get("/").text)
    whole = served.client.get(unescape(address))
    part = served.client.get("/rendition/notes/photos/gone.jpg?beside=notes/photos/1.jpg&v=1")

    for response, filled in ((whole, [255] * 4), (part, [255, 0, 0, 0])):
        strip = Image.open(io.BytesIO(response.content))
        assert [strip.getpixel((x, 80))[3] for x in range(80, strip.width, 168)] == filled
    assert "max-age" in whole.headers["cache-control"]
    assert "max-age" not in part.headers.get("cache-control", "")


def test_a_folder_of_photos_is_a_grid_on_every_page_unless_a_list_is_asked_for(served):
    first = served.client.get("/files/notes/photos/").text
    rest = served.client.get(unescape(re.search(r'hx-get="([^"]*cursor[^"]*)"', first)[1])).text
    assert (first + rest).count('class="tile bare"') == 40
    assert 'class="tile' not in served.client.get("/files/notes/photos/?view=list").text


def test_a_changed_photo_gets_a_new_thumbnail(served):
    write(served.root, "changing/a.png", documents.picture(size=(50, 50)))
    served.sync().client.get(before := thumbnails(served.client.get("/files/notes/changing/"))[0])
    write(served.root, "changing/a.png", documents.picture(size=(70, 70)))
    (after,) = thumbnails(served.sync().client.get("/files/notes/changing/"))

    assert after != before
    assert Image.open(io.BytesIO(served.client.get(after).content)).width == 70


def test_a_picture_that_cannot_be_drawn_says_why(served):
    response = served.client.get("/rendition/notes/broken.pdf?width=800")
    assert (response.status_code, response.headers["content-type"]) == (422, "image/svg+xml")
    assert "It is damaged" in response.text
    assert served.client.get("/rendition/notes/broken.pdf").headers["content-type"] == "image/gif"


@pytest.mark.parametrize(
    "path", ["/rendition/notes/photos/1.jpg", "/rendition/notes/page.html?form=page", "/zip/notes"]
)
def test_renditions_need_a_sign_in(served, path):
    assert served.client.get(path).status_code == 200
    with served.stranger() as stranger:
        assert stranger.get(path).headers["location"].startswith("/sign-in")


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("/rendition/notes/trip/.env?form=subtitles", 404),
        ("/rendition/notes/trip/deploy?form=subtitles", 403),
        ("/rendition/notes/trip/README.md", 404),
        ("/rendition/notes/lease.pdf?form=other", 400),
        ("/raw/notes/pack.zip?member=../lease.pdf", 400),
        ("/files/notes/pack.zip?member=../lease.pdf", 400),
        ("/raw/notes/lease.pdf?member=a", 404),
        ("/zip/notes/lease.pdf", 404),
        ("/zip/elsewhere", 404),
    ],
)
def test_wrong_addresses_are_refused(served, path, status):
    assert served.client.get(path).status_code == status


def test_no_decoder_is_loaded_into_the_web_process(served):
    for path in ("/files/notes/lease.pdf", "/files/notes/photos/2.jpg", "/rendition/notes/photos/2.jpg"):
        served.client.get(path).raise_for_status()
    libraries = " ".join(mapped.path for mapped in psutil.Process(served.process.pid).memory_maps())
    assert "nh3" in libraries
    assert not re.search("pdfium|/PIL/|heif|/av/|calamine|apsw", libraries)


def test_a_framed_page_has_a_policy_of_its_own(served):
    policy = served.client.get("/rendition/notes/page.html?form=page").headers["content-security-policy"]
    assert policy.startswith("sandbox ")
    assert not re.search("script|https:", policy)


def test_a_member_is_served_in_ranges_under_its_own_name(served):
    response = served.client.get(
        "/raw/notes/pack.zip", params={"member": "in/a #1.txt"}, headers={"Range": "bytes=2-4"}
    )
    assert (response.status_code, response.text) == (206, "234")
    assert response.headers["content-disposition"].endswith("a%20%231.txt")


def test_a_folder_shows_its_readme(served):
    html = served.client.get("/files/notes/trip/").text
    assert "The coast</h1>" in html
    assert 'href="/files/notes/trip/plan.md"' in html


def test_a_folder_downloads_as_a_zip_without_secrets_and_names_what_it_leaves_out(served):
    response = served.client.get("/zip/notes/trip")
    archive = zipfile.ZipFile(io.BytesIO(response.content))

    assert "content-length" not in response.headers
    assert archive.testzip() is None
    assert archive.read("trip/big é.bin") == BIG
    *names, report = archive.namelist()
    assert names == ["trip/README.md", "trip/big é.bin", "trip/empty/", "trip/old/", "trip/old/1970.txt"]
    assert re.findall(r"^(\S+):", archive.read(report).decode(), re.MULTILINE) == [
        "trip/loop",
        "trip/pipe",
    ]
    assert b"2 hidden things" in archive.read(report)
