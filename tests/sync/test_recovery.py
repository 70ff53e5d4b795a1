"""Damaged caches, dead workers, and disks that go away."""

import os
import random
import shutil
import sqlite3
import subprocess
from contextlib import closing
from functools import partial
from pathlib import Path

import psutil
import pytest

from tests.support.files import write
from tests.support.pages import words
from tests.support.reviewing import TOPIC
from tests.support.server import command, eventually
from tests.support.tools import Agent

FILES = ["a.md", "deep/b.md"]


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


def cut_short(file):
    file.write_bytes(file.read_bytes()[:9])


def zero_unnoticed(file):
    """As a failing disk does, which changes neither the size nor the time."""
    before = file.stat()
    with file.open("r+b") as opened:
        opened.write(bytes(before.st_size))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))


def assert_every_reader_says_so(server, agent):
    get = partial(server.client.get, params={"q": "marmalade"})
    assert "Still indexing" in words(get("/search").text)
    assert "Still indexing" in words(get("/go").text)
    assert "being built" in words(get("/recall").text)
    assert get("/api/v1/search").status_code == get("/api/v1/recall").status_code == 503
    for tool in ("search", "recall"):
        assert "being built" in agent.call(tool, query="marmalade")


def test_every_reader_of_a_damaged_index_says_so_until_it_is_rebuilt(server, root):
    write(root, "memory/deploys.md", TOPIC)
    server.sync()
    index, agent, (worker,) = server.data_dir / "cache/index", Agent(server), workers(server)
    prompt = {"hook_event_name": "UserPromptSubmit", "prompt": "Which tag do I roll back a deploy with?"}
    assert "previous tag" in agent.post("hook", **prompt).text
    for pattern, damage in (("*.seg", zero_unnoticed), ("*.toc", cut_short), ("*.toc", Path.unlink)):
        worker.suspend()
        try:
            for file in index.glob(pattern):
                damage(file)
            assert agent.post("hook", **prompt).status_code == 200
            assert_every_reader_says_so(server, agent)
            assert server.paths("files/notes") == ["deep", "memory", "a.md"]
            if damage is zero_unnoticed:
                assert "damaged" in command("search", "marmalade", "--data-dir", server.data_dir).stderr
        finally:
            worker.resume()

        assert eventually(lambda: finds_all(server))
        server.idle()
    assert "previous tag" in agent.post("hook", **prompt).text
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


def with_inotify_limit(kind, limit):
    """Gives the command that runs a program under a real limit, in a user namespace of its own."""
    script = f'echo {limit} > /proc/sys/user/max_inotify_{kind} && exec "$@"'
    through = ["unshare", "--map-root-user", "sh", "-c", script, "sh"]
    if not shutil.which("unshare") or subprocess.run([*through, "true"], check=False).returncode:
        pytest.skip("this machine allows no user namespaces")
    return through


@pytest.mark.parametrize(("kind", "limit"), [("watches", 3), ("instances", 0)])
def test_polling_takes_over_at_a_limit_of_inotify(serve, root, kind, limit):
    for number in range(20):
        write(root, f"{number}/old.md")
    server = serve(root, through=with_inotify_limit(kind, limit))

    for number in range(20):
        write(root, f"{number}/new.md", "medlar")
    # The scan that catches what a watcher misses comes only after a minute.
    eventually(lambda: len(server.paths("search", q="medlar")) == 20, 40)
    assert server.output.count(f"polled instead. Raise fs.inotify.max_user_{kind}") == 1


def test_watching_goes_on_where_the_limit_has_no_room_for_two_sets_of_watches(serve, root):
    for number in range(20):
        write(root, f"{number}/old.md")
    server = serve(root, through=with_inotify_limit("watches", 30))

    for name in ("medlar", "rosehip"):
        write(root, f"new/{name}.md", name)
        eventually(lambda name=name: server.paths("search", q=name), 40)
    assert "polled instead" not in server.output


def test_rescans_alone_keep_up_with_any_changes(serve, root, tmp_path):
    """Without a watcher, all rests on telling changed folders from unchanged ones."""
    write(root, "steady.md")
    server, chance = serve(root, through=with_inotify_limit("instances", 0)), random.Random(7)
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
