"""These tests use pages, downloads and the API over real servers, both working and failing."""

import getpass
import io
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import httpx2
import pytest
from PIL import Image

from tests.support.files import write
from tests.support.household import add_person, join, link_in
from tests.support.pages import row_links, words
from tests.support.server import Server, command, eventually
from tests.support.servers import kinds

FILM = 96 * 2**20
SECRETS = ("s3cret", "madeUpSecret", kinds.ACCESS_KEY)
REMOTES = {"sftp": kinds.OpenSsh, "s3": kinds.RcloneS3, "dav": kinds.RcloneWebdav, "git": kinds.GitHttp}


def fill(root, name):
    write(root, "docs/plan #1.md", f"# Harvest\n\nPick the **quinces**, see [[prices]]. On {name}.", age=100)
    write(root, "docs/prices.md", "Three a kilo.", age=100)
    write(root, "docs/crates.csv", "fruit,crates\nquince,12\n", age=100)
    write(root, ".claude/projects/-farm/memory/frost.md", "---\nname: Frost\n---\nCover the beds.", age=100)
    write(root, ".env", "TOKEN=hidden")
    Image.new("RGB", (64, 48), "green").save(root / "docs/tree.png")
    if name != "git":
        with (root / "film.mp4").open("wb") as film:
            film.truncate(FILM)


@pytest.fixture(scope="module")
def leaf(tmp_path_factory):
    home = tmp_path_factory.mktemp("remotes")
    with ExitStack() as stack:
        remotes, config = {}, ""
        for name, kind in REMOTES.items():
            remote = remotes[name] = kind(home / name)
            fill(remote.folder / "farm", name)
            stack.enter_context(remote).publish("farm")
            lines = [f"{key} = '{value}'\n" for key, value in remote.table("farm").items()]
            config += f"[sources.{name}]\ntimeout = 6\n{''.join(lines)}"
        server = Server(home, "--config", write(home, "config.toml", config))
        server.remotes, server.config = remotes, home / "config.toml"
        stack.callback(server.stop)
        yield server.start().idle()


def state(leaf, name):
    return next(source["state"] for source in leaf.api("status")["sources"] if source["name"] == name)


def back_online(leaf, name):
    leaf.sync()
    eventually(lambda: leaf.client.get(f"/raw/{name}/docs/prices.md").status_code == 200)


@pytest.mark.parametrize("name", REMOTES)
def test_formats_search_and_previews_work_on_every_source(leaf, name):
    thumbnail = leaf.client.get(f"/rendition/{name}/docs/tree.png")

    assert leaf.paths("search", q="harvest", source=name) == ["docs/plan #1.md"]
    assert leaf.paths("recent", kind="memory", source=name) == [".claude/projects/-farm/memory/frost.md"]
    assert "<table" in leaf.client.get(f"/files/{name}/docs/crates.csv?wait=1").text
    assert Image.open(io.BytesIO(thumbnail.content)).width > 1
    assert leaf.client.get(f"/raw/{name}/.env").status_code == 404


@pytest.mark.parametrize("name", ["sftp", "s3", "dav"])
def test_first_request_of_safari_gets_its_two_bytes(leaf, name):
    reply = leaf.client.get(
        f"/raw/{name}/film.mp4", headers={"Range": "bytes=0-1", "Accept-Encoding": "gzip"}
    )

    assert (reply.status_code, reply.content) == (206, b"\0\0")
    assert reply.headers["Content-Range"] == f"bytes 0-1/{FILM}"
    assert "Content-Encoding" not in reply.headers


@pytest.mark.parametrize("name", ["sftp", "s3", "dav"])
def test_client_that_disconnects_frees_the_remote_file(leaf, name):
    remote = leaf.remotes[name]

    def held():
        return str(remote.folder / "farm/film.mp4") in remote.process.open_files()

    with leaf.client.stream("GET", f"/raw/{name}/film.mp4") as reply:
        chunks = reply.iter_raw()
        next(chunks)
        assert held()
    eventually(lambda: not held())


