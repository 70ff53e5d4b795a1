import io
import sqlite3
import sys
import threading
from contextlib import closing
from pathlib import Path

import pytest

from pocketleaf.cli import main
from pocketleaf.state import State
from pocketleaf.state.accounts import OWNER
from tests.support.household import add_person, join
from tests.support.server import Server


def run(*arguments, data_dir):
    return main([*map(str, arguments), "--data-dir", str(data_dir)])


@pytest.fixture
def data_dir(tmp_path):
    assert run("user", "add", "member", data_dir=tmp_path / "data") == 0
    return tmp_path / "data"


def names_in(data_dir):
    state = State(data_dir)
    with closing(state.database):
        return [account.name for account in state.accounts.all()]


def test_a_backup_of_a_running_server_restores_on_another_machine(serve, root, tmp_path, capsys):
    (root / "walk.md").write_text("The heron.")
    old = serve(root)
    (old.data_dir / "host_keys").mkdir()
    (old.data_dir / "host_keys/nas_22").write_text("ssh-ed25519 SHA256:pinned")
    with old.stranger() as member:
        cookies = dict(join(old, add_person(old, "member", notes="read"), member).cookies)

    assert run("backup", tmp_path / "backup", data_dir=old.data_dir) == 0
    assert run("restore", tmp_path / "backup", data_dir=old.data_dir) == 1
    assert "Another Pocketleaf is running" in capsys.readouterr().err
    old.stop()

    new = Server(tmp_path / "elsewhere", root)
    assert run("restore", tmp_path / "backup", data_dir=new.data_dir) == 0
    try:
        with new.start().idle().stranger(cookies=cookies) as member:
            assert member.get("/api/v1/search?q=heron").json()["items"][0]["path"] == "walk.md"
    finally:
        new.stop()
    assert (new.data_dir / "host_keys/nas_22").read_text() == "ssh-ed25519 SHA256:pinned"
    assert (tmp_path / "backup").stat().st_mode & 0o777 == 0o600


def test_a_backup_never_holds_half_a_change(data_dir, tmp_path):
    stop, database = threading.Event(), State(data_dir).database

    def write_pairs():
        for number in range(5000):
            with database.transaction() as connection:
                for half in "ab":
                    connection.execute(
                        "INSERT INTO preferences VALUES (1, ?, ?)", (f"{half}{number}", "x" * 3000)
                    )
            if stop.is_set():
                return

    writer = threading.Thread(target=write_pairs)
    writer.start()
    try:
        for _ in range(8):
            assert run("backup", tmp_path / "backup", data_dir=data_dir) == 0
            with closing(sqlite3.connect(tmp_path / "backup")) as copy:
                (rows,) = copy.execute("SELECT count(*) FROM preferences").fetchone()
            assert rows % 2 == 0
    finally:
        stop.set()
        writer.join()
        database.close()
    assert rows


def test_a_backup_goes_through_a_pipe_and_replaces_damaged_state(data_dir, capsysbinary, monkeypatch):
    capsysbinary.readouterr()
    run("backup", "-", data_dir=data_dir)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(capsysbinary.readouterr().out)))
    (data_dir / "state.db").write_text("damaged")

    assert run("restore", "-", data_dir=data_dir) == 0

    assert names_in(data_dir) == ["owner", "member"]
    assert [kept.read_text() for kept in data_dir.glob("before-*.db")] == ["damaged"]


@pytest.mark.parametrize("target", ["diary.md", "data/state.db", "data", "absent/backup"])
def test_a_backup_overwrites_nothing_but_a_backup(data_dir, tmp_path, capsys, target):
    (tmp_path / "diary.md").write_text("Dear diary")

    assert run("backup", tmp_path / target, data_dir=data_dir) == 1

    assert str(tmp_path / target) in capsys.readouterr().err
    assert (tmp_path / "diary.md").read_text() == "Dear diary"
    assert names_in(data_dir) == ["owner", "member"]


@pytest.mark.parametrize("fault", ["cut off", "text", "newer", "absent"])
def test_a_bad_backup_is_refused_and_changes_nothing(data_dir, tmp_path, capsys, fault):
    backup = tmp_path / "backup"
    run("backup", backup, data_dir=data_dir)
    run("user", "add", "later", data_dir=data_dir)
    if fault == "newer":
        with closing(sqlite3.connect(backup)) as copy:
            copy.execute("PRAGMA user_version = 999")
    elif fault == "absent":
        backup.unlink()
    else:
        backup.write_bytes(backup.read_bytes()[:20_000] if fault == "cut off" else b"hello")

    assert run("restore", backup, data_dir=data_dir) == 1

    assert {"newer": "newer", "absent": "No such file"}.get(fault, "not a whole") in capsys.readouterr().err
    assert names_in(data_dir) == ["owner", "member", "later"]


