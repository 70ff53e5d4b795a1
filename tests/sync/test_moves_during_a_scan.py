"""Another program's move can fall between any two steps of a scan, and is followed all the same."""

import os
import posixpath
import shutil
from contextlib import contextmanager
from itertools import count

import pytest

from pocketleaf.library.household import shares
from pocketleaf.model import Location
from pocketleaf.state.moves import Moves
from pocketleaf.state.shares import Shares
from pocketleaf.sync import moves
from tests.support.files import write
from tests.support.stepping import stepping

FILES = ("a/Trip/plan.md", "a/Secret/plan.md", "a/note.md", "a/keep.md", "b/keep.md")


class Case:
    """A scanned folder of its own, from which all paths start."""

    def __init__(self, steps, root, name="case"):
        self.steps, self.top, self.name = steps, root / name, name
        for seconds, path in enumerate(FILES, 1):
            self.put(path, seconds)
        steps.scan()

    def at(self, path):
        return Location(self.steps.source.name, f"{self.name}/{path}".rstrip("/"))

    def put(self, path, seconds):
        write(self.top, path, "Words.")
        os.utime(self.top / path, (seconds, seconds))

    def rename(self, *pairs):
        for old, new in pairs:
            (self.top / old).rename(self.top / new)

    def scan(self, *folders):
        self.steps.scan_only(*(self.at(folder).path for folder in folders))

    def share(self, path):
        shares.create(self.steps.access, self.at(path), 1, "")

    def shared(self):
        return [share.location.path.partition("/")[2] for share in Shares(self.steps.access.grant).all()]

    def now_at(self, path):
        return Moves(self.steps.access.grant).now_at(self.at(path)).path.removeprefix(f"{self.name}/")

    def moves(self):
        return self.steps.library.state.database.value("SELECT count(*) FROM moves")


@pytest.fixture
def steps(root, tmp_path, monkeypatch):
    monkeypatch.setattr(moves, "WATCHER_LAG_SECONDS", 3600)
    write(root, "top.md", "So that the source is never empty.")
    with stepping(tmp_path / "data", root) as made:
        yield made


@pytest.fixture
def case(steps, root):
    return Case(steps, root)


@contextmanager
def renaming_before_call(number, case, renames):
    """Make the renames just before one look at the disk. The list that is yielded tells if it came."""
    calls, made = count(), []

    def counted(real):
        def call(*arguments, **options):
            if next(calls) == number:
                made.append(case.rename(*renames))
            return real(*arguments, **options)

        return call

    with pytest.MonkeyPatch.context() as patch:
        for name in ("scandir", "stat"):
            patch.setattr(os, name, counted(getattr(os, name)))
        yield made


def at_each_step(steps, root, shared, listed, *renames):
    """Yield a case for each step of a scan of the listed folders, with the renames made at that step."""
    for number in count():
        case = Case(steps, root, f"case{number}")
        case.share(shared)
        with renaming_before_call(number, case, renames) as made:
            case.scan(*listed)
        if not made:
            assert number > len(listed)
            return
        case.scan(*(posixpath.dirname(path) for pair in renames for path in pair))
        yield case
        # Checking it would add steps to the next case's scan.
        Shares(steps.access.grant).revoke_within(case.at(""))


@pytest.mark.parametrize("listed", [["a"], ["b"], ["a/Trip"], ["a", "a/Trip", "b"]])
@pytest.mark.parametrize(
    ("old", "new", "link"), [("a/Trip", "a/Japan", "a/Japan"), ("a", "c", "c/Trip")], ids=["itself", "above"]
)
def test_a_share_link_follows_a_renamed_folder(steps, root, listed, old, new, link):
    for case in at_each_step(steps, root, "a/Trip", listed, (old, new)):
        assert (case.shared(), case.now_at("a/Trip/plan.md")) == ([link], f"{link}/plan.md"), case.name


@pytest.mark.parametrize("listed", [["a"], ["b"]])
def test_a_share_link_follows_a_folder_whose_name_another_takes(steps, root, listed):
    for case in at_each_step(steps, root, "a/Trip", listed, ("a/Trip", "a/Japan"), ("a/Secret", "a/Trip")):
        assert case.shared() == ["a/Japan"], case.name


@pytest.mark.parametrize("listed", [["a"], ["b"], ["a", "b"]])
@pytest.mark.parametrize("name", ["note.md", "Trip"])
def test_a_move_is_followed_whichever_of_its_folders_is_listed_first(steps, root, listed, name):
    for case in at_each_step(steps, root, f"a/{name}", listed, (f"a/{name}", f"b/{name}")):
        assert case.now_at(f"a/{name}") == f"b/{name}", case.name
        # A link ends as soon as a scan misses what it shows.
        assert case.shared() in ([[f"b/{name}"], []] if "a" in listed else [[f"b/{name}"]]), case.name


def test_a_link_ends_once_a_scan_has_seen_another_folder_at_its_name(case):
    case.share("a/Trip")

    shutil.rmtree(case.top / "a/Trip")
    case.put("a/Trip/plan.md", 99)
    case.scan("a")
    assert case.shared() == []


def test_each_move_of_a_batch_is_followed_once(case):
    case.rename(("a/note.md", "b/note.md"), ("a/Trip", "a/Japan"))
    case.scan("a")
    case.rename(("a/Secret", "b/Secret"))
    case.scan("b")
    case.scan("a")
    case.scan("a", "b")

    places = [case.now_at(f"a/{name}") for name in ("note.md", "Trip", "Secret")]
    assert (places, case.moves()) == (["b/note.md", "a/Japan", "b/Secret"], 3)


def test_a_file_has_not_become_one_that_was_unpacked_with_it(case):
    case.put("a/one.md", 99)
    case.put("a/two.md", 99)
    case.scan("a")

    (case.top / "a/one.md").unlink()
    case.scan("a")
    assert case.moves() == 0


@pytest.mark.parametrize("is_full", [True, False])
def test_a_copy_that_was_made_before_a_whole_scan_or_a_while_ago_is_no_move(case, monkeypatch, is_full):
    shutil.copy2(case.top / "a/note.md", case.top / "b/note.md")
    if is_full:
        case.steps.scan()
    else:
        case.scan("b")
        monkeypatch.setattr(moves, "WATCHER_LAG_SECONDS", 0)

    (case.top / "a/note.md").unlink()
    case.scan("a")
    assert case.moves() == 0


def test_neither_end_of_a_followed_move_is_used_again(case):
    case.put("a/one.md", 99)
    case.put("a/two.md", 99)
    case.steps.scan()
    case.rename(("a/one.md", "b/one.md"), ("a/note.md", "b/note.md"))
    case.scan("a", "b")

    (case.top / "a/two.md").unlink()
    shutil.copy2(case.top / "b/note.md", case.top / "b/copy.md")
    case.scan("a", "b")
    assert case.moves() == 2


@pytest.mark.parametrize("is_missed", [True, False])
def test_a_save_that_puts_the_old_file_aside_is_no_move_in_two_scans_either(case, is_missed):
    if not is_missed:
        case.scan("a")
    case.rename(("a/note.md", "b/note.md"))
    if is_missed:
        case.scan("a")
    case.put("a/note.md", 99)
    case.scan("a", "b")

    assert case.moves() == 0


def test_moving_a_file_over_a_new_one_is_a_save(case):
    case.put("a/new.md", 99)
    case.scan("a")
    case.rename(("a/note.md", "a/new.md"))
    case.scan("a")

    assert case.moves() == 0
