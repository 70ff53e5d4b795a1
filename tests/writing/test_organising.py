"""Moving, copying, the trash and pins, and what none of them may touch."""

import errno
import os
import shutil
from contextlib import suppress
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pocketleaf.backends.local.writer import LocalWriter
from pocketleaf.bootstrap import open_library
from pocketleaf.errors import BadInput, Conflict, NotFound, Offline, PocketleafError, Refused
from pocketleaf.library import writing
from pocketleaf.library.access import Access
from pocketleaf.library.household import shares
from pocketleaf.library.writing import organising, trash
from pocketleaf.library.writing.texts import change_text
from pocketleaf.model import SourceSet
from pocketleaf.settings.server import Settings
from pocketleaf.settings.sources import SourceSettings
from pocketleaf.state.personal import Pin
from pocketleaf.state.shares import Shares
from tests.support.disk import fill, on_disk
from tests.support.files import at

KEY = b"-----BEGIN OPENSSH PRIVATE KEY-----\nmade up\n"


@pytest.fixture
def other(tmp_path):
    (tmp_path / "other").mkdir()
    return tmp_path / "other"


@pytest.fixture
def two(open_library, root, other):
    return open_library(notes={"url": str(root)}, other={"url": str(other)})


@pytest.mark.parametrize(
    "path",
    [".env", ".ENV", "a/.git/hooks/x", ".ssh/authorized_keys", ".claude/settings.json", "x.key",
     "own/state.db", "own/new", ".pocketleaf-trash/x"],
)  # fmt: skip
def test_nothing_reaches_a_hidden_path(open_library, root, path):
    access = open_library(root / "own", notes={"url": str(root)})
    fill(root, {"a.md": b"a"})
    before, target = set(on_disk(root)), at(f"notes/{path}")

    for attempt in (
        lambda: writing.write(access, target, b"x", replacing=None),
        lambda: organising.move(access, at("notes/a.md"), target),
        lambda: organising.copy(access, at("notes/a.md"), target),
    ):
        with pytest.raises(Refused):
            attempt()
    assert {path for path in set(on_disk(root)) ^ before if not path.startswith("own/state.db-")} == set()


@given(
    st.lists(st.sampled_from(["..", ".", "", "a", "~", "out", "%2e%2e", "\\", "é", "x" * 300]), max_size=4)
)
def test_no_path_leads_out_of_the_source(local, root, other, parts):
    with suppress(FileExistsError):
        (root / "out").symlink_to(other)
    with suppress(PocketleafError):
        writing.write(local, at("/".join(["notes", *parts])), b"x", replacing=None)

    assert {path.name for path in root.parent.iterdir()} == {"notes", "other", "data"}
    assert list(other.iterdir()) == []


def test_a_folders_new_name_neither_uncovers_nor_plants_a_secret(open_library, root):
    access = open_library(root / "keep/data", notes={"url": str(root)})
    fill(root, {".claude/settings.json": b"{}", "app/plain/settings.json": b"{}", "repo/.env": b"A=1"})

    for origin, target in ((".claude", "shown"), ("app/plain", "app/.claude"), ("keep", "moved")):
        with pytest.raises(Refused):
            organising.move(access, at(f"notes/{origin}"), at(f"notes/{target}"))
    with pytest.raises(Refused):
        writing.move_to_trash(access, at("notes/keep"))
    organising.move(access, at("notes/repo"), at("notes/project"))
    assert (root / "project/.env").exists()


def test_a_source_that_shows_only_some_files_changes_only_those(tmp_path, root, request):
    shown = ("memory/*.md",)
    agent = SourceSettings("agent", str(root), writable=True, only=shown, only_writable=shown)
    library = open_library(settings := Settings(tmp_path / "data", (agent,)))
    request.addfinalizer(library.close)
    library.open_sources(settings)
    access = Access.unrestricted(library)
    fill(root, {"memory/a.md": b"a", "memory/hook.sh": b"unseen"})

    writing.restore(access, writing.move_to_trash(access, at("agent/memory/a.md")).id)
    for attempt in (
        lambda: writing.write(access, at("agent/hooks/new.sh"), b"x", replacing=None),
        lambda: organising.move(access, at("agent/memory/a.md"), at("agent/memory/a.sh")),
        lambda: writing.move_to_trash(access, at("agent/memory/hook.sh")),
        lambda: writing.move_to_trash(access, at("agent/memory")),
    ):
        with pytest.raises(Refused):
            attempt()
    assert on_disk(root) == {"memory/a.md": b"a", "memory/hook.sh": b"unseen"}


