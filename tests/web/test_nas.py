"""The screens over a made-up share of a NAS."""

import io
import os
import re
import zipfile
from html import unescape
from urllib.parse import quote, unquote, urlsplit

import pytest

from tests.support import nas, photos
from tests.support.files import write
from tests.support.household import add_person, join, link_in
from tests.support.pages import next_page, row_links, words
from tests.support.server import Server

ALBUM = f"/files/nas/{quote(nas.ALBUM)}"
# More than are listed afresh, so these come from the catalog: one a day, each with a RAW file.
DAYS = [
    f"{year}-{month:02}-{day:02}" for year in (2021, 2022) for month in (1, 2, 6, 12) for day in range(1, 14)
]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    home = tmp_path_factory.mktemp("nas")
    nas.fill(root := home / "nas")
    for number, day in enumerate(DAYS):
        content = photos.photo(f"{day} 00:00:00", size=(8, 8))
        for name in (f"{day}.jpg", f"{day}.dng", f"._{day}.jpg"):
            write(root, f"Many/{name}", content, age=30 * nas.DAY + number)
    write(root, "Private/pay.md", "Salary 50\n")
    write(root, "Private/ring.jpg", photos.photo("2018-02-14 12:00:00", size=(8, 8)))
    write(root, "#snapshot/old/Private/pay.md", "Salary 40\n", age=nas.DAY)
    (root / "#snapshot/old/Documents").mkdir()
    (root / "#snapshot/old" / nas.NOTE).symlink_to("../Private/pay.md")
    server = Server(home, root, f"private={root}/Private", "--writable")
    server.root = root
    try:
        yield server.start().idle()
    finally:
        server.stop()


def names(page):
    return [unquote(urlsplit(link).path).rstrip("/").rpartition("/")[2] for link in row_links(page.text)]


def headings(page):
    return re.findall(r'popovertarget="months">([^<]+)', page.text)


def pages_from(client, url):
    found = [client.get(url)]
    while url := next_page(found[-1].text):
        found.append(client.get(url, headers={"HX-Request-Type": "partial"}))
    return found


def swiped(client, url):
    """The names of the files that Next leads through."""
    found = []
    while url:
        found.append(unquote(urlsplit(url).path).rpartition("/")[2])
        url = next(iter(re.findall(r'href="([^"]*)" rel="next"', unescape(client.get(url).text))), None)
    return found


def fields(page):
    return dict(
        re.findall(r'type="hidden" name="(copy|original|tag|version|current)" value="([^"]*)"', page.text)
    )


def share(server, path, **options):
    return urlsplit(link_in(server.client.post(f"/shares/new/nas/{path}", data={"hours": 1, **options}))).path


def test_search_and_the_feed_have_no_clutter_and_put_a_note_before_its_conflict_copy(server):
    found = server.paths("search", q="insurance")
    newest = server.paths("recent", source="nas", limit=40)

    assert found[:2] == [nas.NOTE, nas.CONFLICT_COPY]
    assert sorted(found[2:]) == ["Documents/claim.eml", "Documents/letter.docx", "Documents/policy.pdf"]
    assert not [path for path in newest if re.search(r"(^|/)[#@.~$]|Thumbs|desktop|Icon|System", path)]
    for url in ("/", "/search?q=insurance", "/files/nas/Documents/"):
        assert words(server.client.get(url).text).count("Conflict copy") >= 1


def test_folder_lists_its_clutter_only_when_asked(server):
    page = server.client.get("/files/nas/", params={"sort": "name"})
    everything = server.client.get(
        unescape(re.search(r'href="([^"]*)"[^>]*>Show 14 system files', page.text)[1])
    )
    server.client.cookies.delete("pocketleaf_sort")

    assert names(page) == ["Documents", "Many", "Photos", "Private"]
    assert {"#snapshot", ".DS_Store", "Documents"} < set(names(everything))
    assert "#snapshot" in [item["name"] for item in server.api("files/nas/")["items"]]
    assert (
        "._insurance.md"
        not in server.client.get("/select/nas/Documents", headers={"Accept": "application/json"}).text
    )


