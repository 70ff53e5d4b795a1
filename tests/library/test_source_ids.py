"""Rights and decisions belong to a folder, whatever it is called and wherever it lies."""

import re
import shutil

import pytest

from tests.support.files import write
from tests.support.household import add_person, join, link_in
from tests.support.server import Server, command, eventually
from tests.support.tools import make_token

MEMORY = ".claude/projects/-srv-garden/memory/moles.md"


class Household:
    """One data directory, served with other sources at each start. `photos` is shared in every way."""

    def __init__(self, folder):
        self.folder, self.server = folder, None
        for name in ("first", "second"):
            write(folder / name, "album/note.txt", f"From {name[0]}")
            write(folder / name, MEMORY, f"Moles hate music, says {name[0]}.")
        self.serve(photos="first")
        owner = self.server.client
        self.token = make_token(self.server, "frame", "photos")
        with self.server.stranger() as member:
            join(self.server, add_person(self.server, "member", photos="read"), member)
            self.session = member.cookies["pocketleaf_session"]
        self.link = link_in(owner.post("/shares/new/photos/album", data={"hours": "1"})).partition("/s/")[2]
        owner.post("/pin/photos/album", data={"pinned": "true"}).raise_for_status()
        self.note, memory = (
            item["id"] for item in sorted(self.server.api("recent")["items"], key=lambda item: item["kind"])
        )
        owner.post(f"/api/v1/entries/{memory}/forget").raise_for_status()

    def serve(self, **sources):
        if self.server:
            self.server.stop()
        self.server = Server(
            self.folder / "server", *(f"{name}={self.folder / path}" for name, path in sources.items())
        )
        self.server.start().idle()

    def others_read(self, name):
        """What the token, the member and the guest get of the note in this source."""
        path = f"/raw/{name}/album/note.txt"
        with self.server.stranger() as client:
            replies = [
                client.get(path, headers={"Authorization": f"Bearer {self.token}"}),
                client.get(path, headers={"Cookie": f"pocketleaf_session={self.session}"}),
                client.get(f"/s/{self.link}/raw/note.txt"),
            ]
        return [reply.text if reply.is_success else reply.status_code for reply in replies]

    def assert_all_followed_to(self, name):
        assert self.others_read(name) == ["From f"] * 3
        assert [(item["id"], item["source"]) for item in self.server.api("recent", source=name)["items"]] == [
            (self.note, name)
        ]
        assert f"/files/{name}/album/" in self.server.client.get("/offline/plan").text


@pytest.fixture
def home(tmp_path):
    home = Household(tmp_path)
    yield home
    home.server.stop()


def test_another_folder_under_the_name_gets_no_rights_and_the_first_keeps_its_own(home):
    home.serve(photos="second")
    assert home.others_read("photos") == [404] * 3
    assert MEMORY in home.server.paths("recent")

    home.serve(photos="second", old="first")
    assert home.others_read("photos")[:2] == [404] * 2
    home.assert_all_followed_to("old")
    assert "Another folder" not in home.server.client.get("/sources").text


def test_everything_follows_a_rename_and_a_move(home):
    home.serve(pictures="first")
    home.assert_all_followed_to("pictures")
    assert "Reads and writes pictures" in command("token", "list", "--data-dir", home.server.data_dir).stdout

    shutil.move(home.folder / "first", home.folder / "moved")
    home.serve(pictures="moved")
    home.assert_all_followed_to("pictures")


def test_a_moved_folder_is_recognised_once_its_disk_is_there(home):
    (home.folder / "later").mkdir()
    home.serve(photos="later")
    assert home.others_read("photos") == [404] * 3

    (home.folder / "first").replace(home.folder / "later")

    eventually(lambda: home.others_read("photos") == ["From f"] * 3)
    home.server.idle()
    home.assert_all_followed_to("photos")


@pytest.mark.parametrize(("same", "expected"), [("yes", "From s"), ("no", 404)])
def test_the_owner_says_whether_a_changed_folder_is_the_same(home, same, expected):
    home.serve(photos="second")
    assert "Another folder was called photos" in home.server.client.get("/sources").text

    home.server.client.post("/sources/identify", data={"name": "photos", "same": same})

    assert home.others_read("photos") == [expected] * 3
    assert "Another folder" not in home.server.client.get("/sources").text