def test_a_read_only_source_and_a_reader_are_refused(open_library, root, other):
    access = open_library(notes={"url": str(root), "writable": False}, other={"url": str(other)})
    fill(root, {"a.md": b"a"})

    with pytest.raises(Refused, match="read-only"):
        organising.move(access, at("notes/a.md"), at("other/a.md"))
    with pytest.raises(Refused, match="not change"):
        organising.copy(
            Access(access._library, replace(access.grant, may_write=SourceSet())),
            at("notes/a.md"),
            at("other/a.md"),
        )
    organising.copy(access, at("notes/a.md"), at("other/a.md"))
    assert on_disk(root) == on_disk(other) == {"a.md": b"a"}


REPOSITORY = {
    "p/a.md": b"a",
    "p/.env": b"A=1",
    "p/.git/refs/main": b"1f",
    "p/deploy": KEY,
    "p/same.md": b"same",
}


def test_a_move_takes_hidden_things_along(two, root, other):
    fill(root, REPOSITORY)
    fill(other, {"p/same.md": b"same"})
    (root / "p/.git/branches").mkdir()
    (root / "p/.env").chmod(0o600)
    os.utime(root / "p/.env", (1e9, 1e9))

    organising.move(two, at("notes/p"), at("other/p"))

    assert (on_disk(other), (root / "p").exists(), trash.in_trash(two)) == (REPOSITORY, False, [])
    assert (other / "p/.git/branches").is_dir()
    status = (other / "p/.env").stat()
    assert (status.st_mode & 0o777, status.st_mtime) == (0o600, 1e9)


@pytest.mark.parametrize(
    "obstacle", ["link", "clash", "hidden clash", "linked target", "uncovering", "token"]
)
def test_a_move_that_cannot_be_whole_is_refused_before_anything_moves(two, root, other, obstacle):
    name = ".claude" if obstacle == "uncovering" else "p"
    fill(root / name, {"a.md": b"a", "settings.json": b"{}", "z/.git/HEAD": b"main", "z/z.md": b"mine"})
    fill(other, {"p/z/z.md": b"them"} if obstacle == "clash" else {})
    fill(other, {"p/z/.git/HEAD": b"next"} if obstacle == "hidden clash" else {"p/z/shown/b.md": b"b"})
    if obstacle == "link":
        (root / "p/z/loop").symlink_to(".")
    if obstacle == "linked target":
        (other / "p/z/.git").symlink_to("shown")
    if obstacle == "token":
        two = Access(two._library, replace(two.grant, limits=replace(two.limits, review=False)))
    before = on_disk(root), on_disk(other)

    with pytest.raises((Refused, Conflict)):
        organising.move(two, at(f"notes/{name}"), at("other/p"))
    assert (on_disk(root), on_disk(other)) == before


@pytest.mark.parametrize("writable", [True, False])
def test_a_move_carries_off_no_inner_source(open_library, root, other, writable):
    fill(root, wanted := {"p/a.md": b"a", "p/inner/b.md": b"b"})
    inner = {"url": str(root / "p/inner"), "writable": writable}
    access = open_library(notes={"url": str(root)}, other={"url": str(other)}, inner=inner)

    with pytest.raises(Refused, match="another source"):
        organising.move(access, at("notes/p"), at("other/p"))
    assert (on_disk(root), on_disk(other)) == (wanted, {})


def test_a_copy_says_what_it_leaves_out(two, root, other):
    fill(root, REPOSITORY)

    assert organising.copy(two, at("notes/p"), at("other/p")).left_out == [
        "3 hidden things, such as keys and .git."
    ]
    assert on_disk(other) == {"p/a.md": b"a", "p/same.md": b"same"}


def test_the_original_stays_if_its_copy_reads_back_wrong(two, root, monkeypatch):
    stage = LocalWriter.stage
    monkeypatch.setattr(
        LocalWriter,
        "stage",
        lambda self, path, waiting, content, old: stage(
            self, path, waiting, replace(content, chunks=map(bytes.upper, content.chunks)), old
        ),
    )
    fill(root, {"a.md": b"text"})

    with pytest.raises(Offline, match="read back"):
        organising.move(two, at("notes/a.md"), at("other/a.md"))
    assert on_disk(root) == {"a.md": b"text"}


