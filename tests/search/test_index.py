import subprocess
import sys
import threading
from datetime import UTC, datetime
from queue import Queue

import psutil
import pytest

from pocketleaf.errors import Rebuilding
from pocketleaf.library.index import IndexView
from pocketleaf.model import SourceName, SourceSet
from pocketleaf.search import toc, writer
from pocketleaf.search.searcher import Searcher
from pocketleaf.search.snapshot import LruCache
from pocketleaf.search.writer import IndexWriter
from tests.support.index import note


def test_many_small_commits_leave_few_segments(index):
    for number in range(200):
        index.add(note(f"{number % 50}.md", f"draft{number}"))

    assert len(toc.read(index.folder)[1]) <= 4
    assert (index.search("draft").total, index.paths("draft199 ")[0]) == (50, "49.md")
    while index.writer.merge_once():
        pass
    assert len(toc.read(index.folder)[1]) == 1


def test_a_new_time_outlasts_a_restart_and_a_merge(index):
    moved, other = note("moved.md", "quince"), note("other.md", "quince")
    index.add(moved)
    index.add(other)
    index.writer.commit(None, [], {moved.id: datetime(2026, 2, 1, tzinfo=UTC).timestamp()})
    assert index.paths("quince after:2026-01") == ["moved.md"]

    assert IndexWriter(index.folder, "first").merge_once()

    assert index.paths("quince after:2026-01") == ["moved.md"]
    assert index.paths("quince before:2026-01") == ["other.md"]


def test_index_outlasts_a_restart_but_not_its_catalog(index):
    index.add(note("a.md", "tulip"))

    assert not IndexWriter(index.folder, "first").is_new
    assert IndexWriter(index.folder, "second").is_new


@pytest.mark.parametrize("pattern", ["*.seg", "*.toc"])
@pytest.mark.parametrize("damage", [lambda data: data[: len(data) // 2], lambda data: b""])
def test_damage_is_noticed_and_the_index_made_again(index, pattern, damage):
    index.add(note("a.md", "tulip"))
    file = next(index.folder.glob(pattern))
    file.write_bytes(damage(file.read_bytes()))

    with pytest.raises(Rebuilding):
        Searcher(index.folder).tags(["notes"], 1)
    assert not index.writer.is_intact()
    assert IndexWriter(index.folder, "first").is_new


def test_what_fills_a_new_index_is_queued_before_that_can_be_read(index):
    index.add(note("a.md", "tulip"))
    next(index.folder.glob("*.toc")).write_bytes(b"")
    queued = []

    def queue():
        with pytest.raises(Rebuilding):
            toc.read(index.folder)
        queued.append(True)

    assert IndexWriter(index.folder, "first", queue).is_new
    assert queued == [True]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells what a mapping holds")
def test_the_pages_that_a_search_has_read_are_released(index):
    def resident():
        return sum(
            each.rss for each in psutil.Process().memory_maps() if each.path.startswith(str(index.folder))
        )

    index.add(note("a.md", "tulip"))
    assert index.paths("tulip") == ["a.md"]
    assert resident()

    index.searcher.release_pages()

    assert not resident()
    assert index.paths("tulip") == ["a.md"]


def test_neither_a_start_nor_a_hook_waits_for_the_checksums(index, monkeypatch):
    entry, checks = note("a.md", "tulip"), Queue()
    index.add(entry)
    monkeypatch.setattr(index.searcher, "verify", lambda: checks.put(threading.current_thread()))
    view = IndexView(lambda: index.searcher, SourceSet([SourceName("notes", "1")]), None, None)

    view.warm_up()
    assert view.candidates(["tulip"], 1, ids=[entry.id]).ids == [entry.id]
    assert checks.empty()

    view.candidates(["quince"], 1, ids=[entry.id], can_wait=True)
    assert checks.get_nowait() is threading.current_thread()

    view.candidates(["quince"], 1, ids=[entry.id])
    assert checks.get(timeout=60) is not threading.current_thread()


def test_cache_keeps_to_its_size_and_to_what_is_used():
    cache = LruCache(10_000)
    for number in range(100):
        cache.get(number, lambda: memoryview(bytes(2000)))
        cache.get("often", lambda number=number: number)

    assert cache.size <= 10_000
    assert cache.get("often", lambda: "made again") == 0


def test_numpy_and_whoosh_load_only_with_the_searcher():
    script = """
import sys
from pocketleaf import search

print(sorted({"numpy", "whoosh"} & sys.modules.keys()))
search.Searcher
print(sorted({"numpy", "whoosh"} & sys.modules.keys()))
"""
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)

    assert printed.splitlines() == ["[]", "['numpy', 'whoosh']"]


def test_segments_do_not_pile_up_while_commits_leave_no_pause(index, monkeypatch):
    monkeypatch.setattr(writer, "QUICK_MERGE_BYTES", 0)
    for number in range(3 * writer.MAX_UNMERGED):
        index.add(note(f"{number}.md", "tulip"))

    assert len(toc.read(index.folder)[1]) <= writer.MAX_UNMERGED
    assert index.search("tulip").total == 3 * writer.MAX_UNMERGED
