"""What every backend that can write has to keep to."""

import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext

import pytest

from pocketleaf.errors import BadInput, Conflict, Refused
from pocketleaf.library import files, writing
from pocketleaf.library.writing import organising, temp_files, trash
from tests.support.disk import fill, on_disk
from tests.support.files import at
from tests.support.server import eventually
from tests.support.servers.every_kind import WRITABLE
from tests.support.servers.kinds import (
    Local,
    OpenSsh,
    RcloneS3,
    RcloneWebdav,
    WsgiDav,
    each,
)
from tests.support.servers.nas import Samba

every_backend = each(*WRITABLE)
NOTE = at("remote/plan.md")


def tag_of(access, location):
    return files.file_tag(files.open_file(access, location))


@every_backend
def test_any_name_and_size_is_written_as_itself(both, stored):
    wanted = {
        "a b.md": b"space",
        "a%20b.md": b"percent",
        "new #1/50% [a]+b.md": "café".encode(),
        "empty": b"",
        "big.bin": random.Random(1).randbytes(9 * 2**20),
    }
    for path, data in wanted.items():
        writing.write(both, at(f"remote/{path}"), data, replacing=None)
    writing.write(both, at("remote/unstated"), writing.Content([b"of unknown ", b"length"]), replacing=None)

    assert stored() == wanted | {"unstated": b"of unknown length"}


@every_backend
def test_a_question_mark_never_leads_to_another_file(both, stored, kind):
    writing.write(both, at("remote/why"), b"kept", replacing=None)

    refusal = {WsgiDav: "cut the name", Samba: "can't hold '[?]'"}.get(kind)
    with pytest.raises(Refused, match=refusal) if refusal else nullcontext():
        writing.write(both, at("remote/why?.md"), b"new", replacing=None)

    assert stored() == {"why": b"kept"} | ({} if refusal else {"why?.md": b"new"})


@every_backend
def test_a_write_needs_the_current_version(both, stored):
    first = writing.write(both, NOTE, b"one", replacing=None)
    second = writing.write(both, NOTE, b"two", replacing=first.tag)
    third = writing.write(both, NOTE, b"six", replacing=second.tag)

    assert third.tag == tag_of(both, NOTE)
    for stale in (None, first.tag, second.tag):
        with pytest.raises(Conflict):
            writing.write(both, NOTE, b"lost", replacing=stale)
    assert stored() == {"plan.md": b"six"}


@every_backend
def test_a_write_that_breaks_off_leaves_the_file_and_no_trace(both, stored):
    def breaking():
        yield b"x" * 300_000
        raise BadInput("broke off")

    saved = writing.write(both, NOTE, b"whole", replacing=None)
    for location, replacing in ((NOTE, saved.tag), (at("remote/new.md"), None)):
        with pytest.raises(BadInput, match="broke off"):
            writing.write(both, location, writing.Content(breaking(), 600_000), replacing=replacing)

    # A server may hold on to the temporary file for a moment.
    eventually(lambda: temp_files.sweep(both, "remote") or stored() == {"plan.md": b"whole"})


@every_backend
def test_a_change_during_a_long_write_is_a_conflict(both, stored):
    saved = writing.write(both, NOTE, b"one", replacing=None)

    def slowly():
        yield b"mine"
        writing.write(both, NOTE, b"theirs", replacing=saved.tag)

    with pytest.raises(Conflict):
        writing.write(both, NOTE, writing.Content(slowly()), replacing=saved.tag)
    assert stored() == {"plan.md": b"theirs"}


@each(Local, OpenSsh, RcloneS3, RcloneWebdav)
def test_of_twenty_writers_who_saw_one_version_one_wins(both, folder):
    def attempt(number, replacing):
        try:
            return number, writing.write(both, NOTE, b"%02d" % number, replacing=replacing).tag
        except Conflict:
            return None

    tag = None
    for start in (0, 20):
        with ThreadPoolExecutor(20) as pool:
            [(winner, tag)] = filter(None, pool.map(attempt, range(start, start + 20), [tag] * 20))
        assert on_disk(folder) == {"plan.md": b"%02d" % winner}


