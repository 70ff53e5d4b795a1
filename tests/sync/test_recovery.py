"""Damaged caches, dead workers, and disks that go away."""

import random
import shutil
import sqlite3
from contextlib import closing

import psutil
import pytest

from tests.support.files import write
from tests.support.pages import words
from tests.support.server import eventually

FILES = ["a.md", "deep/b.md"]
# The limit of watches is the whole machine's, so the worker gets a watcher that fails as that one would.
NO_WATCHES = """
import watchfiles

def watch(*paths, **options):
    raise OSError(28, "OS file watch limit reached")

watchfiles.watch = watch
"""


@pytest.fixture
def server(serve, root):
    for path in FILES:
        write(root, path, "marmalade")
    return serve(root)


def finds_all(server):
    response = server.client.get("/api/v1/search", params={"q": "marmalade"})
    found = sorted(item["path"] for item in response.json().get("items", []))
    assert response.status_code in (200, 503)
    assert found or response.status_code == 503 or not response.json()["complete"], "a confident nothing"
    return found == FILES


def workers(server):
    children = psutil.Process(server.process.pid).children()
    return [child for child in children if "pocketleaf.sync.worker" in child.cmdline()]


def times_read(server):
    """Every reading that stores something takes a ticket for the index."""
    with closing(sqlite3.connect(server.data_dir / "cache/catalog/catalog.db")) as catalog:
        return catalog.execute("SELECT name, seq FROM sqlite_sequence").fetchall()


def test_damaged_index_rebuilds_and_never_claims_that_nothing_matches(server):
    index = server.data_dir / "cache/index"
    for damage in (lambda toc: toc.write_bytes(toc.read_bytes()[:9]), lambda toc: toc.unlink()):
        for toc in index.glob("*.toc"):
            damage(toc)

        assert server.paths("files/notes") == ["deep", "a.md"]
        assert eventually(lambda: finds_all(server))
        server.idle()
    assert "index" in server.output


def test_cache_can_be_deleted_while_serving(server):
    ids = [item["id"] for item in server.api("recent")["items"]]
    shutil.rmtree(server.data_dir / "cache")

    assert server.client.get("/files/notes/a.md").status_code == 200
    assert eventually(lambda: "rebuilt" in server.output and finds_all(server))
    assert [item["id"] for item in server.idle().api("recent")["items"]] == ids


def test_garbled_cache_rebuilds_at_the_start(server):
    server.stop()
    for file in (server.data_dir / "cache").rglob("*"):
        if file.is_file():
            file.write_bytes(b"garbage" * 1000)

    assert finds_all(server.start().idle())


def test_restart_reads_nothing_again(server):
    before = times_read(server)
    server.stop()

    assert finds_all(server.start().idle())
    assert times_read(server) == before


def test_worker_is_restarted_and_does_not_outlive_the_server(server, root):
    (first,) = workers(server)
    first.kill()
    write(root, "later.md", "quince")
    assert eventually(lambda: server.paths("search", q="quince")) == ["later.md"]

    (second,) = workers(server)
    server.process.kill()

    assert eventually(lambda: not second.is_running() or second.status() == psutil.STATUS_ZOMBIE)


def test_swapped_root_is_offline_and_nothing_is_lost_or_read_again(server, root):
    before = times_read(server)
    away = root.rename(root.with_name("away"))
    root.mkdir()

    (source,) = server.sync().api("status")["sources"]
    assert (source["state"], source["files"]) == ("offline", 2)
    assert finds_all(server)
    assert server.paths("files/notes") == ["deep", "a.md"]
    assert "notes is offline" in words(server.client.get("/").text)

    root.rmdir()
    away.rename(root)

    assert eventually(lambda: server.api("status")["sources"][0]["state"] == "online")
    assert times_read(server.idle()) == before


def test_polling_takes_over_from_a_failed_watcher(serve, root, tmp_path):
    broken = write(tmp_path, "patch/sitecustomize.py", NO_WATCHES).parent
    server = serve(root, env={"PYTHONPATH": str(broken)})

    for word in ("medlar", "rosehip"):
        write(root, f"{word}/note.md", word)
        assert eventually(lambda word=word: server.paths("search", q=word), 30) == [f"{word}/note.md"]
    assert server.output.count("polled instead") == 1


def test_rescans_alone_keep_up_with_any_changes(serve, root, tmp_path):
    """Without a watcher, all rests on telling changed folders from unchanged ones."""
    broken = write(tmp_path, "patch/sitecustomize.py", NO_WATCHES).parent
    write(root, "steady.md")
    server, chance = serve(root, env={"PYTHONPATH": str(broken)}), random.Random(7)
    top, away = root / "top", tmp_path / "away"

    for turn in range(30):
        path = "/".join(chance.choices("ab", k=chance.randint(1, 3))) + "/note.md"
        if away.exists():
            away.rename(top)
        elif top.exists() and chance.random() < 0.3:
            top.rename(away)
        elif (top / path).exists() and chance.random() < 0.5:
            (top / path).unlink()
        else:
            write(top, path, f"turn {turn}")

        known = {item["path"]: item["snippet"] for item in server.sync().api("recent")["items"]}
        assert known == {str(file.relative_to(root)): file.read_text() for file in root.rglob("*.md")}