def test_a_mistyped_data_directory_is_not_backed_up_as_an_empty_one(tmp_path, capsys):
    assert run("backup", tmp_path / "backup", data_dir=tmp_path / "typo") == 1
    assert "nothing to back up" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def rows_in(data_dir, sql):
    with closing(sqlite3.connect(data_dir / "state.db")) as state, state:
        return state.execute(sql).fetchall()


def test_what_was_revoked_after_a_backup_stays_revoked(serve, root, tmp_path, capsys, monkeypatch):
    (root / "walk.md").write_text("The heron.")
    server = serve(root)
    home = server.data_dir
    for name in ("stays", "narrowed", "leaves"):
        run("user", "add", name, "--write", "notes", data_dir=home)
    for name in ("kept", "leaked"):
        run("token", "create", name, data_dir=home)
    columns = "digest, account, source, path, is_folder, password_hash, expires"
    rows_in(home, f"INSERT INTO shares ({columns}) VALUES ('a', 1, 'notes', 'walk.md', 0, '', 9e9)")
    run("backup", tmp_path / "backup", data_dir=home)
    monkeypatch.setattr(sys, "stdin", io.StringIO("a new long password\n"))
    for command in (
        "user password owner",
        "user remove leaves",
        "user grant narrowed --read notes",
        "user grant owner --none later",
        "user add newcomer",
        "token revoke leaked",
    ):
        assert run(*command.split(), data_dir=home) == 0
    rows_in(home, "DELETE FROM shares")
    server.stop()
    capsys.readouterr()

    assert run("restore", tmp_path / "backup", data_dir=home) == 0

    said = capsys.readouterr().out
    assert names_in(home) == ["owner", "stays", "narrowed"]
    assert rows_in(home, "SELECT name FROM tokens") == [("kept",)]
    assert rows_in(home, "SELECT * FROM shares") == []
    assert rows_in(
        home, "SELECT account, name, level FROM rights JOIN sources ON id = source ORDER BY 1"
    ) == [
        (1, "later", "none"),
        (2, "notes", "write"),
        (3, "notes", "read"),
    ]
    for words in ("password of owner", "leaves", "leaked", "walk.md", "narrowed", "device", "newcomer"):
        assert words in said
    assert rows_in(home, "SELECT * FROM credentials WHERE account = 1") == []
    state = State(home)
    with closing(state.database):
        assert state.accounts.password_matches(OWNER, "a new long password")


def test_another_installations_state_revokes_nothing(data_dir, tmp_path, capsys):
    run("backup", tmp_path / "backup", data_dir=data_dir)
    for action in ("add", "remove"):
        run("user", action, "trial", data_dir=tmp_path / "new")

    assert run("restore", tmp_path / "backup", data_dir=tmp_path / "new") == 0

    assert names_in(tmp_path / "new") == ["owner", "member"]
    assert "another installation" in capsys.readouterr().out


def test_an_older_state_does_not_bring_its_password_back(data_dir, tmp_path, monkeypatch):
    for name in ("old", "new"):
        monkeypatch.setattr(sys, "stdin", io.StringIO(f"the {name} long password\n"))
        run("user", "password", "owner", data_dir=data_dir)
        run("user", "add", name, data_dir=data_dir)
        run("backup", tmp_path / name, data_dir=data_dir)
    for name in ("old", "new"):
        assert run("restore", tmp_path / name, data_dir=tmp_path / "standby") == 0

    query = "SELECT name, password_hash FROM accounts"
    assert rows_in(tmp_path / "standby", query) == rows_in(data_dir, query)


def test_a_backup_of_the_release_keeps_later_revocations_and_its_version(tmp_path):
    (backup,) = (Path(__file__).parents[1] / "release/ce67295").glob("*backup*")
    home = tmp_path / "data"
    assert run("restore", backup, data_dir=home) == 0
    version = rows_in(home, "PRAGMA user_version")
    assert run("user", "remove", names_in(home)[1], data_dir=home) == 0
    assert run("user", "grant", "owner", "--none", "later", data_dir=home) == 0
    names = names_in(home)

    assert run("restore", backup, data_dir=home) == 0

    assert rows_in(home, "PRAGMA user_version") == version
    assert rows_in(home, "SELECT source FROM rights WHERE account = 1 AND level = 'none'") == [("later",)]
    assert names_in(home) == names


def test_a_restore_never_guesses_the_data_directory(data_dir, tmp_path, capsys):
    run("backup", tmp_path / "backup", data_dir=data_dir)
    assert main(["restore", str(tmp_path / "backup")]) != 0
    assert "--data-dir" in capsys.readouterr().err