def test_photos_and_papers_are_found_by_their_own_dates(server):
    def found(query):
        return [path.rpartition("/")[2] for path in server.paths("search", q=query)]

    august = {name for name, taken in nas.TILES.items() if taken.startswith("2024-08")}
    stills = {name for name in august if not name.endswith("MOV")} | {"DSC_0200.ARW"}

    assert set(found("ext:jpg after:2024-08 before:2024-09")) == {name for name in august if "JPG" in name}
    assert set(found("photos august 2024")[: len(stills)]) == stills
    assert set(found("videos august 2024")[:2]) == {"VID_0020.MOV", "IMG_0100.MOV"}
    assert found("insurance before:2020") == ["letter.docx"]
    assert found("insurance after:2021 before:2022") == ["policy.pdf"]
    assert found("insurance after:2022 before:2023") == ["claim.eml"]


def test_grid_is_by_date_taken_with_one_tile_for_each_photo_and_swiping_follows_it(server):
    page = server.client.get(f"{ALBUM}/")

    assert names(page) == swiped(server.client, row_links(page.text)[0]) == list(nas.TILES)
    assert headings(page) == ["September 2024", "August 2024", "July 2024"]
    assert re.findall('data-companions="([^"]*)"', page.text) == [
        "/".join(nas.COMPANIONS[name]) for name in nas.TILES if name in nas.COMPANIONS
    ]
    assert "DSC_0200.ARW" in server.client.get(f"{ALBUM}/DSC_0200.JPG").text
    assert swiped(server.client, f"{ALBUM}/DSC_0200.ARW") == ["DSC_0200.ARW", "IMG_0050.JPG", "IMG_0051.JPG"]


def test_list_of_an_album_has_every_file_and_swiping_follows_it(server):
    page = server.client.get(f"{ALBUM}/", params={"view": "list"})

    assert len(names(page)) == len(nas.TILES) + 4
    assert swiped(server.client, row_links(page.text)[0]) == names(page)


@pytest.mark.parametrize("is_guest", [False, True])
def test_large_grid_pages_through_and_jumps_to_any_month(server, is_guest):
    client, url = (
        (server.stranger(), share(server, "Many")) if is_guest else (server.client, "/files/nas/Many/")
    )
    in_order = [f"{day}.jpg" for day in sorted(DAYS, reverse=not is_guest)]

    pages = pages_from(client, url)
    june = client.get(url, params={"month": "2021-06"})

    assert [name for page in pages for name in names(page)] == in_order
    assert len([month for page in pages for month in headings(page)]) == 8
    assert len(re.findall(r'data-replace aria-label="\w+ 202', june.text)) == 8
    assert names(june)[:13] == [name for name in in_order if name.startswith("2021-06")]
    assert client.get(url, params={"month": "June"}).status_code == 400
    assert {client.get(url, params={"month": month}).status_code for month in ("0001-01", "9999-12")} == {200}


def test_files_that_only_share_a_name_stay_apart(server):
    write(server.root, "Odd/IMG_1.JPG", photos.photo("2020-01-01 10:00:00"))
    write(server.root, "Odd/IMG_1.NEF", photos.raw("2023-05-05 10:00:00"))
    write(server.root, "Odd/film.jpg", photos.photo(None))
    write(server.root, "Odd/film.mp4", photos.clip("mp4", seconds=20))

    assert len(names(server.sync().client.get("/files/nas/Odd/?view=grid"))) == 4


def test_diary_shows_a_days_photos_and_steps_to_the_next_day_that_has_some(server):
    page = server.client.get("/diary?day=2024-08-06")

    assert names(page) == [name for name, taken in nas.TILES.items() if taken.startswith("2024-08-06")][::-1]
    assert re.findall(r'day=([\d-]+)" data-replace aria-label="\w+ day with', page.text) == [
        "2024-07-20",
        "2024-08-12",
    ]


def test_diary_has_a_photo_of_an_inner_source_once_and_only_for_its_readers(server):
    join(server, add_person(server, "lee", nas="read", private="none"), member := server.stranger())

    assert names(server.client.get("/diary?day=2018-02-14")) == ["ring.jpg"]
    assert not names(member.get("/diary?day=2018-02-14"))
    assert "day=2018-02-14" not in member.get("/diary?day=2019-01-01").text


def test_shared_album_is_a_grid_with_swiping_and_gives_no_place_by_any_way(server):
    link, guest = share(server, nas.ALBUM), server.stranger()
    page = guest.get(link)
    files = [*nas.TILES, *(name for others in nas.COMPANIONS.values() for name in others)]
    archive = zipfile.ZipFile(io.BytesIO(guest.get(f"{link}/zip/").content))

    assert names(page) == swiped(guest, row_links(page.text)[0]) == list(nas.TILES)[::-1]
    assert sorted(archive.namelist()) == sorted(f"Summer 2024/{name}" for name in files)
    for name in files:
        given = guest.get(f"{link}/raw/{name}").content
        ways = ("files/{}", "rendition/{}?width=800", "rendition/{}?form=subtitles")
        assert given == archive.read(f"Summer 2024/{name}")
        assert len(given) == (server.root / nas.ALBUM / name).stat().st_size
        assert not photos.has_place(
            given + b"".join(guest.get(f"{link}/{way.format(name)}").content for way in ways)
        )


