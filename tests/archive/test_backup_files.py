import os
import sqlite3
import tracemalloc
from contextlib import closing

import pytest

from pocketleaf.errors import Unreadable
from pocketleaf.state import State, backup
from tests.support.disk import on_disk
from tests.support.files import write

KEPT = "archive/claude/kept/projects/p/{}.jsonl.zst"


@pytest.fixture
def data(tmp_path):
    (tmp_path / "data").mkdir()
    State(tmp_path / "data").database.close()
    return tmp_path / "data"


def test_files_are_streamed_and_come_back_with_their_times(data, tmp_path):
    files = {"1/long.jsonl": os.urandom(2**20) * 24, "1/empty.md": b"", os.fsdecode(b"2/caf\xe9.md"): b"Tea."}
    times = [write(data / "computers", name, each, age=99).stat().st_mtime_ns for name, each in files.items()]
    (new := tmp_path / "new").mkdir()
    tracemalloc.start()
    backup.write(data, tmp_path / "backup")
    backup.restore(tmp_path / "backup", new)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()

    assert on_disk(new / "computers") == files
    assert [(new / "computers" / name).stat().st_mtime_ns for name in files] == times
    assert peak < 12 * 2**20
    assert (new / "state.db").stat().st_size < 2**20


def test_a_restore_adds_to_the_archive_and_sets_later_files_aside(data, tmp_path):
    lost = write(data, KEPT.format("lost"), "old")
    write(data, "computers/1/CLAUDE.md", "Then.")
    backup.write(data, tmp_path / "backup")
    lost.unlink()
    later = write(data, KEPT.format("later"), "new")
    write(data, "computers/1/CLAUDE.md", "Now.")
    backup.restore(tmp_path / "backup", data)

    assert (lost.read_text(), later.read_text()) == ("old", "new")
    assert (data / "computers/1/CLAUDE.md").read_text() == "Then."
    assert [each.read_text() for each in data.glob("before-*-computers/1/CLAUDE.md")] == ["Now."]


@pytest.mark.parametrize("damage", ["piece = x'00'", "path = CAST('../escaped' AS BLOB)"])
def test_a_damaged_file_in_a_backup_replaces_nothing(data, tmp_path, damage):
    write(data, "computers/1/CLAUDE.md", "Then.")
    backup.write(data, tmp_path / "backup")
    with closing(sqlite3.connect(tmp_path / "backup")) as database, database:
        database.execute(f"UPDATE backup_files SET {damage}")
    before = on_disk(data)
    with pytest.raises(Unreadable):
        backup.restore(tmp_path / "backup", data)
    assert on_disk(data) == before
