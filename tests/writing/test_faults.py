"""Whatever breaks, every acknowledged write is there and no file is half written."""

import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx2
import pytest

from pocketleaf.backends.local import late_writes
from pocketleaf.backends.webdav.writer import WritableWebdavStore
from pocketleaf.errors import Conflict, Offline, Refused
from pocketleaf.library import writing
from pocketleaf.library.writing import organising, saving, temp_files
from tests.support.disk import fill, on_disk, small_disk
from tests.support.files import at
from tests.support.server import eventually
from tests.support.servers.kinds import Local, OpenSsh, RcloneS3, RcloneWebdav, each

SIZE = 1_500_000
NOTE = at("remote/plan.md")


def test_the_server_is_killed_in_the_middle_of_writes(serve, root):
    names = [f"{number}.bin" for number in range(4)]
    fill(root, dict.fromkeys(names, bytes(SIZE)))
    app = serve(root, "--writable")
    acknowledged = dict.fromkeys(names, 0)

    def keep_writing(name):
        with suppress(httpx2.TransportError):
            tag = app.client.head(f"/raw/notes/{name}").headers["etag"]
            for count in range(acknowledged[name] + 1, 256):
                data = bytes([count]) * SIZE
                answer = app.client.put(
                    f"/api/v1/files/notes/{name}", content=data, headers={"If-Match": tag}
                )
                tag, acknowledged[name] = answer.raise_for_status().headers["etag"], count

    def is_writing():
        return any(name.endswith(".tmp") for name in os.listdir(root))

    for _ in range(2):
        enough = sum(acknowledged.values()) + 6
        with ThreadPoolExecutor(len(names)) as pool:
            writers = pool.map(keep_writing, names)
            eventually(lambda: sum(acknowledged.values()) >= enough and is_writing())  # noqa: B023
            app.process.kill()
            list(writers)
        for name, count in acknowledged.items():
            # The last write may have happened without its reply.
            assert (root / name).read_bytes() in (bytes([count]) * SIZE, bytes([count + 1]) * SIZE)
            acknowledged[name] = (root / name).read_bytes()[0]
        app.stop()
        app.start()
        eventually(lambda: sorted(os.listdir(root)) == names)


@pytest.fixture
def small_source(root):
    with small_disk(root, "1m") as mounted:
        yield mounted


def test_the_disk_fills_up(serve, root, small_source):
    through, disk = small_source
    fill(disk, {"plan.md": b"kept\n"})
    app = serve(root, "--writable", through=through)
    current = {"If-Match": app.client.get("/raw/notes/plan.md").headers["etag"]}

    def put(name, content, headers):
        return app.client.put(f"/api/v1/files/notes/{name}", content=content, headers=headers)

    # With its length stated it is refused at once; without, when the disk is full.
    for content in (bytes(SIZE), iter([bytes(SIZE)])):
        answer = put("plan.md", content, current)
        assert (answer.status_code, "no space left" in answer.json()["error"]) == (507, True)
    assert on_disk(disk) == {"plan.md": b"kept\n"}

    with pytest.raises(OSError, match="No space"):
        (disk / "ballast").write_bytes(bytes(SIZE))
    assert put("plan.md", b"small\n", current).status_code == 507
    assert put("new.md", b"small\n", {"If-None-Match": "*"}).status_code == 507
    assert sorted(on_disk(disk)) == ["ballast", "plan.md"]

    # Deleting is how a person makes room, so it has to work on a full disk.
    trashed = app.client.delete("/api/v1/files/notes/ballast").raise_for_status().json()["trash"]
    app.client.post(f"/trash/{trashed}/delete")
    assert put("plan.md", b"small\n", current).status_code == 200
    assert on_disk(disk) == {"plan.md": b"small\n"}


@each(OpenSsh, RcloneS3, RcloneWebdav)
def test_the_remote_drops_in_the_middle_of_a_write(both, server, folder):
    saved = writing.write(both, NOTE, b"kept", replacing=None)

    def dropping():
        yield bytes(9 * 2**20)
        server.process.stop()
        yield bytes(9 * 2**20)

    try:
        with pytest.raises(Offline):
            writing.write(both, NOTE, writing.Content(dropping(), 18 * 2**20), replacing=saved.tag)
        assert (folder / "plan.md").read_bytes() == b"kept"
    finally:
        server.process.start()

    both.source("remote").store.forget_failure()
    writing.change_text(both, NOTE, lambda text: f"{text} and more")
    assert on_disk(folder) == {"plan.md": b"kept and more"}


