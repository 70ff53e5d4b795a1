"""A selection is moved one thing at a time, and a busy worker may not have seen the things before."""

from contextlib import closing
from itertools import permutations

from pocketleaf import bootstrap
from pocketleaf.backends.parsing import parse_table
from pocketleaf.library.access import Access
from pocketleaf.library.writing import links, organising
from pocketleaf.settings import Settings
from tests.support.disk import fill, on_disk
from tests.support.servers.following import following

ORDERS = list(permutations(("a.md", "b.md", "pictures")))
NOTES = {"a.md": b"[b](b.md) ![](pictures/c.png)", "b.md": b"[a](a.md)", "pictures/c.png": b"\x89PNG"}


def test_things_that_move_together_keep_their_links_while_no_scan_runs(root, tmp_path, monkeypatch):
    monkeypatch.setattr(links, "CATCH_UP_SECONDS", 0)
    for number in range(len(ORDERS)):
        fill(root / str(number), NOTES | {"index.md": b"[a](a.md) [b](b.md)"})
    data, table = tmp_path / "data", {"url": str(root), "writable": True}
    with following(data, remote=table) as running:
        running.first_scan()

    with closing(bootstrap.open_library(Settings(data))) as library:
        library.open_sources(Settings(data, (parse_table("remote", table, data),)))
        for number, order in enumerate(ORDERS):
            for name in order:
                access = Access.unrestricted(library)
                top = access.readable.locate(f"remote/{number}")
                assert not organising.move(access, top.child(name), top.child(f"new/{name}")).links.broken

            moved = {f"new/{path}": data for path, data in NOTES.items()}
            assert on_disk(root / str(number)) == moved | {"index.md": b"[a](new/a.md) [b](new/b.md)"}, order