def test_a_right_given_before_the_first_start_counts(tmp_path):
    write(tmp_path, "photos/a.txt", "A")
    server = Server(tmp_path / "server", tmp_path / "photos")
    token = command(
        "token", "create", "frame", "--source", "photos", "--data-dir", server.data_dir
    ).stdout.strip()
    try:
        reply = server.start().client.get("/raw/photos/a.txt", headers={"Authorization": f"Bearer {token}"})
    finally:
        server.stop()

    assert reply.text == "A"


def test_a_name_from_the_sources_screen_holds_until_the_configured_one_changes(home):
    home.serve(photos="first", other="second")

    def rename(name):
        return home.server.client.post(
            "/sources/rename", data={"name": "photos", "new_name": name}
        ).status_code

    assert [rename("other"), rename("a/b"), rename("pictures")] == [400, 400, 303]
    home.server.idle()
    home.assert_all_followed_to("pictures")
    home.serve(photos="first")
    home.assert_all_followed_to("pictures")
    examined = command("doctor", f"photos={home.folder / 'first'}", "--data-dir", home.server.data_dir).stdout
    assert re.findall(r"(\w+) +source (\w+):", examined) == [("ok", "pictures")]
    home.serve(album="first")
    home.assert_all_followed_to("album")


@pytest.mark.parametrize("running", [False, True], ids=["between starts", "while running"])
def test_another_disk_at_the_same_path_is_another_source(home, running):
    def swap():
        for old, new in (("first", "aside"), ("second", "first"), ("aside", "second")):
            (home.folder / old).rename(home.folder / new)

    if not running:
        home.server.stop()
    swap()
    if not running:
        home.serve(photos="first")
    assert "From s" not in home.others_read("photos")
    eventually(lambda: home.others_read("photos") == [404] * 3)

    home.server.stop()
    swap()
    home.serve(photos="first")
    home.assert_all_followed_to("photos")


def test_a_folder_made_anew_at_the_same_path_is_another_source(home):
    home.server.stop()
    shutil.rmtree(home.folder / "first")
    shutil.copytree(home.folder / "second", home.folder / "first")

    home.serve(photos="first")

    assert home.others_read("photos") == [404] * 3


@pytest.mark.parametrize("refilled", [True, False], ids=["with other files", "empty"])
def test_rights_go_with_the_files_when_their_folder_is_used_for_another_source(home, refilled):
    home.server.stop()
    (home.folder / "moved").mkdir()
    for old, new in [("first", "moved"), ("second", "first")][: 1 + refilled]:
        for member in (home.folder / old).iterdir():
            member.rename(home.folder / new / member.name)

    home.serve(tax="first", photos="moved")

    assert home.others_read("tax")[:2] == [404] * 2
    home.assert_all_followed_to("photos")


def test_files_that_are_copied_back_one_by_one_make_the_same_source_again(home):
    home.server.stop()
    (home.folder / "first").rename(home.folder / "backup")
    write(home.folder / "first", "album/note.txt", "From f")
    home.serve(photos="first")
    assert home.others_read("photos") == [404] * 3

    shutil.copytree(home.folder / "backup", home.folder / "first", dirs_exist_ok=True)

    eventually(lambda: home.others_read("photos") == ["From f"] * 3)


def test_two_sources_at_one_folder_keep_an_id_each(home):
    def ids():
        return {item["id"] for item in home.server.api("recent")["items"]}

    def swap():
        home.server.stop()
        for old, new in (("first", "aside"), ("second", "first"), ("aside", "second")):
            (home.folder / old).rename(home.folder / new)
        home.serve(twin="first", photos="first")

    home.serve(twin="first", photos="first")
    before = ids()
    swap()
    swap()

    assert ids() == before


def test_two_sources_that_were_given_one_name_are_both_served(home):
    for name, folder in (("photos", "first"), ("other", "second")):
        home.serve(**{name: folder})
        home.server.client.post("/sources/rename", data={"name": name, "new_name": "docs"})

    home.serve(photos="first", other="second")

    assert {item["source"] for item in home.server.api("recent")["items"]} == {"docs", "other"}
