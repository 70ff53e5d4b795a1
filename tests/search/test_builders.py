import psutil
import pytest

from pocketleaf.search import builders
from tests.support.index import note
from tests.support.server import eventually


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_segments_built_side_by_side_are_searchable_and_the_builders_end(index, monkeypatch):
    monkeypatch.setattr(builders, "cores", lambda: 2)
    batches = [
        [note(f"{batch}-{number}.md", f"tulip b{batch}") for number in range(50)] for batch in range(4)
    ]
    before = set(psutil.Process().children())

    with builders.Builders(index.folder) as pool:
        for segment in [pool.build(batch, apart=True) for batch in batches]:
            index.writer.commit(segment.result(), [])
        started = set(psutil.Process().children()) - before

    assert index.search("tulip").total == 200
    assert len(started) == 2
    assert all(map(has_ended, started))


@pytest.mark.skipif(builders.cores() < 2, reason="one core needs no builders")
def test_first_indexing_outlasts_a_killed_worker_and_leaves_no_builder_behind(serve, root):
    for number in range(40):
        (root / f"{number}.txt").write_text("tulip bulbs " * 4000 + f"last{number}")
    server = serve(root)
    (worker,) = psutil.Process(server.process.pid).children()

    (server.data_dir / "cache" / "index" / "generation").unlink()
    helpers = eventually(worker.children)
    worker.kill()

    eventually(lambda: all(map(has_ended, helpers)))
    assert server.idle().api("search", q="tulip")["total"] == 40
    assert server.paths("search", q="last7 ") == ["7.txt"]
