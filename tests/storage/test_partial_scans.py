"""Scans that only partly work, against a WebDAV server that misbehaves on request."""

import threading
import time
from email.utils import formatdate

import pytest

from pocketleaf.backends import open_source
from pocketleaf.backends.parsing import parse_argument
from pocketleaf.model import Node, NodeType
from pocketleaf.settings import Settings
from pocketleaf.storage.concurrency import run_in_background
from tests.support.files import opened
from tests.support.server import eventually
from tests.support.servers.following import following
from tests.support.servers.scripted import multistatus, scripted

FOLDERS = [f"part-{number:02}" for number in range(60)]


class Nas:
    def __init__(self):
        self.asked = []
        self.problem = lambda request: None

    def __call__(self, request):
        self.asked.append((request.command, request.path))
        if answer := self.problem(request):
            return answer
        if request.command == "GET":
            return 200, {}, "a note"
        if request.headers["Depth"] == "0":
            return multistatus(request.path)
        if request.path == "/":
            return multistatus("/", *(f"/{name}/" for name in FOLDERS))
        return multistatus(request.path, request.path + "note.md")

    def reads(self):
        return [path for command, path in self.asked if command == "GET"]


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    nas = Nas()
    with scripted(nas) as address:
        table = {"url": f"webdav://{address}", "timeout": 1.5, "concurrency": 4}
        with following(tmp_path_factory.mktemp("data"), remote=table) as leaf:
            yield nas, leaf


@pytest.fixture
def nas(running):
    nas, leaf = running
    nas.problem = lambda request: None
    leaf.rescan()
    nas.asked.clear()
    return nas


@pytest.fixture
def leaf(running):
    return running[1]


def test_subfolders_that_start_timing_out_end_the_scan_soon(nas, leaf):
    healed = threading.Event()
    nas.problem = lambda request: request.path >= "/part-20" and healed.wait(30) and None
    leaf.rescan()
    state, tried = leaf.state(), {path for _, path in nas.asked if path >= "/part-20"}
    healed.set()

    assert "did not answer" in state.error
    assert state.files == len(FOLDERS)
    assert len(tried) < 20
    leaf.recover()
    assert nas.reads() == []


@pytest.mark.parametrize(
    "answer",
    [(500, {}, ""), (403, {}, ""), (207, {}, multistatus("/part-03/", "/part-03/note.md")[2][:-40])],
    ids=["server error", "forbidden", "cut off"],
)
def test_one_bad_folder_is_named_and_kept_and_stops_no_other(nas, leaf, answer):
    nas.problem = lambda request: request.path == "/part-03/" and answer
    leaf.rescan()

    assert leaf.state().online
    assert "skipped the folder part-03" in leaf.state().warning
    assert leaf.text("part-03/note.md") == "a note"
    assert ("PROPFIND", "/part-59/") in nas.asked

    nas.problem = lambda request: None
    leaf.rescan()
    assert leaf.state().warning is None
    assert nas.reads() == []


def test_refused_login_deletes_nothing_and_is_not_hammered(nas, leaf):
    nas.problem = lambda request: (401, {"WWW-Authenticate": "Basic"}, "")
    leaf.rescan()
    time.sleep(1.5)

    assert "refused the login" in leaf.state().error
    assert leaf.state().files == len(FOLDERS)
    assert len(nas.asked) == 1

    nas.problem = lambda request: None
    leaf.rescan()
    assert leaf.state().online
    assert nas.reads() == []


def test_root_that_is_suddenly_empty_is_offline(nas, leaf):
    nas.problem = lambda request: request.path == "/" and multistatus("/")
    leaf.rescan()

    assert "suddenly empty" in leaf.state().error
    assert leaf.state().files == len(FOLDERS)


def test_read_that_hangs_holds_up_no_other_file(root):
    asked, healed = threading.Event(), threading.Event()
    with scripted(lambda request: asked.set() or (healed.wait(60) and (200, {}, "a note"))) as address:
        source = open_source(parse_argument(f"webdav://{address}"), Settings(root))
        hanging = run_in_background(lambda: source.file("a.md", Node("a.md", NodeType.FILE, 6)).text)
        assert asked.wait(15)

        assert opened(root, "plan.md", "the plan").text == "the plan"
        assert not hanging.done()
        healed.set()
        assert hanging.result() == "a note"
        source.store.close()


def test_read_that_breaks_off_once_is_made_again(nas, leaf):
    def problem(request):
        if request.command == "GET":
            return (200, {"Content-Length": 6}, "a n") if len(nas.reads()) < 3 else (200, {}, "edited")
        return request.path == "/part-05/" and multistatus(request.path, "/part-05/note.md", tag="2")

    nas.problem = problem
    leaf.rescan()

    assert eventually(lambda: leaf.text("part-05/note.md") == "edited")


def test_file_is_not_read_within_the_second_that_its_time_names(nas, leaf):
    """An edit later in that second would change neither its time nor, perhaps, its size."""
    saved, read = [], []

    def problem(request):
        if request.command == "GET" and request.path == "/part-07/note.md":
            read.append(time.time())
        elif request.path == "/part-07/":
            saved.append(int(time.time()))
            return multistatus(request.path, "/part-07/note.md", tag="", modified=formatdate(saved[0]))
        return None

    nas.problem = problem
    leaf.rescan()

    assert read[0] >= saved[0] + 1
