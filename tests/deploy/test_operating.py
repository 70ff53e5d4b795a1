import logging
import os
import re
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import psutil
import pytest

from pocketleaf import logs
from pocketleaf.cli import main
from tests.support.files import write
from tests.support.server import PASSWORD, Server, command, eventually

CHECKOUT = Path(__file__).resolve().parents[2]
UID = 54321
# A UID without a passwd entry, a home or any privilege. What the tester owns, it owns.
AS_NOBODY = [
    "env",
    "-u",
    "HOME",
    "-u",
    "USER",
    "-u",
    "LOGNAME",
    "unshare",
    f"--map-user={UID}",
    f"--map-group={UID}",
]
# As in a container with a read-only root: the first argument is the one folder that can be written.
READ_ONLY = """
    writable=$1; shift
    mount --bind "$writable" "$writable"
    for folder in "$CHECKOUT" "$PREFIX" /var/tmp /tmp; do
        mount --rbind "$folder" "$folder" && mount -o remount,bind,ro "$folder"
    done
    cd "$CHECKOUT" && exec "$@"
"""


@pytest.fixture(scope="module")
def _namespaces():
    trial = "unshare --map-root-user --mount mount --bind /tmp /tmp && " + " ".join([*AS_NOBODY, "true"])
    if subprocess.run(trial, shell=True, capture_output=True, check=False).returncode:
        pytest.skip("this machine allows no user namespaces")


def confined(writable):
    places = ["env", f"CHECKOUT={CHECKOUT}", f"PREFIX={sys.prefix}"]
    return [
        *places,
        "unshare",
        "--map-root-user",
        "--mount",
        "sh",
        "-ec",
        READ_ONLY,
        "sh",
        writable,
        *AS_NOBODY,
    ]


def as_nobody(*arguments, through=AS_NOBODY):
    words = [*through, sys.executable, "-m", "pocketleaf", *map(str, arguments)]
    return subprocess.run(words, capture_output=True, text=True, timeout=120, check=False)


@pytest.mark.usefixtures("_namespaces")
@pytest.mark.parametrize("locked", ["above", "above/data", "above/data/state.db"])
def test_an_unwritable_data_directory_gets_one_line_with_the_folder_the_uid_and_the_fix(
    root, tmp_path, locked
):
    data_dir = tmp_path / "above/data"
    (tmp_path / locked).parent.mkdir(parents=True, exist_ok=True)
    if locked.endswith(".db"):
        (tmp_path / locked).touch(0o444)
    else:
        (tmp_path / locked).mkdir(0o555)
    if locked == "above/data":
        if os.geteuid():
            pytest.skip("only root can give a folder to someone else")
        os.chown(data_dir, 1, 1)

    (line,) = as_nobody("serve", root, "--port", 0, "--data-dir", data_dir).stderr.splitlines()

    assert f"{data_dir} can't be written by UID {UID}" in line
    assert f"chown -R {UID} {data_dir}`" in line


@pytest.mark.usefixtures("_namespaces")
def test_without_a_home_it_asks_for_a_data_directory(root):
    assert "Give a --data-dir" in as_nobody("serve", root, "--port", 0).stderr


@pytest.mark.usefixtures("_namespaces")
def test_any_uid_runs_a_read_only_install_and_stops_cleanly(root, tmp_path):
    (root / "CLAUDE.md").write_text("Mind the heron.")
    with closing(sqlite3.connect(root / "app.db")) as database:
        database.executescript("PRAGMA journal_mode = WAL; CREATE TABLE birds AS SELECT 'egret' AS name")
    (tmp_path / "server/data").mkdir(parents=True)
    server = Server(
        tmp_path / "server",
        root,
        "--agents",
        through=confined(tmp_path / "server/data"),
    )
    probe = [sys.executable, "-m", "pocketleaf.cli.probe"]
    try:
        server.start().idle()
        assert server.api("search", q="heron")["items"][0]["kind"] == "instructions"
        assert "egret" in server.client.get("/files/notes/app.db").text
        environment = os.environ | {"POCKETLEAF_PORT": str(server.port)}
        assert subprocess.run(probe, env=environment, check=False).returncode == 0
        children = psutil.Process(server.process.pid).children(recursive=True)
    finally:
        server.stop()

    assert server.process.returncode == 0
    assert children
    assert all(child.status() == "zombie" for child in psutil.wait_procs(children, 10)[1])
    assert not re.search("Traceback|Error|Read-only", server.output), server.output
    assert subprocess.run(probe, env=environment, capture_output=True, check=False).returncode == 1