def test_share_form_tells_of_places_and_a_link_can_include_them(server):
    photo = f"{nas.ALBUM}/IMG_0050.JPG"
    forms = [
        words(server.client.get(f"/shares/new/nas/{path}").text) for path in ("Photos", photo, "Documents")
    ]
    without, whole = (
        server.stranger().get(f"{share(server, photo, **options)}/raw/IMG_0050.JPG").content
        for options in ({}, {"places": "on"})
    )

    assert "15 pictures here record where" in forms[0]
    assert "This file records where" in forms[1]
    assert "record" not in forms[2]
    assert not photos.has_place(without)
    assert whole == (server.root / photo).read_bytes()


def test_history_has_each_version_in_a_snapshot_once_for_those_who_may_read_the_file(server):
    member, insider = server.stranger(), server.stranger()
    join(server, add_person(server, "sam", nas="read", private="none"), member)
    join(server, add_person(server, "kim", nas="none", private="read"), insider)

    for client in (server.client, member):
        links = row_links(client.get(f"/history/nas/{nas.NOTE}").text)
        texts = [words(client.get(f"{link}&view=text").text) for link in links]
        assert [re.search(r"costs (\d+)", text)[1] for text in texts] == [
            "360",
            "350",
            "340",
            "330",
            "320",
            "310",
        ]
    assert member.get("/history/nas/Private/pay.md").status_code == 404
    assert member.get("/raw/nas/%23snapshot/old/Private/pay.md").status_code == 404
    assert "Snapshot old" in words(insider.get("/history/private/pay.md").text)


def test_text_and_photo_are_restored_from_a_snapshot(server):
    old = photos.photo(None, size=(8, 8))
    for name, now, before in (("a.md", b"New\n", b"Old\n"), ("a.jpg", photos.photo(None), old)):
        write(server.root, f"Work/{name}", now)
        write(server.root, f"Work/.zfs/snapshot/daily/{name}", before, age=nas.DAY)
    client = server.sync().client

    version = client.get(row_links(client.get("/history/nas/Work/a.md").text)[-1])
    client.post("/history/nas/Work/a.md", data=fields(version))
    history = client.get("/history/nas/Work/a.jpg")
    copy = re.search(r'name="copy" value="([^"]*)"', history.text)[1]

    assert client.get("/history/nas/Work/a.jpg", params={"copy": copy}).content == old
    assert client.post("/history/nas/Work/a.jpg", data={"copy": copy, "tag": "stale"}).status_code == 409
    assert client.post("/history/nas/Work/a.jpg", data={"copy": copy, **fields(history)}).status_code == 303
    assert [(server.root / "Work" / name).read_bytes() for name in ("a.md", "a.jpg")] == [b"Old\n", old]
    assert "Replaced by an earlier copy" in words(client.get("/trash").text)


@pytest.mark.parametrize(
    ("keep", "kept", "trashed"), [("original", "March", "April"), ("copy", "April", "March")]
)
def test_conflict_copy_is_compared_and_the_loser_goes_to_the_trash(server, keep, kept, trashed):
    original = write(server.root, f"Clash/{keep}.md", f"Same\n{keep} March\n")
    copy = write(server.root, f"Clash/{keep} (conflicted copy 2025-03-01 101500).md", f"Same\n{keep} April\n")
    client, url = server.sync().client, f"/compare/nas/Clash/{quote(copy.name)}"
    page = client.get(url)

    assert url in client.get(f"/files/nas/Clash/{keep}.md").text
    assert re.findall(r"<mark>\w+ (\w+)", page.text) == ["March", "April"]
    os.utime(original, (1, 1))
    assert client.post(url, data={"keep": keep, **fields(page)}).status_code == 409
    assert client.post(url, data={"keep": keep, **fields(client.get(url))}).status_code == 303
    assert (original.read_text(), copy.exists()) == (f"Same\n{keep} {kept}\n", False)
    assert f"Same\n{keep} {trashed}\n" in [
        each.read_text() for each in server.root.glob(".pocketleaf-trash/*/*.md")
    ]
