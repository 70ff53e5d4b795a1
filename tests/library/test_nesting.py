"""What a source forbids holds through a source around it too."""

import io
import re
import zipfile
from contextlib import ExitStack

import pytest
from PIL import Image

from pocketleaf.backends.parsing import parse_table
from pocketleaf.library.access import Access
from pocketleaf.state.rights import Right
from pocketleaf.storage.nesting import Nesting
from tests.support.files import write
from tests.support.household import add_person, join, link_in
from tests.support.server import Server
from tests.support.servers.following import following
from tests.support.servers.kinds import OpenSsh

WORD = "zanzibarite"
NEW = {"If-None-Match": "*"}
MEMORY = "Family/Privé/.claude/projects/-srv-garden/memory/stone.md"


def memory(text):
    return f"---\nname: Stone\ntype: project\ntags: [{WORD}]\n---\n{text}\n"


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("nesting")
    nas = folder / "nas"
    write(nas, "Family/open.md", "The stone by the river.")
    write(nas, "Family/Privé too/open.md", "Another stone.")
    write(nas, "Family/Privé/diary.md", f"The stone is {WORD}. [open](../open.md)")
    write(nas, "Family/Privé/gone.md", WORD)
    write(nas, MEMORY, memory("The stone is grey."))
    write(nas, "Team/plan.md", "The plan.")
    write(nas, "Team/old.md", "The old plan.")
    write(nas, "Twice/same.md", WORD)
    write(nas, "@Recycle/Family/Privé/diary.md", WORD)
    write(nas, "basic-memory/note.md", "A note.")
    write(nas, "basic-memory/list.txt", "A list.")
    Image.new("RGB", (900, 600), "teal").save(nas / "Family/Privé/face.png")
    (nas / "shortcut.md").symlink_to("Family/Privé/diary.md")
    (nas / "door").symlink_to("Family/Privé")
    (folder / "elsewhere").symlink_to(nas / "Family/Privé")
    write(
        folder,
        "config.toml",
        """agents = true
        sources.nas = { url = "nas", writable = true }
        sources.private = { url = "elsewhere" }
        sources.team = { url = "nas/Team", writable = true }
        sources.twice = { url = "nas/Twice" }
        sources.again = { url = "nas/Twice", writable = true }""",
    )
    server = Server(folder / "server", "--config", folder / "config.toml", env={"HOME": str(nas)})
    server.nas = nas
    try:
        server.start().idle()
        write(nas, MEMORY, memory(f"The stone is {WORD}."))
        (nas / "Family/Privé/gone.md").unlink()
        yield server.sync()
    finally:
        server.stop()


@pytest.fixture(scope="module")
def member(home):
    with ExitStack() as stack:
        screen = add_person(home, "member", nas="write", team="read", again="write")
        yield join(home, screen, stack.enter_context(home.stranger()))


def names_in(response):
    return zipfile.ZipFile(io.BytesIO(response.raise_for_status().content)).namelist()


def rename(client, origin, target):
    return client.post(f"/rename/{origin}", data={"name": target})


@pytest.mark.parametrize(
    "address",
    [
        "/",
        "/memory",
        "/review",
        "/api/v1/recent",
        "/api/v1/search?q=stone&source=nas",
        "/search?q=stone",
        "/search?q=zanzibarit+",
        "/api/v1/review",
        "/api/v1/recall?q=what+is+the+stone",
    ],
)
def test_no_list_shows_a_hidden_source_through_the_outer_one(home, member, address):
    assert WORD in home.client.get(address).raise_for_status().text
    assert WORD not in member.get(address).raise_for_status().text


def test_counts_leave_it_out(member):
    assert member.get("/api/v1/search?q=stone").json()["total"] == 2
    files = {each["name"]: each["files"] for each in member.get("/api/v1/status").json()["sources"]}
    assert files == {"nas": 4, "team": 2}


