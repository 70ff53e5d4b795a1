"""A renamed folder stays in search, is not read again, and ends as a fresh reading would leave it."""

import os
import random
import re
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from pocketleaf import formats
from pocketleaf.backends.local import store
from pocketleaf.errors import Offline
from pocketleaf.formats.places import Place
from pocketleaf.model import Entry, Location
from tests.support.files import local_source, write
from tests.support.stepping import stepping

FILES = {
    "plan.md": "# Plan\n\nPlant the quince. See [beds](beds/north.md) and [the top](../../top.md).",
    "index.md": "- [North](beds/north.md) — espalier\n- [Top](../top.md) — pergola\n",
    "beds/north.md": "A medlar.",
    "beds/main.py": "damson = 1",
    "beds/list.txt": "[2024-01-02 09:00] Sowed.\n[2024-01-03 09:00] Watered.\n",
    "beds/0001-clay.md": "Clay it is.",
    "beds/2024-03-04 rain.md": "It rained.",
    "03/14.md": "Is this a day?",
    "beds/facts.json": '[{"text": "Pears like sun."}]',
}


@pytest.fixture
def steps(root, tmp_path):
    for path, text in FILES.items():
        write(root, f"garden/{path}", text)
    write(root, "top.md", "A wall.")
    write(root, "attic/box.md", "A box.")
    with stepping(tmp_path / "data", root) as made:
        made.all()
        yield made


def contents(steps):
    """Return what the catalog and the index hold, without the ids, which depend on the source's."""
    tables = [
        "path, key, area, kind, title, snippet, time, weight, facts, root, text FROM entries"
        " LEFT JOIN texts ON entry = id",
        "path, written, target, links.keywords FROM links JOIN entries ON entry = id",
        "folder, name, format, notices, unread FROM nodes",
        "path, size, root FROM folders",
        "files, unread FROM sources",
    ]
    rows = [sorted(map(repr, map(tuple, steps.catalog.file.query(f"SELECT {each}")))) for each in tables]
    return rows, [steps.found(word) for word in ("quince", "espalier", "pergola", "path:beds", "garden")]


@pytest.mark.parametrize("name", ["orchard", "attic/garden"])
def test_search_finds_the_files_at_each_step(steps, root, name):
    (root / "garden").rename(root / name)

    for step in (steps.scan, steps.read, steps.index):
        step()
        assert steps.found("medlar") == [f"{name}/beds/north.md"]
    assert steps.found(f"damson path:{name}") == [f"{name}/beds/main.py"]
    assert steps.found("path:notes/garden") == []


def test_only_files_whose_format_may_go_by_the_folder_are_read_again(steps, root):
    (root / "garden").rename(root / "orchard")

    assert [Path(each).name for each in steps.all()] == ["facts.json"]


def test_a_year_in_the_new_name_makes_a_day_of_a_note(steps, root):
    (root / "garden").rename(root / "2024")
    steps.all()

    assert steps.found("kind:diary") == ["2024/03/14.md"]


def test_a_vault_is_not_read_again(steps, root):
    write(root, "garden/.obsidian/app.json", "{}")
    steps.all()
    (root / "garden").rename(root / "orchard")

    assert "orchard/plan.md" not in steps.all()


def test_history_goes_along(steps, root):
    write(root, "garden/beds/north.md", "Two medlars.")
    steps.all()
    (root / "garden").rename(root / "orchard")
    steps.all()

    assert steps.history("orchard/beds/north.md") == (True, [b"Two medlars.", b"A medlar."])
    assert steps.history("garden/beds/north.md") is None


def test_a_folder_may_be_renamed_again_before_the_index_follows(steps, root):
    for old, new in [("garden", "one"), ("one", "two"), ("two", "garden"), ("garden", "three")]:
        (root / old).rename(root / new)
        assert steps.scan().found("medlar") == [f"{new}/beds/north.md"]
    steps.all()

    assert steps.found("medlar") == ["three/beds/north.md"]


def test_files_that_only_share_their_size_and_second_are_read(steps, root, monkeypatch):
    def as_over_sftp(name, status, node=store._node):
        return replace(node(name, status), version=f"{status.st_size}-{status.st_mtime}")

    monkeypatch.setattr(store, "_node", as_over_sftp)
    os.utime(write(root, "v1/about.md", "apples"), (1e9, 1e9))
    steps.all()
    shutil.rmtree(root / "v1")
    os.utime(write(root, "v2/about.md", "grapes"), (1e9, 1e9))
    steps.all()

    assert (steps.found("apples"), steps.found("grapes")) == ([], ["v2/about.md"])


def test_a_deleted_folder_goes_even_if_the_scan_breaks_off(steps, root, monkeypatch):
    def only_the_root(path, list_folder=steps.source.list):
        if path:
            raise Offline("No answer.")
        return list_folder(path)

    shutil.rmtree(root / "garden")
    for name in "abcde":
        write(root, f"{name}/note.md")
    monkeypatch.setattr(steps.source, "list", only_the_root)
    with pytest.raises(Offline):
        steps.scan()
    steps.index()

    assert steps.found("medlar") == []


@pytest.mark.parametrize("seed", range(6, 10))
def test_any_renames_end_as_a_fresh_reading(steps, root, tmp_path, seed):
    chance = random.Random(seed)
    names = [
        "orchard",
        "journal",
        "memories",
        "adr",
        "2024",
        "node_modules",
        ".ssh",
        "vault/pages",
        "vault/old",
    ]
    write(root, "vault/.obsidian/app.json", '{"userIgnoreFilters": ["old/"]}')
    for turn in range(12):
        folders = [each for each in sorted(root.rglob("*")) if each.is_dir() and each.name != ".obsidian"]
        old = chance.choice(folders)
        new = chance.choice([root, root, old.parent, *folders]) / chance.choice(names)
        if not (new.exists() or new.is_relative_to(old)):
            new.parent.mkdir(exist_ok=True)
            old.rename(new)
            if chance.random() < 0.3:
                write(new, "north.md", f"A quince in turn {turn}.")
        for step in (steps.scan, steps.read, steps.index):
            if chance.random() < 0.7:
                step()
        if turn % 3 == 2:
            steps.all()
            with stepping(tmp_path / f"fresh-{turn}", root) as fresh:
                fresh.all()
                assert contents(steps) == contents(fresh)


def test_every_folder_name_that_a_format_goes_by_is_known(root):
    """The names to try are the words in the formats' own code."""
    code = "\n".join(file.read_text() for file in Path(formats.__file__).parent.rglob("*.py"))
    names = {word for text in re.findall(r'"([^"\n]*)"', code) for word in re.findall(r"[\w.-]{3,20}", text)}
    source = local_source(root)
    files = [write(root, path, FILES[path]) and source.open(path) for path in ("plan.md", "beds/list.txt")]

    def readings(folder):
        for file in files:
            moved = replace(file, location=Location(source.name, f"{folder}/{file.location.name}"))
            found = formats.format_of(moved).read(moved)
            yield [replace(each, location=file.location) for each in found if isinstance(each, Entry)]

    plain = [name for name in names if not Place(Location(source.name), (name,), None).decides_formats]
    expected = list(readings("garden"))
    assert len(plain) > 500
    assert [name for name in plain if list(readings(name)) != expected] == []
