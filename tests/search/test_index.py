import pytest
from whoosh.filedb.filestore import FileStorage
from whoosh.query import Phrase, Term

from pocketleaf.errors import Rebuilding
from pocketleaf.search import contents
from pocketleaf.search.cache import Cache
from pocketleaf.search.codec import INDEX_NAME
from pocketleaf.search.searcher import Searcher
from pocketleaf.search.writer import IndexWriter
from tests.support.index import note


def test_whooshs_own_searcher_reads_the_index(index):
    gone, kept = note("a.md", "night train"), note("b.md", "a night train, a train")
    index.add(gone, kept, note("c.md", "train at night"))
    index.remove(gone)

    with FileStorage(str(index.folder)).open_index(INDEX_NAME).searcher() as searcher:
        assert len(searcher.search(Term("text", "train"))) == 2
        assert [hit["id"] for hit in searcher.search(Phrase("text", ["night", "train"]))] == [kept.id]


def test_many_small_commits_leave_few_segments(index):
    for number in range(200):
        index.add(note(f"{number % 50}.md", f"draft{number}"))

    assert len(contents.read(index.folder)[1]) <= 4
    assert (index.search("draft").total, index.paths("draft199 ")[0]) == (50, "49.md")
    while index.writer.tidy():
        pass
    assert len(contents.read(index.folder)[1]) == 1


def test_index_outlasts_a_restart_but_not_its_catalog(index):
    index.add(note("a.md", "tulip"))

    assert not IndexWriter(index.folder, "first").fresh
    assert IndexWriter(index.folder, "second").fresh


@pytest.mark.parametrize("pattern", ["*.seg", "*.toc"])
@pytest.mark.parametrize("damage", [lambda data: data[: len(data) // 2], lambda data: b""])
def test_damage_is_noticed_and_the_index_made_again(index, pattern, damage):
    index.add(note("a.md", "tulip"))
    file = next(index.folder.glob(pattern))
    file.write_bytes(damage(file.read_bytes()))

    with pytest.raises(Rebuilding):
        Searcher(index.folder).tags(["notes"], 1)
    assert not index.writer.healthy()
    assert IndexWriter(index.folder, "first").fresh


def test_cache_keeps_to_its_size_and_to_what_is_used():
    cache = Cache(10_000)
    for number in range(100):
        cache.get(number, lambda: memoryview(bytes(2000)))
        cache.get("often", lambda number=number: number)

    assert cache.size <= 10_000
    assert cache.get("often", lambda: "made again") == 0
