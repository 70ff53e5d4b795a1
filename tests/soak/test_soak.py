"""Random faults under load. SOAK_FAULTS and SOAK_SEED make a longer run, or another one."""

import os
import random
import shutil
import time
from contextlib import suppress

import psutil

from tests.soak.crowd import MEMORY, WORDS, Crowd
from tests.support.files import write
from tests.support.server import eventually

FAULTS = int(os.environ.get("SOAK_FAULTS", "10"))
SEED = int(os.environ.get("SOAK_SEED", "1"))


def kill_worker(server, disk, chance):
    for child in psutil.Process(server.process.pid).children():
        with suppress(psutil.NoSuchProcess):
            child.kill()


def kill_server(server, disk, chance):
    server.process.kill()
    server.stop()
    server.start()


def damage_cache(server, disk, chance):
    cache = server.data_dir / "cache"
    files = sorted(file for file in cache.rglob("*") if file.is_file())
    with suppress(FileNotFoundError, IndexError):
        file, harm = chance.choice(files), chance.choice(["remove", "cut", "garble", "remove all"])
        if harm == "remove all":
            shutil.rmtree(cache, ignore_errors=True)
        elif harm == "remove":
            file.unlink()
        elif harm == "cut":
            os.truncate(file, file.stat().st_size // 2)
        else:
            with file.open("r+b") as opened:
                opened.write(chance.randbytes(min(file.stat().st_size, 8192)))


def take_source_away(server, disk, chance):
    away = disk.rename(disk.with_name("away"))
    disk.mkdir()
    time.sleep(chance.uniform(0.2, 2))
    away.replace(disk)


def everything(server, path, **params):
    items, cursor = [], ""
    while cursor is not None:
        page = server.api(path, limit=200, cursor=cursor, **params)
        items, cursor = items + page["items"], page["next"]
    return items


def knowledge(server):
    """What the catalog and the index hold, as the API tells it."""
    fields = ("id", "source", "path", "title", "kind", "time", "snippet")
    catalog = sorted([item[field] for field in fields] for item in everything(server, "recent"))
    return catalog, {
        word: sorted(item["id"] for item in everything(server, "search", q=word)) for word in WORDS
    }


def footprint(server):
    main = psutil.Process(server.process.pid)
    running = [main, *main.children()]
    counts = [(one.memory_info().rss / 1e6, one.num_fds(), one.num_threads()) for one in running]
    return [sum(column) for column in zip(*counts, strict=True)]


def test_nothing_is_lost_and_nothing_leaks(serve, root, tmp_path):
    chance, disk = random.Random(SEED), tmp_path / "disk"
    write(root, MEMORY, "# Beds\n\n- The soil is clay.\n")
    for number in range(60):
        write(disk, f"{number % 6}/note{number}.md", " ".join(chance.sample(WORDS, 3)))
    server = serve(root, disk, "--writable", "--no-auth", password=None)
    crowd = Crowd(server, root, SEED)
    faults = [kill_worker, kill_server, damage_cache, damage_cache, take_source_away] * FAULTS

    with crowd.busy():
        for fault in chance.sample(faults[:FAULTS], FAULTS):
            time.sleep(chance.uniform(0.3, 1.5))
            assert server.process.poll() is None, server.output
            fault(server, disk, chance)
    footprints = []
    for _ in range(2):
        with crowd.busy():
            time.sleep(max(FAULTS / 3, 4))
        eventually(
            lambda: all(source["state"] == "online" for source in server.sync().api("status")["sources"])
        )
        footprints.append(footprint(server))

    assert not crowd.faults, server.output
    assert knowledge(server) == knowledge(serve(root, disk))
    for path, texts in crowd.written.items():
        assert ((root / path).read_text() if (root / path).exists() else None) in texts
    assert crowd.kept
    assert not crowd.kept & {change["id"] for change in everything(server, "review")}
    megabytes, descriptors, threads = (after - before for before, after in zip(*footprints, strict=True))
    assert (megabytes < 40, descriptors < 20, threads < 8) == (True, True, True), footprints
