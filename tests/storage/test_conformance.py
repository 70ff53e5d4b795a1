"""What every store promises, on every backend."""

import os
import random
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from pocketleaf.errors import NotFound, Offline, Refused
from pocketleaf.model import NodeType
from pocketleaf.storage import names
from tests.support.files import write
from tests.support.server import eventually
from tests.support.servers import kinds, nas
from tests.support.servers.every_kind import KINDS

AWKWARD = [
    *("name #1", "why?.md", "a+b.txt", "a b.txt", "a%20b.txt", "50% a", "report[1].md", "report1.md", "*"),
    *(
        "caf\u00e9.md",
        "re\u0301sume\u0301.md",
        "東京 🍃.md",
        "ends with space ",
        " starts with space",
        "-rf",
        "~",
    ),
    *('it\'s "so" <b>&amp;', "back\\slash", "a;b=c,d", "x?versionId=1", "..dots..", "c:d", "n" * 200),
]
THEN = 1_700_000_000
DATA = random.Random(1).randbytes(2_500_000)


def needs(ability):
    return pytest.mark.parametrize("kind", [kind for kind in KINDS if ability in kind.can], indirect=True)


@pytest.fixture(scope="module", params=KINDS, ids=lambda kind: kind.__name__)
def kind(request):
    return request.param


@pytest.fixture(scope="module")
def store(servers, kind, tmp_path_factory):
    """One tree, which no test changes."""
    server = servers(kind)
    root = server.folder / "sample"
    if not root.exists():
        _fill(root, server.can)
        server.publish("sample", THEN)
    with closing(kinds.open_store(server.table("sample"), tmp_path_factory.mktemp("data"))) as store:
        store.refresh()
        yield store


def awkward(can):
    names = [name for name in AWKWARD if "dot names" in can or name[0] != "."]
    return [name for name in names if "any name" in can or not re.search(r'[\\:*?"<>]|[ .]$', name)]


def _fill(root, can):
    for name in awkward(can):
        write(root, f"files/{name}", name)
        write(root, f"folders/{name}/inside.md", name)
    for number in range(1100):
        write(root, f"many/{number}.md")
    write(root, "data.bin", DATA)
    write(root, "empty.txt")
    os.utime(write(root, "docs/plan.md", "the plan"), (THEN, THEN))
    write(root, "docs-old/plan.md", "an old plan")
    (root / "hollow").mkdir()
    if "byte names" in can:
        write(root, os.fsdecode(b"bytes/caf\xe9/\xff.md"), "latin")
        write(root, "bytes/line\nbreak\t.md", "broken")
    if "pipes" in can:
        os.mkfifo(root / "pipe.txt")
    if "links" in can:
        write(root.parent, "sample-private/diary.md", "private")
        (root / "links").mkdir()
        targets = {"file.md": "../docs/plan.md", "folder": "../docs", "broken": "gone", "loop": "loop"}
        targets |= {"out": "../../sample-private", "out.md": root.parent / "sample-private/diary.md"}
        for name, target in targets.items():
            (root / "links" / name).symlink_to(target)


def listed(store, path):
    return {node.name: node for node in store.list(path)}


def read(store, path, start=0, end=10**9):
    return b"".join(store.stream(path, start, end))


def test_awkward_file_names_list_and_read_as_themselves(store, kind):
    assert sorted(listed(store, "files")) == sorted(awkward(kind.can))
    for name in awkward(kind.can):
        assert store.stat(f"files/{name}").name == name
        assert read(store, f"files/{name}") == name.encode()


def test_awkward_folder_names_open_as_themselves(store, kind):
    assert sorted(node.name for node in store.list("folders") if node.is_folder) == sorted(awkward(kind.can))
    for name in awkward(kind.can):
        assert list(listed(store, f"folders/{name}")) == ["inside.md"]
        assert read(store, f"folders/{name}/inside.md") == name.encode()


def test_listing_and_stat_agree_on_size_time_and_version(store, kind):
    [node] = store.list("docs")

    assert (node.name, node.type, node.size) == ("plan.md", NodeType.FILE, 8)
    # A real bucket knows only when an object was put there.
    assert node.modified > THEN if kind is nas.Minio else node.modified == THEN
    assert node.version
    assert store.stat("docs/plan.md") == node


def test_root_and_folders_are_folders(store):
    assert store.stat("").is_folder
    assert store.stat("docs").is_folder
    assert listed(store, "")["docs"].is_folder
    store.check()


def test_long_listing_is_whole(store):
    assert sorted(node.name for node in store.list("many")) == sorted(f"{n}.md" for n in range(1100))