@pytest.mark.parametrize("route", ["raw", "files", "history"])
@pytest.mark.parametrize(
    "path",
    [
        "Family/Privé/diary.md",
        "shortcut.md",
        "door/diary.md",
        "Twice/same.md",
        "@Recycle/Family/Privé/diary.md",
    ],
)
def test_its_files_are_missing_for_the_member_and_there_for_the_owner(home, member, route, path):
    assert member.get(f"/{route}/nas/{path}").status_code == 404
    assert home.client.get(f"/{route}/nas/{path}").status_code == 200


def test_a_picture_that_the_owner_has_seen_is_not_served_from_the_cache(home, member):
    address = "/rendition/nas/Family/Privé/face.png?width=320"

    assert (home.client.get(address).status_code, member.get(address).status_code) == (200, 404)


def test_a_second_source_at_the_same_folder_gives_no_more_than_the_first(home, member):
    assert member.get("/raw/again/same.md").status_code == 404
    assert home.client.put("/api/v1/files/again/new.md", content="x", headers=NEW).status_code == 403


def test_zips_and_share_links_leave_it_out(home, member):
    expected = ["Family/Privé too/", "Family/Privé too/open.md", "Family/open.md"]
    assert [name for name in names_in(member.get("/zip/nas/Family")) if "/" in name] == expected
    for maker in (member, home.client):
        link = link_in(maker.post("/shares/new/nas/Family", data={"hours": 1}))
        with home.stranger() as guest:
            assert guest.get(f"{link}/raw/open.md").status_code == 200
            assert guest.get(f"{link}/raw/Privé/diary.md").status_code == 404


def test_a_write_needs_what_both_sources_ask(home, member):
    def put(client, path):
        return client.put(f"/api/v1/files/nas/{path}", content="x", headers=NEW).status_code

    assert [put(member, f"{path}/new.md") for path in ("Family/Privé", "door", "Team")] == [404, 403, 403]
    assert [put(home.client, f"{path}/new.md") for path in ("Family/Privé", "door")] == [403, 403]
    assert rename(member, "nas/Team/plan.md", "other.md").status_code == 403
    assert not list(home.nas.rglob("new.md"))


def test_a_rename_neither_changes_nor_counts_what_the_member_may_not(home, member):
    notes = [
        write(home.nas, f"{folder}/links.md", "[[Pebble]]") for folder in ("Family", "Team", "Family/Privé")
    ]
    write(home.nas, "Pebble.md", "A pebble.")
    home.sync()

    moved = member.post("/api/v1/move", json={"from": "nas/Pebble.md", "to": "nas/Flint.md"}).json()

    assert [note.read_text() for note in notes] == ["[[Flint]]", "[[Pebble]]", "[[Pebble]]"]
    assert moved["links"] == {"updated": 1, "notes": 1, "broken": 1}


def test_a_folder_that_holds_a_source_stays_where_it_is(home, member):
    for client in (member, home.client):
        assert rename(client, "nas/Family", "Moved").status_code == 403
        assert client.delete("/api/v1/files/nas/Family").status_code == 403
    assert rename(home.client, "nas/Team", "Moved").status_code == 403
    assert home.client.post("/move/nas/Family", data={"to": "team"}).status_code == 403
    assert (home.nas / "Family/open.md").exists()
    assert not (home.nas / "Team/Family").exists()


def test_agents_folders_take_no_ordinary_file_from_the_owner(home):
    client = home.client
    assert client.get("/raw/nas/basic-memory/note.md").text == "A note."
    assert rename(client, "nas/basic-memory/list.txt", "moved.txt").is_success
    assert client.delete("/api/v1/files/nas/basic-memory/note.md").status_code == 403


def test_the_trash_of_the_outer_source_keeps_the_inner_ones_rights(home, member):
    home.client.delete("/api/v1/files/nas/Team/old.md").raise_for_status()

    assert "old.md" in home.client.get("/trash").text
    assert "old.md" not in member.get("/trash").text


