"""Mirrors of real repositories, checked against Git itself."""

import random
import shutil

import pytest

from pocketleaf.backends import open_source, remove_stale_copies
from pocketleaf.backends.parsing import parse_argument
from pocketleaf.errors import Offline
from pocketleaf.settings import Settings
from tests.support.files import write
from tests.support.servers.kinds import GitHttp, commit, each, git

THEN = 1_700_000_000


@pytest.fixture
def mirror(root, connect):
    return connect({"url": f"git+file://{root}"})


def times(store):
    store.refresh()
    return {node.name: node.modified for node in store.list("")}


def text(store, path):
    return b"".join(store.stream(path, 0, 99)).decode()


def test_each_time_is_that_of_the_last_commit_through_merges_and_fetches(root, mirror):
    chance, clock = random.Random(4), iter(range(THEN, THEN + 10**6, 100))

    def edit(side):
        write(root, f"{side}{chance.randrange(4)}.md", str(chance.random()))
        commit(root, next(clock))

    edit("main")
    for _ in range(4):
        git(root, "checkout", "-qB", "topic")
        edit("topic")
        edit("topic")
        git(root, "checkout", "-q", "main")
        edit("main")
        git(root, "merge", "-q", "--no-ff", "-m", "Merge", "topic", time=next(clock))

        names = git(root, "ls-files").split()
        assert times(mirror) == {
            name: int(git(root, "log", "-1", "--format=%ct", "--", name)) for name in names
        }


def test_branch_is_followed_and_a_missing_one_gets_the_choices(root, connect):
    write(root, "plan.md", "on main")
    commit(root)
    git(root, "checkout", "-qb", "team/drafts")
    write(root, "plan.md", "a draft")
    commit(root)
    git(root, "checkout", "-q", "main")
    drafts = connect({"url": f"git+file://{root}", "branch": "team/drafts"})
    drafts.refresh()

    assert text(drafts, "plan.md") == "a draft"
    with pytest.raises(Offline, match=r"no branch typo\. Set branch to one of: main, team/drafts"):
        connect({"url": f"git+file://{root}", "branch": "typo"}).check()


def test_rewritten_history_is_followed(root, mirror):
    write(root, "plan.md", "first")
    commit(root, THEN)
    write(root, "mistake.md")
    commit(root, THEN + 1)
    mirror.refresh()
    git(root, "reset", "-q", "--hard", "HEAD~")

    assert times(mirror) == {"plan.md": THEN}


def test_repository_without_commits_says_so(root, mirror):
    git(root, "init", "-q")

    with pytest.raises(Offline, match="no commits yet"):
        mirror.refresh()


@pytest.mark.parametrize("damage", ["*.json", "blobs/*", "repository/objects/**/*.pack"])
@each(GitHttp)
def test_damaged_mirror_is_mended(server, folder, connect, damage):
    root, mirror = folder, connect(server.table(folder.name))
    write(root, "plan.md", "the plan")
    commit(root)
    mirror.refresh()
    [file] = mirror.copy_dir.glob(damage)
    file.unlink()
    file.write_bytes(b"junk")
    write(root, "new.md", "new")
    commit(root)
    mirror.refresh()

    assert (text(mirror, "plan.md"), text(mirror, "new.md")) == ("the plan", "new")


def test_deleted_cache_is_fetched_again(root, mirror):
    write(root, "plan.md", "the plan")
    commit(root)
    mirror.refresh()
    shutil.rmtree(mirror.copy_dir.parent)

    with pytest.raises(Offline):
        mirror.list("")
    assert list(times(mirror)) == ["plan.md"]


def test_mirror_of_a_former_source_is_deleted(root, mirror, tmp_path):
    commit(root)
    kept = open_source(parse_argument(f"kept=git+file://{root}"), settings := Settings(tmp_path / "data"))
    for store in (mirror, kept.store):
        store.refresh()
    remove_stale_copies([kept], settings)

    assert list(mirror.copy_dir.parent.iterdir()) == [kept.store.copy_dir]


@pytest.mark.parametrize("option", ["--depth=1", "--filter=blob:none", "--filter=tree:0"])
def test_shallow_and_partial_clones_are_read_and_followed(root, tmp_path, connect, option):
    for number in range(3):
        write(root, "deep/plan.md", f"plan {number}")
        commit(root, THEN + number)
    git(root, "config", "uploadpack.allowFilter", "true")
    clone = tmp_path / "clone"
    git(tmp_path, "clone", "-q", option, f"file://{root}", clone)
    store = connect({"url": f"git+file://{clone}"})

    assert (times(store), text(store, "deep/plan.md")) == ({"deep": THEN + 2}, "plan 2")
    assert store.git_log("", "").commits[0].time == THEN + 2

    write(clone, "deep/plan.md", "plan 3")
    commit(clone, THEN + 3)
    assert (times(store), text(store, "deep/plan.md")) == ({"deep": THEN + 3}, "plan 3")
    assert [found.data for found in store.commits("deep/plan.md", 99)] == [b"plan 3", b"plan 2"]


@pytest.mark.parametrize("option", ["--filter=blob:none", "--filter=tree:0"])
def test_partial_clone_without_files_says_so(root, tmp_path, connect, option):
    write(root, "plan.md")
    commit(root)
    git(root, "config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "-q", "--bare", option, f"file://{root}", "clone")

    with pytest.raises(Offline, match="as a partial clone does"):
        connect({"url": f"git+file://{tmp_path}/clone"}).refresh()
