"""Changes reach the feed and the search without anyone asking for a scan."""

import os
import shutil

from tests.support.files import write
from tests.support.server import eventually


def fill(root):
    write(root, "kept/steady.md", "steady")


def finds(server, word, *paths):
    return eventually(lambda: sorted(server.paths("search", q=f'"{word}"')) == list(paths), 30)


def test_file_is_followed_from_creation_to_deletion(served):
    note = write(served.root, "new/deep/note.md", "aardvark")
    assert finds(served, "aardvark", "new/deep/note.md")

    note.write_text("buffalo!")
    assert finds(served, "buffalo", "new/deep/note.md")
    assert finds(served, "aardvark")

    (served.root / "new").rename(served.root / "moved")
    assert finds(served, "buffalo", "moved/deep/note.md")

    write(served.root, "moved/deep/note.md", "capybara")
    assert finds(served, "capybara", "moved/deep/note.md")

    shutil.rmtree(served.root / "moved")
    assert finds(served, "capybara")
    assert not [path for path in served.paths("recent") if path.endswith("note.md")]


def test_save_by_renaming_over_keeps_the_id(served):
    write(served.root, "atomic.md", "dingo")
    finds(served, "dingo", "atomic.md")
    (before,) = served.api("search", q="dingo")["items"]

    write(served.root, ".atomic.md.tmp", "echidna").replace(served.root / "atomic.md")
    finds(served, "echidna", "atomic.md")

    assert served.api(f"entries/{before['id']}")["text"] == "echidna"


def test_file_may_become_a_folder(served):
    shape = write(served.root, "shape", "ferret")
    finds(served, "ferret", "shape")

    shape.unlink()
    write(served.root, "shape/inside.md", "ferret")

    assert finds(served, "ferret", "shape/inside.md")


def test_name_that_is_not_unicode_does_not_stop_the_watching(served):
    write(served.root, os.fsdecode(b"kept/\xff.md"), "gazelle")
    eventually(lambda: served.paths("search", q="gazelle"), 30)
    write(served.root, "kept/after.md", "hamster")

    assert finds(served, "hamster", "kept/after.md")


def test_sync_is_idle_only_once_its_scan_is_searchable(served):
    for number in range(5):
        write(served.root, f"asked/{number}.md", f"iguana{number}x")
        served.sync()

        assert served.paths("search", q=f"iguana{number}x")[0] == f"asked/{number}.md"
