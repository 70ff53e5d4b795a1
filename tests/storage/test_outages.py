"""Each server is stopped or frozen in the middle of a scan and of a download, and then comes back."""

import random
from contextlib import closing, suppress

import pytest

from pocketleaf.errors import Offline
from pocketleaf.library import files, folders
from tests.support.files import write
from tests.support.server import eventually
from tests.support.servers import kinds, nas
from tests.support.servers.following import following
from tests.support.servers.relay import Relay

SERVERS = [kinds.OpenSsh, kinds.RcloneS3, kinds.RcloneWebdav, kinds.WsgiDav, nas.Samba, kinds.Ftp]
FAULTS = ["stopped", "frozen"]
TIMEOUT = 1.5
NOTE = "saved words" + " " * 60_000
FOLDERS = 12
BIG = 48 * 2**20


def big_file(server, folder):
    with (folder / "film.bin").open("wb") as file:
        file.truncate(BIG)
    server.publish(folder.name)


@kinds.each(*SERVERS)
def test_fault_during_a_scan_deletes_nothing_and_causes_no_reread(server, folder, tmp_path):
    for number in range(FOLDERS):
        write(folder, f"part {number}/note.md", NOTE, age=3600)  # A newer one would be read twice.
    server.publish(folder.name)
    with Relay(server.port) as relay:
        table = server.table(folder.name, relay.port) | {"timeout": TIMEOUT}
        with following(tmp_path / "data", remote=table) as leaf:
            leaf.first_scan()
            before = relay.bytes_down
            leaf.rescan()
            listing_bytes = relay.bytes_down - before
            assert listing_bytes < len(NOTE), "an unchanged rescan reads no file"

            for fault in FAULTS:
                relay.hold_after(listing_bytes // 3)
                leaf.library.supervisor.scan(["remote"])
                assert relay.held.wait(15)
                with getattr(server.process, fault)():
                    relay.release(drop=True)
                    eventually(lambda: not leaf.state().online)

                    assert leaf.state().files == FOLDERS
                    assert leaf.text("part 7/note.md").startswith("saved words")
                    known = folders.children(leaf.access, leaf.at("remote"), folders.Order.NAME, None, 50)
                    assert len(known.items) == FOLDERS
                    before = relay.bytes_down
                leaf.recover()

                assert leaf.state().files == FOLDERS
                assert relay.bytes_down - before < len(NOTE)


@kinds.each(*SERVERS)
@pytest.mark.parametrize("fault", FAULTS)
def test_fault_during_a_download_is_an_error_and_the_connection_comes_back(server, folder, connect, fault):
    big_file(server, folder)
    store = connect(server.table(folder.name), timeout=TIMEOUT)

    def read():
        with suppress(Offline):
            return b"".join(store.stream("film.bin", 5, 7))

    eventually(read)
    with closing(store.stream("film.bin", 0, BIG)) as chunks:
        next(chunks)
        with getattr(server.process, fault)(), pytest.raises(Offline, match=r"127\.0\.0\.1"):
            sum(map(len, chunks))

    assert eventually(read) == b"\0\0"


@kinds.each(kinds.GitSsh, kinds.GitHttp)
def test_fault_during_a_fetch_leaves_the_mirror_readable(server, folder, tmp_path):
    write(folder, "plan.md", "the plan")
    server.publish(folder.name)
    with Relay(server.port) as relay:
        table = server.table(folder.name, relay.port) | {"timeout": TIMEOUT}
        with following(tmp_path / "data", remote=table) as leaf:
            leaf.first_scan()
            for count, fault in enumerate(FAULTS, start=1):
                write(folder, f"{fault}.bin", random.Random(fault).randbytes(1_000_000))
                server.publish(folder.name)
                relay.hold_after(200_000)
                leaf.library.supervisor.scan(["remote"])
                assert relay.held.wait(15)
                with getattr(server.process, fault)():
                    relay.release(drop=True)
                    eventually(lambda: not leaf.state().online)

                    assert leaf.state().files == count
                    assert files.open_file(leaf.access, leaf.at("remote/plan.md")).text == "the plan"
                leaf.recover()

                assert leaf.state().files == count + 1


@kinds.each(*SERVERS[:-1])
def test_two_bytes_of_a_big_file_move_little(server, folder, connect):
    big_file(server, folder)
    with Relay(server.port) as relay:
        store = connect(server.table(folder.name, relay.port))

        assert b"".join(store.stream("film.bin", 0, 2)) == b"\0\0"
        assert relay.bytes_down < 20_000


@kinds.each(*SERVERS[:-1])
def test_abandoned_download_lets_go_of_the_file(server, folder, connect):
    big_file(server, folder)
    store = connect(server.table(folder.name))

    def held():
        return str(folder / "film.bin") in server.process.open_files()

    with closing(store.stream("film.bin", 0, BIG)) as chunks:
        next(chunks)
        assert held()
    eventually(lambda: not held())


@kinds.each(kinds.RcloneWebdav)
def test_frozen_source_holds_up_no_other(server, folder, root, tmp_path):
    write(root, "plan.md", "the plan", age=100)
    slow = server.table(folder.name) | {"timeout": 600}
    with server.process.frozen(), following(tmp_path / "data", slow=slow, notes={"url": str(root)}) as leaf:
        assert eventually(lambda: leaf.text("plan.md", "notes")) == "the plan"
        assert leaf.state("slow").ticket is None, "its first scan still waits"
