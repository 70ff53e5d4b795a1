import io
import re
import sqlite3
import zipfile
from contextlib import closing
from urllib.parse import quote

import pytest
from PIL import Image

from tests.support.household import add_person, give, join, link_in
from tests.support.server import Server

# Nothing that a guest gets may hold one of these.
UNSHARED = ("UNSHARED", "vault", "upstairs", "trip-secrets")
NOTE = """# Itinerary
![Harbour](harbour.png) [[packing]] [[diary]] #travel
![[packing]]

![[diary]]

![[../diary]] [up](../diary.md) [root](/top.md) ![](../face.png)
"""


@pytest.fixture(scope="module")
def vault(tmp_path_factory):
    vault = tmp_path_factory.mktemp("shares") / "vault"
    trip = vault / "upstairs/trip"
    for name, text in {
        "top.md": "UNSHARED",
        "upstairs/diary.md": "UNSHARED",
        "upstairs/trip-secrets/plan.md": "UNSHARED",
        "upstairs/trip/.env": "UNSHARED",
        "upstairs/trip/key.txt": "-----BEGIN OPENSSH PRIVATE KEY-----\nUNSHARED",
        "upstairs/trip/itinerary.md": NOTE,
        "upstairs/trip/day #1/packing.md": "Bring boots.",
        "upstairs/trip/page.html": '<link rel="stylesheet" href="../style.css"><p>Ferry times',
        "upstairs/style.css": "p::after { content: 'UNSHARED' }",
    }.items():
        (vault / name).parent.mkdir(parents=True, exist_ok=True)
        (vault / name).write_text(text)
    for picture in (trip / "harbour.png", vault / "upstairs/face.png"):
        Image.new("RGB", (40, 30), "teal").save(picture)
    (trip / "out.md").symlink_to("../diary.md")
    (trip / "out.png").symlink_to("../face.png")
    (trip / "outside").symlink_to("../trip-secrets")
    (trip / "in.md").symlink_to("day #1/packing.md")
    return vault


@pytest.fixture(scope="module")
def server(vault):
    server = Server(vault.parent / "server", vault)
    try:
        yield server.start().idle()
    finally:
        server.stop()


@pytest.fixture
def guest(server):
    def nothing_leaks(response):
        response.read()
        said = f"{response.headers}{response.content}".replace(response.request.url.path, "")
        assert response.status_code < 500
        assert not [word for word in UNSHARED if word in said and word not in str(response.request.url)]

    with server.stranger(event_hooks={"response": [nothing_leaks]}) as client:
        yield client


def share(client, path, **form):
    return link_in(client.post(f"/shares/new/vault/{quote(path)}", data={"hours": "24"} | form))


def test_a_folder_is_listed_previewed_and_downloaded(server, guest):
    link = share(server.client, "upstairs/trip")

    listing = guest.get(link)
    assert "noindex" in listing.headers["x-robots-tag"]
    assert "/files/day%20%231" in listing.text
    assert "in.md" in listing.text
    assert not [name for name in ("out.md", "outside", ".env") if name in listing.text]

    note = guest.get(f"{link}/files/itinerary.md").text
    assert "Bring boots." in note
    assert f"{link.removeprefix(server.url)}/rendition/harbour.png" in note
    assert 'href="/search' not in note
    assert guest.get(f"{link}/rendition/harbour.png").headers["content-type"].startswith("image/")
    assert "Ferry times" in guest.get(f"{link}/rendition/page.html?form=page").text

    part = guest.get(f"{link}/raw/in.md", headers={"Range": "bytes=0-4"})
    assert (part.status_code, part.text) == (206, "Bring")
    assert "sandbox" in part.headers["content-security-policy"]

    with zipfile.ZipFile(io.BytesIO(guest.get(f"{link}/zip/").content)) as archive:
        assert "trip/day #1/packing.md" in archive.namelist()
        inside = b"".join(map(archive.read, archive.namelist()))
    assert not [word for word in UNSHARED if word.encode() in inside]


@pytest.mark.parametrize("way", ["files", "raw", "rendition", "zip"])
def test_a_folder_leads_nowhere_else(server, guest, way):
    link = share(server.client, "upstairs/trip")
    paths = ["out.md", "out.png", "outside", "outside/plan.md", ".env", "absent.md", "/top.md"]

    for path in (*paths, "%2e%2e/diary.md", "..%2Fface.png", "..%5Cdiary.md", "%2e%2e/trip-secrets"):
        assert guest.get(f"{link}/{way}/{path}").status_code in (400, 404), path
    guest.get(f"{link}/{way}/key.txt")
    assert guest.get("/files/").status_code == 303


