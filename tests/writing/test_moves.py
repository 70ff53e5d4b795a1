"""Trees move and are copied between every pair of backends, and no fault loses a byte."""

import itertools
import random
import shutil
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import partial
from types import SimpleNamespace

import pytest

from pocketleaf.errors import BadInput, Conflict, NoSpace, Offline, PocketleafError
from pocketleaf.library.writing import organising, temp_files, transfers, trash
from pocketleaf.storage.writer import Writer
from tests.support.disk import fill, on_disk
from tests.support.files import at
from tests.support.servers.kinds import Ftp, Local, OpenSsh, RcloneS3, RcloneSftp, RcloneWebdav, WsgiDav
from tests.support.servers.nas import Apache, NginxDav, Samba

FAULTS = ("outage", "lost reply", "crash", "full disk", "damage")
# The origin is `in/tree` in the source `one`. These are the root of `two`, and the target in it.
LAYOUTS = {
    "apart": ("-other", "tree"),
    "beside": ("", "tree"),
    "same place": ("", "in/tree"),
    "inside itself": ("", "in/tree/deep/tree"),
    "around itself": ("", "in"),
}
_numbers = itertools.count()


def pairs(*found):
    return pytest.mark.parametrize("pair", found, ids=lambda pair: "-".join(kind.__name__ for kind in pair))


# Each backend meets each other, and each further server meets a local folder.
BACKENDS = (Local, OpenSsh, RcloneS3, RcloneWebdav, Ftp)
every_pair = pairs(
    *itertools.product(BACKENDS, repeat=2),
    *(pair for kind in (RcloneSftp, WsgiDav, Apache, Samba) for pair in [(Local, kind), (kind, Local)]),
)


@pytest.fixture(scope="module")
def one_disk(tmp_path_factory):
    """Gives the running server of a kind. All of them serve the same folder."""
    disk, running = tmp_path_factory.mktemp("disk"), {}
    with ExitStack() as stack:

        def get(kind):
            if kind not in running:
                running[kind] = stack.enter_context(kind(tmp_path_factory.mktemp(kind.__name__), disk))
            return running[kind]

        yield get


@pytest.fixture
def lay_out(one_disk, open_library, pair, tmp_path):
    def make(layout, tree):
        first, second = map(one_disk, pair)
        name, (ending, target) = f"source-{next(_numbers)}", LAYOUTS[layout]
        one, two = first.folder / name, first.folder / f"{name}{ending}"
        fill(one / "in/tree", tree)
        two.mkdir(exist_ok=True)
        access = open_library(tmp_path / name, one=first.table(name), two=second.table(two.name))
        return SimpleNamespace(
            access=access,
            one=one,
            two=two,
            to=at(f"two/{target}"),
            origin=one / "in/tree",
            target=two / target,
        )

    return make


class Crash(BaseException):
    pass


class Faults:
    """Counts the calls to the stores and their writers, and makes one of them go wrong."""

    def __init__(self, fault=None, step=0):
        self.fault, self.step, self.calls = fault, step, 0

    @contextmanager
    def injected(self, access):
        with pytest.MonkeyPatch.context() as patch:
            for store in (access.source(name).store for name in access.readable):
                for name in ("list", "stat", "real_path", "stream"):
                    patch.setattr(store, name, self._wrap(getattr(store, name)))
                patch.setattr(store, "_writer", partial(self._writer, store._writer()))
            yield

    def _writer(self, real):
        def stage(path, staged, content, old):
            if self.fault == "damage" and self.calls >= self.step:
                content = replace(content, chunks=(chunk[::-1] for chunk in content.chunks))
            return self._wrap(real.stage(path, staged, content, old))

        names = (name for name in vars(Writer) if name[0] != "_")
        return SimpleNamespace(
            **{name: self._wrap(getattr(real, name)) for name in names} | {"stage": self._wrap(stage)}
        )

    def _wrap(self, call):
        def faulty(*arguments):
            self.calls += 1
            now = self.calls == self.step
            if self.fault == "crash" and self.calls >= self.step:
                raise Crash
            if now and self.fault in ("outage", "full disk"):
                raise (Offline if self.fault == "outage" else NoSpace)(self.fault)
            result = call(*arguments)
            if now and self.fault == "lost reply":
                raise Offline(self.fault)
            return result

        return faulty


def random_tree(chance):
    paths = [chance.choice(["a.md", "tree/a.md"]), chance.choice([".env", ".git/HEAD", "deep/b [1].bin"])]
    return {path: chance.randbytes(chance.randrange(8, 3000)) for path in paths}