def test_download_that_loses_its_server_is_visibly_incomplete(leaf):
    with leaf.client.stream("GET", "/raw/sftp/film.mp4") as reply:
        chunks = reply.iter_raw()
        next(chunks)
        with leaf.remotes["sftp"].process.stopped(), pytest.raises(httpx2.TransportError):
            sum(map(len, chunks))

    back_online(leaf, "sftp")
    assert "A download was cut short" in leaf.output
    assert "Traceback" not in leaf.output


def test_offline_source_shows_its_folders_and_saved_copies(leaf):
    with leaf.remotes["sftp"].process.stopped():
        note = leaf.client.get("/files/sftp/docs/plan%20%231.md")
        eventually(lambda: state(leaf, "sftp") == "offline")

        assert note.status_code == 200
        assert "Saved copy" in words(note.text)
        assert "<strong>quinces</strong>" in note.text
        assert 'href="/files/sftp/docs/prices.md"' in note.text
        assert len(row_links(leaf.client.get("/files/sftp/docs/").text)) == 4
        assert leaf.paths("search", q="harvest", source="sftp") == ["docs/plan #1.md"]
        assert "sftp is offline" in words(leaf.client.get("/files/sftp/docs/tree.png").text)
        assert leaf.client.get("/raw/sftp/docs/prices.md").status_code == 503

    back_online(leaf, "sftp")
    assert "Saved copy" not in leaf.client.get("/files/sftp/docs/prices.md?wait=1").text


def test_frozen_source_gives_a_saved_copy_and_many_requests_to_it_stall_nothing(leaf):
    cookies, limits = leaf.client.cookies, httpx2.Limits(max_connections=None)
    with leaf.stranger(cookies=cookies, limits=limits) as crowd, ThreadPoolExecutor(220) as pool:
        with leaf.remotes["dav"].process.frozen():
            note = leaf.client.get("/files/dav/docs/prices.md")
            waiting = [pool.submit(crowd.get, "/raw/dav/docs/prices.md") for _ in range(220)]
            eventually(lambda: sum(reply.done() for reply in waiting) > 150)

            assert "slow to answer" in words(note.text)
            assert "Three a kilo" in words(note.text)
            assert len(row_links(leaf.client.get("/files/dav/docs/").text)) == 4
            assert leaf.client.get("/raw/s3/docs/prices.md").text == "Three a kilo."
        assert any("too many requests" in reply.result().text for reply in waiting)
    back_online(leaf, "dav")


def test_no_secret_reaches_a_page_the_api_the_log_or_the_doctor(leaf):
    with leaf.remotes["s3"].process.stopped(), leaf.remotes["git"].process.stopped():
        leaf.sync()
        pages = ("/sources", "/files/", "/api/v1/status", "/files/s3/docs/prices.md", "/raw/s3/film.mp4")
        doctor = command("doctor", "--config", leaf.config, "--data-dir", leaf.data_dir)
        said = [leaf.client.get(page).text for page in pages] + [leaf.output, doctor.stdout, doctor.stderr]
    back_online(leaf, "s3")

    assert (doctor.returncode, doctor.stdout.count("refused the connection")) == (1, 2)
    assert "ok    source sftp" in doctor.stdout
    assert not [secret for secret in SECRETS for text in said if secret in text]


