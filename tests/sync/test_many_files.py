"""Many waiting files are read and indexed by processes on every core."""

from contextlib import suppress

import psutil

from pocketleaf.sync.lanes import MANY_SMALL
from tests.support.files import write
from tests.support.server import eventually

COUNT = 2 * MANY_SMALL
TOKEN = "ghp_" + "a1B2" * 9


def fill(root):
    for number in range(COUNT):
        write(root, f"notes/{number}.md", f"# Bulb {number}\n\ntulip last{number}")


def helpers_of(worker):
    found = {}
    for child in worker.children():
        with suppress(psutil.Error, IndexError):
            found[child] = child.cmdline()[-2]
    return found


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def worker_of(server):
    (worker,) = eventually(psutil.Process(server.process.pid).children)
    return worker


def test_other_processes_read_files_as_the_worker_does_and_then_end(serve, root):
    fill(root)
    write(root, "notes/key.md", f"crocus {TOKEN}")
    server = serve(root, wait=False)
    worker = worker_of(server)

    eventually(lambda: "reader" in helpers_of(worker).values())
    server.idle()

    assert server.api("search", q="tulip")["total"] == COUNT
    assert [each["title"] for each in server.api("search", q="last7 ")["items"]] == ["Bulb 7"]
    assert TOKEN not in server.client.get("/search", params={"q": "crocus"}).text
    eventually(lambda: not worker.children())


def test_first_indexing_outlasts_a_killed_worker_and_leaves_no_process_behind(serve, root):
    fill(root)
    server = serve(root, wait=False)
    worker = worker_of(server)

    helpers = eventually(lambda: helpers_of(worker))
    worker.kill()

    eventually(lambda: all(map(has_ended, helpers)))
    assert server.idle().api("search", q="tulip")["total"] == COUNT


def test_the_rebuilding_of_a_damaged_index_outlasts_a_killed_worker(serve, root):
    for number in range(40):
        write(root, f"{number}.txt", "tulip bulbs " * 4000 + f"last{number}")
    server = serve(root)
    worker = worker_of(server)
    eventually(lambda: not worker.children())

    (server.data_dir / "cache/index/generation").unlink()
    helpers = eventually(worker.children)
    worker.kill()

    eventually(lambda: all(map(has_ended, helpers)))
    assert server.idle().api("search", q="tulip")["total"] == 40
    assert server.paths("search", q="last7 ") == ["7.txt"]


def test_first_indexing_outlasts_a_killed_reader(serve, root):
    fill(root)
    server = serve(root, wait=False)
    worker = worker_of(server)

    eventually(lambda: [each for each, name in helpers_of(worker).items() if name == "reader"])[0].kill()

    assert server.idle().api("search", q="tulip")["total"] == COUNT
