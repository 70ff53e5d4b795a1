"""Random faults under load. SOAK_FAULTS and SOAK_SEED make a longer run, or another one."""

import os
import random
import time
from functools import partial

import psutil
import pytest

from tests.soak.crowd import MEMORY, WORDS, Crowd
from tests.soak.faults import Faults
from tests.support.disk import small_disk
from tests.support.files import write
from tests.support.laptops import Laptop, turn
from tests.support.server import Server, eventually

FAULTS = int(os.environ.get("SOAK_FAULTS", "10"))
SEED = int(os.environ.get("SOAK_SEED", "1"))


def everything(server, path, **params):
    items, cursor = [], ""
    while cursor is not None:
        page = server.api(path, limit=200, cursor=cursor, **params)
        items, cursor = items + page["items"], page["next"]
    return items


def knowledge(server):
    """What the catalog and the index hold, as the API tells it."""
    fields = ("id", "source", "path", "title", "kind", "time", "snippet")
    listed = partial(everything, server, source=["notes", "disk"])
    catalog = sorted([item[field] for field in fields] for item in listed("recent"))
    return catalog, {word: sorted(item["id"] for item in listed("search", q=word)) for word in WORDS}


def footprint(server):
    main = psutil.Process(server.process.pid)
    running = [main, *main.children()]
    counts = [(one.memory_info().rss / 1e6, one.num_fds(), one.num_threads()) for one in running]
    return [sum(column) for column in zip(*counts, strict=True)]


@pytest.fixture
def faults(root, tmp_path):
    chance, disk = random.Random(SEED), tmp_path / "disk"
    write(root, MEMORY, "# Beds\n\n- The soil is clay.\n")
    for number in range(60):
        write(disk, f"{number % 6}/note{number}.md", " ".join(chance.sample(WORDS, 3)))
    with small_disk(tmp_path / "soaked/data", "128m") as (through, data):
        server = Server(tmp_path / "soaked", root, disk, "--writable", through=through)
        try:
            yield Faults(server.start().idle(), data, disk, chance)
        finally:
            server.stop()


@pytest.mark.timeout(300 + 10 * FAULTS)
def test_nothing_is_lost_and_nothing_leaks(faults, serve, root, tmp_path):
    server, laptop = faults.server, Laptop(faults.server, "laptop", tmp_path / "laptop")
    crowd = Crowd(server, root, laptop, SEED)

    with crowd.busy(), laptop.running():
        for fault in faults.choose(FAULTS):
            time.sleep(faults.chance.uniform(0.3, 1.5))
            faults.restart_if_ended_by_the_system()
            assert server.process.poll() is None, server.output
            fault()
        time.sleep(1)
        faults.restart_if_ended_by_the_system()
    footprints = []
    for _ in range(2):
        with crowd.busy():
            time.sleep(max(FAULTS / 3, 4))
        eventually(
            lambda: all(source["state"] == "online" for source in server.sync().api("status")["sources"])
        )
        footprints.append(footprint(server))

    assert not crowd.faults, "\n".join(crowd.faults)
    assert knowledge(server) == knowledge(serve(root, faults.disk))
    laptop.append(crowd.transcript, turn("And now the quince.", laptop.home))
    laptop.exchange()
    assert laptop.on_server(crowd.transcript).decode() == laptop.read(crowd.transcript)
    assert laptop.found("quince") == [crowd.transcript]
    for path, texts in crowd.written.items():
        assert ((root / path).read_text() if (root / path).exists() else None) in texts
    assert crowd.kept
    assert not crowd.kept & {change["id"] for change in everything(server, "review")}
    megabytes, descriptors, threads = (after - before for before, after in zip(*footprints, strict=True))
    assert (megabytes < 40, descriptors < 20, threads < 8) == (True, True, True), footprints