class TestSourcesScreen:
    @pytest.fixture
    def form(self, leaf):
        remote = leaf.remotes["sftp"]
        address = f"{getpass.getuser()}@127.0.0.1:{remote.port}{remote.folder}/farm/docs"
        return {"url": address, "private_key": remote.key.read_text()}

    def send(self, leaf, form, action, kind="sftp"):
        return leaf.client.post(f"/sources/new?kind={kind}", data=form | {"action": action})

    def test_added_server_is_searched_outlives_a_restart_and_can_be_removed(self, leaf, form):
        trial = self.send(leaf, form, "test").text
        assert "It works. The folder holds crates.csv" in words(trial)
        assert form["private_key"].splitlines()[1] not in trial

        assert self.send(leaf, form, "add").status_code == 303
        assert "already a source called docs" in self.send(leaf, form, "add").text
        leaf.stop()
        assert leaf.start().idle().paths("search", q="harvest", source="docs") == ["plan #1.md"]

        assert leaf.client.post("/sources/remove", data={"name": "docs"}).status_code == 303
        assert [source["name"] for source in leaf.idle().api("status")["sources"]] == list(REMOTES)
        stored = b"".join(file.read_bytes() for file in leaf.data_dir.glob("state.db*"))
        assert form["private_key"].splitlines()[3].encode() not in stored

    def test_a_changed_login_keeps_rights_and_share_links(self, leaf):
        table = leaf.remotes["dav"].table("farm")
        url = table["url"].replace("webdav://", f"http://{table['username']}:0ldpassword@")
        self.send(leaf, {"url": url, "name": "cloud"}, "add-anyway", "webdav")
        screen = add_person(leaf, "member", cloud="read", dav="read")  # They are one folder.
        leaf.client.post("/sources/rename", data={"name": "cloud", "new_name": "Cloud"})
        address = "/sources/login?name=Cloud"
        assert "0ldpassword" not in leaf.client.get(address).raise_for_status().text

        wrong = leaf.client.post(address, data={"username": table["username"], "password": "mistyped"})
        assert "refused the login" in wrong.text
        assert "mistyped" not in wrong.text
        assert leaf.client.post(address, data=table).status_code == 303
        link = link_in(leaf.sync().client.post("/shares/new/Cloud/docs", data={"hours": "1"}))
        assert leaf.client.post(address, data=table).status_code == 303
        leaf.stop()
        leaf.start()

        with leaf.stranger() as member, leaf.stranger() as guest:
            assert join(leaf, screen, member).get("/raw/Cloud/docs/prices.md").text == "Three a kilo."
            assert guest.get(f"{link}/raw/prices.md").text == "Three a kilo."
        assert b"0ldpassword" not in b"".join(file.read_bytes() for file in leaf.data_dir.glob("state.db*"))
        assert "ends the rights of 1 member and 1 share link" in words(leaf.client.get("/sources").text)
        assert leaf.client.get("/sources/login?name=sftp").status_code == 403
        leaf.client.post("/sources/remove", data={"name": "Cloud"})

    def test_wrong_login_adds_nothing_and_is_not_sent_back(self, leaf):
        url = leaf.remotes["dav"].table("farm")["url"].replace("webdav://", "http://me:s3cret@")
        page = self.send(leaf, {"url": url}, "add", "webdav").text

        assert "refused the login" in page
        assert "s3cret" not in page
        assert len(leaf.api("status")["sources"]) == len(REMOTES)

    def test_local_folders_and_configured_sources_are_out_of_its_reach(self, leaf, root):
        for url in (str(root), f"file://{root}", f"git+file://{root}"):
            assert "config file" in self.send(leaf, {"url": url}, "add-anyway", "git").text
        assert leaf.client.post("/sources/remove", data={"name": "sftp"}).status_code == 403

    def test_changed_host_key_is_shown_and_can_be_accepted(self, leaf):
        remote = leaf.remotes["sftp"]
        old = kinds.fingerprint(remote.host_key)
        with remote.process.stopped():
            new = kinds.fingerprint(kinds.make_key(remote.host_key))
        page = words(leaf.sync().client.get("/sources").text)

        assert f"It was {old} It is now {new}" in page
        leaf.client.post("/sources/accept-key", data={"name": "sftp", "fingerprint": new})
        assert state(leaf.idle(), "sftp") == "online"