@every_backend
def test_a_name_is_never_a_pattern(both, stored):
    for name in ("report[1].md", "report1.md"):
        writing.write(both, at(f"remote/{name}"), name.encode(), replacing=None)

    organising.move(both, at("remote/report[1].md"), at("remote/report[12].md"))
    assert stored() == {"report[12].md": b"report[1].md", "report1.md": b"report1.md"}
    with pytest.raises(Conflict):
        organising.move(both, at("remote/report[12].md"), at("remote/report1.md"))
    trash.delete_for_good(both, writing.move_to_trash(both, at("remote/report[12].md")).id)
    assert stored() == {"report1.md": b"report1.md"}


@every_backend
def test_a_folder_goes_to_the_trash_and_comes_back(both, folder, stored):
    wanted = {"trip/plan.md": b"plan", "trip/days/one.md": b"one"}
    for path, data in wanted.items():
        writing.write(both, at(f"remote/{path}"), data, replacing=None)
    organising.make_folder(both, at("remote/trip/empty"))

    trashed = writing.move_to_trash(both, at("remote/trip"))
    assert both.source("remote").list("") == []
    assert trash.in_trash(both) == [trashed]

    writing.restore(both, trashed.id)
    assert {path: data for path, data in stored().items() if "/empty/" not in path} == wanted
    assert (folder / "trip/empty").is_dir()
    assert [path.name for path in (folder / ".pocketleaf-trash").iterdir()] == [".gitignore"]
    assert trash.in_trash(both) == []


@every_backend
def test_a_folder_moves_to_another_source_and_back(both, root, folder, stored):
    wanted = {"trip/plan.md": b"plan", "trip/days/one.jpg": random.Random(2).randbytes(1_500_000)}
    fill(root, wanted)

    organising.move(both, at("notes/trip"), at("remote/trip"))
    assert (on_disk(root), stored()) == ({}, wanted)
    organising.move(both, at("remote/trip"), at("notes/trip"))
    assert (on_disk(root), stored()) == (wanted, {})
    assert not (folder / "trip").exists()


@each(Local, OpenSsh)
def test_permissions_and_links_are_kept(both, folder):
    fill(folder, {"run.sh": b"one", "private.md": b"one", "locked.md": b"one"})
    modes = {"run.sh": 0o775, "private.md": 0o600, "locked.md": 0o444}
    for name, mode in modes.items():
        (folder / name).chmod(mode)
    (folder / "link.md").symlink_to("private.md")

    for name in ("run.sh", "link.md"):
        writing.change_text(both, at(f"remote/{name}"), lambda text: "two")
    with pytest.raises(Refused, match="read-only"):
        writing.change_text(both, at("remote/locked.md"), lambda text: "two")

    assert {name: (folder / name).stat().st_mode & 0o777 for name in modes} == modes
    assert (folder / "link.md").is_symlink()
    assert (folder / "private.md").read_bytes() == b"two"


@each(Local, OpenSsh)
def test_no_link_leads_a_write_outside_or_to_a_hidden_path(both, folder, tmp_path):
    outside = tmp_path / "outside"
    fill(outside, {"kept.md": b"kept"})
    fill(folder, {".ssh/config": b"kept"})
    links = {"out": outside, "keys": ".ssh", "dangling.md": outside / "new.md", "note.md": ".ssh/config"}
    for name, target in links.items():
        (folder / name).symlink_to(target)

    for path in ("out/new.md", "out/deep/new.md", "keys/new", "keys/deep/new", "dangling.md", "note.md"):
        with pytest.raises(Refused):
            writing.write(both, at(f"remote/{path}"), b"x", replacing=None)
    trash.delete_for_good(both, writing.move_to_trash(both, at("remote/out")).id)

    assert on_disk(outside) == {"kept.md": b"kept"}
    assert on_disk(folder / ".ssh") == {"config": b"kept"}
    assert not (folder / "out").is_symlink()