def test_a_file_comes_without_its_neighbours(server, guest):
    link = share(server.client, "upstairs/trip/itinerary.md")

    page = guest.get(link).text
    assert "Itinerary" in page
    assert "boots" not in page
    assert guest.get(f"{link}/raw/itinerary.md").text == NOTE
    for path in ("files/", "zip/", "zip/itinerary.md", "raw/in.md", "rendition/harbour.png"):
        assert guest.get(f"{link}/{path}").status_code == 404


@pytest.mark.parametrize("swap", ["link", "folder"])
def test_a_shared_file_that_becomes_something_else_shows_nothing(server, guest, vault, swap):
    file = vault / f"{swap}.md"
    file.write_text("Harmless.")
    link = share(server.client, file.name)
    file.unlink()
    if swap == "link":
        file.symlink_to("top.md")
    else:
        file.mkdir()
        (file / "inner.md").write_text("UNSHARED")

    for path in ("", f"/raw/{file.name}", f"/raw/{file.name}/inner.md", f"/zip/{file.name}"):
        assert guest.get(link + path).status_code == 404


@pytest.mark.parametrize(
    "stale", [{"If-Match": '"old"'}, {"If-Unmodified-Since": "Sun, 06 Nov 1994 08:49:37 GMT"}]
)
def test_a_guest_resumes_no_download_from_another_version(server, guest, stale):
    link = share(server.client, "upstairs/trip")

    assert guest.get(f"{link}/raw/itinerary.md", headers=stale | {"Range": "bytes=2-"}).status_code == 412


def test_a_link_is_read_only(server, guest):
    link = share(server.client, "upstairs/trip")

    assert {
        guest.request(method, f"{link}/raw/in.md").status_code for method in ("PUT", "POST", "DELETE")
    } == {405}


def test_a_password_protects_every_route_and_opens_one_link(server, guest):
    link, other = (share(server.client, "upstairs/trip", password="open sesame") for _ in range(2))
    ways = ["", "/files/in.md", "/raw/in.md", "/rendition/harbour.png", "/zip/", "/raw/absent"]

    assert {guest.get(link + way).status_code for way in ways} == {401}
    assert not re.search(r"\btrip\b", guest.get(link).text)
    assert guest.post(link, data={"password": "wrong"}).status_code == 400
    assert guest.post(link, data={"password": "open sesame"}).status_code == 303
    assert guest.get(f"{link}/raw/in.md").text == "Bring boots."
    key = {"Cookie": f"pocketleaf_share={guest.cookies['pocketleaf_share']}"}
    assert guest.get(other, headers=key).status_code == 401
    assert [guest.post(other, data={"password": "wrong"}).status_code for _ in range(6)] == [400] * 5 + [429]
    assert link.rpartition("/")[2] not in server.output


def test_a_link_ends_by_time_by_revoking_and_with_its_makers_right(server, guest):
    screen = add_person(server, "member", vault="read")
    with server.stranger() as member, closing(sqlite3.connect(server.data_dir / "state.db")) as state:
        join(server, screen, member)
        owners, expiring, revoked, theirs = (share(one, "top.md") for one in (server.client, *[member] * 3))
        ids = [row[0] for row in state.execute("SELECT id FROM shares ORDER BY id")][-4:]

        with state:
            state.execute("UPDATE shares SET expires = expires - 24 * 3600 WHERE id = ?", (ids[1],))
        assert member.get("/shares").text.count("Revoke</button>") == 2
        assert member.post("/shares/revoke", data={"share": ids[0]}).status_code == 404
        assert server.client.post("/shares/revoke", data={"share": ids[2]}).status_code == 303
        assert [member.get(link).status_code for link in (owners, expiring, revoked, theirs)] == [
            200,
            404,
            404,
            200,
        ]

    give(server, screen, vault="none")
    assert "has run out, or was taken back" in guest.get(theirs).text


@pytest.mark.parametrize(
    ("path", "form", "status"),
    [
        ("top.md", {"hours": "0"}, 400),
        ("top.md", {"hours": "9" * 17}, 400),
        ("top.md", {"hours": "1", "password": "short"}, 400),
        ("upstairs/trip/.env", {"hours": "1"}, 404),
    ],
)
def test_a_link_that_can_not_be_made_is_refused(server, path, form, status):
    assert server.client.post(f"/shares/new/vault/{path}", data=form).status_code == status


@pytest.mark.parametrize("other", ["vault/upstairs/face.png", "trip/../face.png", "trip/out.png"])
def test_a_thumbnail_includes_no_other_picture(server, guest, other):
    picture = f"{share(server.client, 'upstairs/trip')}/rendition/harbour.png"

    assert guest.get(picture, params={"small": "1"}).headers["content-type"] == "image/webp"
    assert guest.get(picture, params={"beside": other}).status_code == 404