def run(scene, action, faults):
    """Tell whether the action was reported as done."""
    with faults.injected(scene.access), suppress(PocketleafError, Crash):
        action(scene.access, at("one/in/tree"), scene.to)
        return True
    return False


def assert_nothing_is_lost(scene, tree):
    for name in ("one", "two"):
        temp_files.sweep(scene.access, name)
    trashed = [scene.one / ".pocketleaf-trash" / item.id / "tree" for item in trash.in_trash(scene.access)]
    for path, data in tree.items():
        assert data in [on_disk(place).get(path) for place in (scene.origin, scene.target, *trashed)], path


@every_pair
def test_every_byte_is_at_the_target_the_origin_or_in_the_trash(lay_out, pair):
    chance = random.Random(repr([kind.__name__ for kind in pair]))
    tree = random_tree(chance)
    whole, counted = lay_out(chance.choice(["apart", "beside"]), tree), Faults()
    assert run(whole, organising.move, counted)
    assert (on_disk(whole.target), whole.origin.exists(), trash.in_trash(whole.access)) == (tree, False, [])

    scene = lay_out(chance.choice(["apart", *LAYOUTS]), tree)
    action = chance.choice([organising.move, organising.move, organising.copy])
    run(scene, action, Faults(chance.choice(FAULTS), chance.randint(1, counted.calls)))
    assert_nothing_is_lost(scene, tree)
    assert action is organising.move or tree.items() <= on_disk(scene.origin).items()


@pairs((NginxDav, Local))
def test_a_folder_stays_in_the_trash_of_a_server_that_lists_no_dot_files(lay_out):
    scene = lay_out("apart", {"a.md": b"plan", ".git/HEAD": b"never listed"})

    organising.move(scene.access, at("one/in/tree"), scene.to)

    assert (on_disk(scene.target), scene.origin.exists()) == ({"a.md": b"plan"}, False)
    assert_nothing_is_lost(scene, {".git/HEAD": b"never listed"})


@pairs((Local, Local))
@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_at_each_step_in_turn_loses_nothing(lay_out, fault):
    tree = {"a.md": b"plan"}
    scene = lay_out("apart", tree)
    for step in itertools.count(1):
        faults = Faults(fault, step)
        done = run(scene, organising.move, faults)
        assert_nothing_is_lost(scene, tree)
        assert not done or on_disk(scene.target) == tree
        if faults.calls < step:
            break
        for folder in (scene.origin, scene.target):
            shutil.rmtree(folder, ignore_errors=True)
        for item in trash.in_trash(scene.access):
            trash.delete_for_good(scene.access, item.id)
        fill(scene.origin, tree)
    assert done


@every_pair
def test_a_move_to_where_it_is_already_changes_nothing(lay_out):
    scene = lay_out("same place", {"a.md": b"the only copy"})

    for origin, target in (("in/tree/a.md",) * 2, ("in/tree",) * 2, ("in/tree", "in/tree/deep/tree")):
        with pytest.raises((BadInput, Conflict)):
            organising.move(scene.access, at(f"one/{origin}"), at(f"two/{target}"))

    assert (on_disk(scene.one), trash.in_trash(scene.access)) == ({"in/tree/a.md": b"the only copy"}, [])


@pairs((Local, OpenSsh), (OpenSsh, RcloneWebdav), (RcloneS3, Local))
@pytest.mark.parametrize("path", ["in/tree", "in/tree/a.md"])
def test_the_only_copy_stays_where_a_servers_cache_hides_the_overlap(lay_out, monkeypatch, path):
    monkeypatch.setattr(transfers, "_require_separate", lambda *_: None)
    scene = lay_out("same place", {"a.md": b"the only copy"})

    with pytest.raises(Conflict, match="same place"):
        organising.move(scene.access, at(f"one/{path}"), at(f"two/{path}"))

    assert (on_disk(scene.one), trash.in_trash(scene.access)) == ({"in/tree/a.md": b"the only copy"}, [])


@pairs((Local, Local), (OpenSsh, Local), (RcloneS3, Local))
@pytest.mark.parametrize("path", ["a.md", "new.md"])
def test_what_is_written_during_a_move_stays(lay_out, monkeypatch, path):
    scene, move_to_trash = lay_out("apart", {"a.md": b"one"}), trash.move_to_trash

    def after_an_edit(*arguments, **options):
        fill(scene.origin, {path: b"two"})
        return move_to_trash(*arguments, **options)

    monkeypatch.setattr(trash, "move_to_trash", after_an_edit)
    with pytest.raises(Conflict, match="has changed"):
        organising.move(scene.access, at("one/in/tree"), scene.to)

    assert on_disk(scene.origin) == {"a.md": b"one"} | {path: b"two"}