@pytest.mark.usefixtures("_namespaces")
@pytest.mark.parametrize(("inside", "said"), [("", "ok    source notes"), ("new", "once there is a data")])
def test_the_doctor_needs_no_temporary_folder(root, tmp_path, inside, said):
    (root / "plan.md").touch()
    (data := tmp_path / "data").mkdir(0o700)

    report = as_nobody("doctor", root, "--data-dir", data / inside, through=confined(data))

    assert (report.returncode, report.stderr) == (0, "")
    assert said in report.stdout


@pytest.mark.parametrize("kind", ["nfs4", "cifs"])
def test_a_data_directory_on_a_share_is_refused_with_the_remedy(root, tmp_path, monkeypatch, capsys, kind):
    lines = [
        "1 0 8:1 / / rw - ext4 /dev/sda1 rw",
        f"2 1 0:53 / {tmp_path}/my\\040nas rw shared:1 - {kind} nas:/ rw",
    ]
    (tmp_path / "mountinfo").write_text("\n".join(lines))
    monkeypatch.setattr("pocketleaf.storage.mounts.MOUNTS", tmp_path / "mountinfo")
    (tmp_path / "my nas").mkdir()
    (tmp_path / "link").symlink_to("my nas")

    for subcommand in ("index", "doctor"):
        assert main([subcommand, str(root), "--data-dir", str(tmp_path / "link/data")]) == 1
        assert re.search(f"network share \\({kind} .* Move it to a local disk", "".join(capsys.readouterr()))
    assert not list((tmp_path / "my nas").iterdir())


def test_a_folder_that_was_served_before_may_be_mounted_late(serve, tmp_path):
    disk, folder = tmp_path / "disk", tmp_path / "disk/notes"
    write(folder, "plan.md", "the heron")
    server = serve(folder)
    server.stop()
    disk.rename(tmp_path / "unmounted")

    assert command("serve", disk / "typo", "--data-dir", server.data_dir).returncode == 2
    assert server.start().idle().api("status")["sources"][0]["state"] == "offline"
    assert server.paths("search", q="heron") == ["plan.md"]

    (tmp_path / "unmounted").rename(disk)
    eventually(lambda: server.api("status")["sources"][0]["state"] == "online")
    assert server.client.get("/raw/notes/plan.md").text == "the heron"


def test_a_second_server_on_one_data_directory_is_refused(demo, root):
    second = command("serve", root, "--port", 0, "--data-dir", demo.data_dir)

    (line,) = second.stderr.splitlines()
    assert second.returncode == 1
    assert f"Another Pocketleaf is running on {demo.data_dir}" in line
    assert demo.api("status")["sources"]


def test_the_log_has_events_but_no_secret_search_or_content(demo):
    hit = demo.api("search", q="boiler")["items"][0]
    demo.client.get(hit["url"]).raise_for_status()

    event = r"^\d{4}-\d\d-\d\d \S+ owner signed in with a password from 127.0.0.1$"
    assert re.search(event, demo.output, re.MULTILINE)
    assert not [text for text in (PASSWORD, "boiler", *demo.client.cookies.values()) if text in demo.output]


def test_data_from_a_newer_version_is_refused_untouched(root, tmp_path):
    data_dir = tmp_path / "data"
    main(["user", "add", "member", "--data-dir", str(data_dir)])
    with closing(sqlite3.connect(data_dir / "state.db")) as database:
        database.execute("PRAGMA user_version = 999")

    def contents():
        return {path: path.is_file() and path.read_bytes() for path in data_dir.rglob("*")}

    before = contents()
    refused = command("serve", root, "--port", 0, "--data-dir", data_dir)

    assert refused.returncode == 1
    assert "written by a newer Pocketleaf" in refused.stderr
    assert contents() == before


def test_a_name_can_not_break_a_line_of_the_log():
    record = logging.makeLogRecord({"msg": "Can't read %s", "args": ("é\nWrong password\x1b[2J",)})

    assert logs.OneLineFormatter().format(record) == r"Can't read é\nWrong password\x1b[2J"


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--auth-header Remote-User", "needs trusted_proxies"),
        ("--trusted-proxies 0.0.0.0/0", "believe everyone"),
        ("--trusted-proxies caddy", "'caddy' is not an address"),
        ("--oidc-issuer https://id.example.com", "oidc_client_id"),
        ("--public-url leaf.example.com", "https://"),
        ("--public-url https://example.com/leaf", "set base_path to it: /leaf"),
        ("--no-auth --auth-header A --trusted-proxies 127.0.0.1", "single sign-on"),
    ],
)
def test_settings_that_can_not_work_are_refused(root, tmp_path, capsys, flags, cause):
    assert (
        main(["serve", str(root), "--port", "0", "--data-dir", str(tmp_path / "data"), *flags.split()]) == 2
    )
    assert cause in capsys.readouterr().err