def test_ranges_give_exactly_their_bytes(store):
    size = len(DATA)
    ranges = [(0, 2), (5, 5), (1, size - 1), (2**20 - 1, 2**20 + 1), (size - 1, size + 9), (size, size + 9)]
    for start, end in [*ranges, (0, size)]:
        assert read(store, "data.bin", start, end) == DATA[start:end], (start, end)


def test_empty_file_reads_as_nothing(store):
    assert listed(store, "")["empty.txt"].type is NodeType.FILE
    assert store.stat("empty.txt").size == 0
    assert read(store, "empty.txt") == b""


@needs("empty folders")
def test_empty_folder_is_not_a_missing_one(store):
    assert store.stat("hollow").is_folder
    assert store.list("hollow") == []


@pytest.mark.parametrize("path", ["gone", "doc", "docs/gone.md", "gone/deeper", "docs/plan.md/below", "d*"])
def test_what_is_missing_is_not_found(store, path):
    for call in (store.list, store.stat, lambda path: read(store, path)):
        with pytest.raises(NotFound):
            call(path)


def test_file_is_not_listed_as_a_folder(store):
    with pytest.raises(NotFound):
        store.list("docs/plan.md")


def test_many_threads_get_their_own_answers(store):
    with ThreadPoolExecutor(12) as pool:
        found = pool.map(lambda start: read(store, "data.bin", start, start + 999), range(0, 24_000, 1000))

        assert list(found) == [DATA[start : start + 999] for start in range(0, 24_000, 1000)]


def test_abandoned_streams_leave_the_store_usable(store):
    for _ in range(3):
        with closing(store.stream("data.bin", 0, len(DATA))) as chunks:
            assert DATA.startswith(next(chunks))

    assert read(store, "docs/plan.md") == b"the plan"


@needs("byte names")
def test_names_that_are_not_utf8_open(store):
    folder, file = names.from_bytes(b"caf\xe9"), names.from_bytes(b"\xff.md")

    assert set(listed(store, "bytes")) == {folder, "line\nbreak\t.md"}
    assert list(listed(store, f"bytes/{folder}")) == [file]
    assert read(store, f"bytes/{folder}/{file}") == b"latin"
    assert read(store, "bytes/line\nbreak\t.md") == b"broken"


@needs("pipes")
def test_pipe_is_listed_and_never_opened(store):
    assert listed(store, "")["pipe.txt"].type is NodeType.OTHER
    with pytest.raises(Refused):
        read(store, "pipe.txt")


@needs("links")
def test_links_inside_the_source_are_followed(store):
    links = listed(store, "links")

    assert (links["file.md"].type, links["file.md"].size, links["file.md"].link) == (NodeType.FILE, 8, True)
    assert (links["folder"].is_folder, links["folder"].link) == (True, True)
    assert store.real_path("links/folder/plan.md") == "docs/plan.md"
    assert read(store, "links/file.md") == read(store, "links/folder/plan.md") == b"the plan"


@needs("links")
def test_links_that_lead_out_or_nowhere_are_not_followed(store):
    links = listed(store, "links")

    assert {links[name].type for name in ("out", "out.md", "broken", "loop")} == {NodeType.OTHER}
    for path in ("links/out", "links/out.md", "links/out/diary.md"):
        for call in (store.list, store.stat, store.real_path, lambda path: read(store, path)):
            with pytest.raises(Refused, match="leads out of this source"):
                call(path)
    for path in ("links/broken", "links/loop"):
        with pytest.raises((NotFound, Refused)):
            read(store, path)


def test_changes_show_and_only_they_alter_versions(server, folder, connect):
    for name in ("kept.md", "edited.md", "removed.md", "sub/removed.md"):
        write(folder, name, "one", age=100)
    server.publish(folder.name)
    store = connect(server.table(folder.name))
    store.refresh()
    before = listed(store, "")

    write(folder, "edited.md", "two")
    write(folder, "added.md", "new")
    (folder / "removed.md").unlink()
    shutil.rmtree(folder / "sub")
    server.publish(folder.name)
    store.refresh()

    eventually(lambda: set(listed(store, "")) == {"kept.md", "edited.md", "added.md"})
    assert listed(store, "")["kept.md"] == before["kept.md"]
    assert listed(store, "")["edited.md"].version != before["edited.md"].version
    assert read(store, "edited.md") == b"two"


def test_missing_root_is_offline_not_empty(server, connect):
    store = connect(server.table("absent"))

    with pytest.raises(Offline, match="absent"):
        store.check()
    for call in (store.list, store.stat):
        store = connect(server.table("absent"))
        with pytest.raises(Offline):
            getattr(store, call.__name__)("docs")
