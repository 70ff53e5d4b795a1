import shutil

import pytest

from pocketleaf.cli import main
from tests.support.files import write
from tests.support.servers.following import following


@pytest.fixture(scope="module")
def indexed(tmp_path_factory):
    home = tmp_path_factory.mktemp("indexed")
    for name in ("plan.md", "list.md"):
        write(home, f"notes/{name}", "some words", age=100)
    with following(home / "data", notes={"url": str(home / "notes")}) as leaf:
        leaf.settle()
    return home


@pytest.fixture
def home(indexed, tmp_path):
    shutil.copytree(indexed, tmp_path / "home")
    write(tmp_path / "home", "config.toml", 'data_dir = "data"\n[sources.notes]\nurl = "notes"')
    return tmp_path / "home"


@pytest.fixture
def doctor(home, capsys):
    def run(*arguments):
        status = main(["doctor", *map(str, arguments or ("--config", home / "config.toml"))])
        return status, capsys.readouterr().out

    return run


def test_sound_installation_has_nothing_to_fix(doctor):
    status, said = doctor()

    assert status == 0
    assert "ok    catalog: 2 files" in said
    assert "ok    search index: 2 items" in said
    assert "ok    source notes" in said


@pytest.mark.parametrize(
    ("files", "subject", "fix"),
    [
        ("data/cache/index/*.toc", "search index", "index --rebuild"),
        ("data/cache/index/*.seg", "search index", "index --rebuild"),
        ("data/cache/catalog/catalog.db*", "catalog", "index --rebuild"),
        ("data/state.db*", "accounts", "backup"),
    ],
)
def test_damage_is_named_with_its_fix(doctor, home, files, subject, fix):
    for file in home.glob(files):
        file.write_bytes(b"damaged " * 200)
    status, said = doctor()

    [line] = [line for line in said.splitlines() if line.startswith("FIX")]
    assert (status, subject in line, fix in line) == (1, True, True)


def test_unmounted_and_missing_folders_are_told_apart(doctor, home):
    shutil.rmtree(home / "notes")
    assert "No such file or directory" in doctor()[1]

    (home / "notes").mkdir()
    assert "Mount its disk" in doctor()[1]


def test_source_that_was_not_given_is_reported_as_last_seen(doctor, home):
    assert "source notes: It was online when last tried" in doctor("--data-dir", home / "data")[1]


def test_data_directory_is_judged_and_never_made(doctor, home):
    assert "does not exist yet" in doctor(home / "notes", "--data-dir", home / "typo")[1]
    assert not (home / "typo").exists()
    assert doctor("--data-dir", home / "config.toml/data")[0] == 1