@each(OpenSsh)
def test_a_move_to_a_remote_that_drops_keeps_the_original_and_can_be_finished(
    both, server, root, folder, monkeypatch
):
    fill(root, wanted := {f"trip/{number}.md": b"%d" % number for number in range(4)})
    put = saving.put

    def drop_after(*arguments, **options):
        put(*arguments, **options)
        server.process.stop()

    try:
        with monkeypatch.context() as patch:
            patch.setattr(saving, "put", drop_after)
            with pytest.raises(Offline):
                organising.move(both, at("notes/trip"), at("remote/trip"))
    finally:
        server.process.start()
    assert (on_disk(root), len(on_disk(folder))) == (wanted, 1)

    both.source("remote").store.forget_failure()
    organising.move(both, at("notes/trip"), at("remote/trip"))
    assert (on_disk(root), on_disk(folder)) == ({}, wanted)


@each(RcloneWebdav)
def test_a_server_that_dies_between_removing_and_renaming_loses_nothing(both, folder, monkeypatch):
    saved = writing.write(both, NOTE, b"old", replacing=None)

    def half_a_move(store, path, *_, **__):
        store.remove_file(path)
        raise ConnectionResetError

    with monkeypatch.context() as patch:
        patch.setattr(WritableWebdavStore, "_move", half_a_move)
        with pytest.raises(Offline):
            writing.write(both, NOTE, b"new", replacing=saved.tag)

    temp_files.sweep(both, "remote")
    assert on_disk(folder) == {"plan.md": b"new"}


@pytest.mark.parametrize(("mode", "expected"), [("ab", [b"mine\nagent\n"]), ("r+b", [b"agent\n", b"mine\n"])])
def test_what_a_program_writes_at_the_instant_of_the_rename_is_kept(local, root, monkeypatch, mode, expected):
    fill(root, {"a.md": b"start\n"})
    rename = os.replace

    def with_company(*paths):
        with (root / "a.md").open(mode) as file:
            rename(*paths)
            file.write(b"agent\n")

    monkeypatch.setattr(os, "replace", with_company)
    writing.change_text(local, at("notes/a.md"), lambda text: "mine\n")

    assert sorted(on_disk(root).values()) == expected


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells who has a file open")
def test_twenty_writers_and_an_agent_that_appends(local, root):
    fill(root, {"a.md": b"start\n"})
    done, appended = threading.Event(), []

    def append():
        while not done.wait(0.02):
            with (root / "a.md").open("a") as file:
                appended.append(f"agent {len(appended)}")
                print(appended[-1], file=file)

    def add_line(number):
        with suppress(Conflict):
            writing.change_text(local, at("notes/a.md"), lambda text: f"{text}person {number}\n")
            return f"person {number}"

    with ThreadPoolExecutor(21) as pool:
        agent = pool.submit(append)
        try:
            acknowledged = list(filter(None, pool.map(add_line, range(20))))
        finally:
            done.set()
        agent.result()

    assert sorted((root / "a.md").read_text().splitlines()) == sorted(["start", *appended, *acknowledged])


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells who has a file open")
@each(Local)
def test_a_file_that_a_program_keeps_open_is_neither_replaced_nor_moved_away(both, root, folder):
    with (root / "app.log").open("a") as log:
        with pytest.raises(Refused, match="has it open"):
            writing.change_text(both, at("notes/app.log"), lambda text: "mine\n")
        with pytest.raises(Refused, match="has it open"):
            organising.move(both, at("notes/app.log"), at("remote/app.log"))
        log.write("later\n")

    assert (on_disk(root), on_disk(folder)) == ({"app.log": b"later\n"}, {})


def test_a_network_disk_that_grants_no_lease_is_still_written(local, root, monkeypatch):
    monkeypatch.setattr(late_writes, "_is_open_for_writing", lambda _: True)
    fill(root, {"a.md": b"old"})

    writing.change_text(local, at("notes/a.md"), str.upper)

    assert on_disk(root) == {"a.md": b"OLD"}


@each(OpenSsh)
def test_a_write_over_sftp_after_the_last_check_is_kept_beside_the_file(both, folder, monkeypatch):
    saved = writing.write(both, NOTE, b"old", replacing=None)
    monkeypatch.setattr(saving, "_require_unchanged", lambda *_: fill(folder, {"plan.md": b"theirs"}))

    writing.write(both, NOTE, b"mine", replacing=saved.tag)

    found = {name[:14]: data for name, data in on_disk(folder).items()}
    assert found == {"plan.md": b"mine", "plan (conflict": b"theirs"}