def test_one_file_seen_through_two_sources_is_not_moved_onto_itself(open_library, root):
    fill(root, {"in/a.md": b"a"})
    access = open_library(notes={"url": str(root)}, inner={"url": str(root / "in")})

    with pytest.raises(Conflict):
        organising.move(access, at("notes/in/a.md"), at("inner/a.md"))
    with pytest.raises(Refused, match="another source"):
        organising.move(access, at("notes/in"), at("notes/in/x"))
    with pytest.raises(BadInput, match="inside itself"):
        organising.copy(access, at("notes/in"), at("inner/x"))
    assert on_disk(root) == {"in/a.md": b"a"}


def test_a_copy_beside_its_original_gets_a_number(local, root):
    fill(root, {"a.md": b"a"})
    for _ in range(2):
        organising.copy(local, at("notes/a.md"), at("notes/a.md"))
    assert on_disk(root) == dict.fromkeys(["a.md", "a (2).md", "a (3).md"], b"a")


def test_the_trash_works_across_disks_within_a_source(local, root, monkeypatch):
    def within_one_disk(call):
        def checked(origin, target, **options):
            if ("-trash/" in origin) != ("-trash/" in target):
                raise OSError(errno.EXDEV, "another disk")
            call(origin, target, **options)

        return checked

    for name in ("link", "rename"):
        monkeypatch.setattr(os, name, within_one_disk(getattr(os, name)))
    fill(root, wanted := {"p/a.md": b"a", "p/deep/.env": b"A=1"})

    trashed = writing.move_to_trash(local, at("notes/p"))
    assert not (root / "p").exists()
    writing.restore(local, trashed.id)
    assert on_disk(root) == wanted


def test_restoring_replaces_nothing_and_is_for_those_who_see_the_source(local, root):
    fill(root, {"a.md": b"old"})
    trashed = writing.move_to_trash(local, at("notes/a.md"))
    fill(root, {"a.md": b"new"})

    with pytest.raises(Conflict):
        writing.restore(local, trashed.id)
    with pytest.raises(NotFound):
        writing.restore(local.within(SourceSet()), trashed.id)
    assert (on_disk(root), trash.in_trash(local)) == ({"a.md": b"new"}, [trashed])


def test_a_pin_follows_its_file_and_outlives_the_cache(two, open_library, root, other):
    fill(root, {"p/a.md": b"a", "p2/b.md": b"b"})
    for path in ("notes/p/a.md", "notes/p2"):
        two.pins.add(Pin(at(path), folder=path.endswith("p2")))
    organising.move(two, at("notes/p"), at("other/q"))
    trashed = writing.move_to_trash(two, at("other/q"))
    assert [str(pin.location) for pin in two.pins.all()] == ["notes/p2"]

    shutil.rmtree(two.settings.cache_dir, ignore_errors=True)
    restarted = open_library(notes={"url": str(root)}, other={"url": str(other)})
    writing.restore(restarted, trashed.id)

    assert [str(pin.location) for pin in restarted.pins.all()] == ["other/q/a.md", "notes/p2"]
    assert restarted.within(SourceSet()).pins.all() == []


@pytest.mark.parametrize(("shared", "changed"), [("outer/inner", "inner"), ("inner", "outer/inner")])
def test_a_share_link_ends_when_another_source_gives_its_name_away(open_library, root, shared, changed):
    fill(root / "inner", dict.fromkeys(("moved", "deleted", "edited", "private"), b"x"))
    access = open_library(outer={"url": str(root)}, inner={"url": str(root / "inner")})
    for name in ("moved", "deleted", "edited"):
        shares.create(access, at(f"{shared}/{name}"), 1, "")

    organising.move(access, at(f"{changed}/moved"), at(f"{changed}/elsewhere"))
    organising.move(access, at(f"{changed}/private"), at(f"{changed}/moved"))
    trash.move_to_trash(access, at(f"{changed}/deleted"))
    change_text(access, at(f"{changed}/edited"), str.upper)

    assert [share.location.name for share in Shares(access.grant).all()] == ["edited"]