def test_a_token_that_is_limited_to_the_outer_source_does_not_reach_the_inner_one(home):
    page = home.client.post("/connect", data={"name": "outer", "source:nas": "on"}).text
    token = re.search(r"leaf_[\w-]{32}", page)[0]
    with home.stranger(headers={"Authorization": f"Bearer {token}"}) as agent:
        assert agent.get("/raw/nas/Family/open.md").status_code == 200
        assert agent.get("/raw/nas/Family/Privé/diary.md").status_code == 404
        assert WORD not in agent.get("/api/v1/recall?q=stone").raise_for_status().text


def test_only_who_may_change_the_inner_source_decides_on_it(home):
    with home.stranger() as reader:
        join(home, add_person(home, "reader", nas="write", private="read"), reader)
        [change] = reader.get("/api/v1/review?source=private").json()["items"]

        assert reader.post(f"/api/v1/entries/{change['id']}/keep").status_code == 403


def nested(tmp_path, outer, inner, /, **identities):
    tables = {"outer": outer, "inner": inner}
    sources = [
        parse_table(name, {"url": table} if isinstance(table, str) else table, tmp_path)
        for name, table in tables.items()
    ]
    return [each.folder.path for each in Nesting(sources, lambda: identities).within("outer")]


@pytest.mark.parametrize(
    ("outer", "inner", "paths"),
    [
        ("sftp://me@nas.test/srv", "ssh://other@NAS.test:22/srv//a%20b/", ["a b"]),
        ("sftp://me@nas.test", "sftp://me@nas.test/./docs", ["docs"]),
        ("sftp://me@nas.test/srv", "sftp://me@nas.test/srv2/docs", []),
        ("sftp://me@nas.test/srv", "sftp://me@nas.test:2222/srv/docs", []),
        ("webdavs://nas.test/dav", "webdav://nas.test/dav/docs", ["docs"]),
        ("webdavs://me@nas.test/dav", "webdavs://me@nas.test/dav/", [""]),
        ("webdavs://me@nas.test/dav", "webdavs://other@nas.test/dav", []),
        ("s3://bucket", "s3://bucket/a/b", ["a/b"]),
        ("s3://bucket", {"url": "s3://bucket/a", "endpoint": "s3.test"}, []),
    ],
)
def test_addresses_on_one_server_nest(tmp_path, outer, inner, paths):
    assert nested(tmp_path, outer, inner) == paths


def test_a_home_folder_could_be_anywhere_until_its_server_has_said_where(tmp_path):
    urls = "sftp://me@nas.test/home", "sftp://me@nas.test/~/docs"

    assert nested(tmp_path, *urls) == [""]
    assert nested(tmp_path, *urls, inner="/home/me/docs") == ["me/docs"]


def test_bind_mounts_nest_as_their_folders_do(tmp_path, monkeypatch):
    write(
        tmp_path,
        "mountinfo",
        "1 0 0:9 / / rw - overlay overlay rw\n"
        "2 1 8:1 /srv/nas /sources/nas rw - ext4 /dev/sda1 rw\n"
        "3 1 8:1 /srv/nas/My\\040diary /sources/diary ro - ext4 /dev/sda1 rw\n",
    )
    monkeypatch.setattr("pocketleaf.storage.mounts.MOUNTS", tmp_path / "mountinfo")

    assert nested(tmp_path, "/sources/nas", "/sources/diary") == ["My diary"]


def test_an_ssh_server_says_where_a_home_folder_or_a_link_leads(tmp_path):
    (tmp_path / "sshd").mkdir()
    with OpenSsh(tmp_path / "sshd") as sshd:
        write(sshd.folder, "nas/Private/diary.md", WORD)
        (sshd.folder / "link").symlink_to("nas/Private")
        with following(tmp_path / "data", nas=sshd.table("nas"), private=sshd.table("link")) as running:
            running.settle()
            account = running.library.state.accounts.add("member")
            running.library.state.rights.give(account, {running.at("nas").source: Right.READ})

            assert Access.of(running.library, account).source("nas").list("") == []
            assert [node.name for node in running.access.source("nas").list("")] == ["Private"]
