"""Guests get no leftovers, and nobody gets a backup or a key, whatever its name."""

import gzip
import io
import shutil
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path
from urllib.parse import quote

import pytest

from tests.support.files import write
from tests.support.formats import PRIVATE_KEY
from tests.support.household import link_in
from tests.support.server import Server, command

RELEASE = Path(__file__).parents[1] / "release/ce67295"
WIREGUARD = "yAnz5TF+lXXJte14tji3zlMNq+hd2rYUIgJBgB3fBmk="
AGE = "AGE-SECRET-KEY-1" + "QZ7X9K2M4P" * 5 + "QZ7X9K2M"
LEFTOVERS = [
    *("#recycle/a.md", "#snapshot/GMT+01/a.md", "@Recycle/a.md", "@Recently-Snapshot/a.md", "~snapshot/a.md"),
    *("$Recycle.Bin/a.md", "System Volume Information/a.md", ".Trash-1000/a.md", ".stversions/a.md"),
    *("deep/.zfs/snapshot/a.md", ".profile", "a.md~", "a.md.bak", "drafts/a.md", "#later/a.md", "deep/a.log"),
]
KEYS = {
    "wg0.conf": f"# Home\n[Interface]\nPrivateKey = {WIREGUARD}\nListenPort = 51820\n",
    "privatekey": f"{WIREGUARD}\n",
    "sops/age/keys.txt": f"# created: 2026-01-02\n# public key: age1abc\n{AGE}\n",
    "client.ovpn": f"client\nremote vpn.test\n<key>\n{PRIVATE_KEY}\n</key>\n",
    "account.json": '{"type": "service_account", "private_key": "-----BEGIN PRIVATE KEY-----\\nb3Blbn"}',
    "bundle.crt": f"-----BEGIN CERTIFICATE-----\nMIIB\n-----END CERTIFICATE-----\n{PRIVATE_KEY}",
    "master.key": "3f9a1c7e5b2d8046" * 2,
}
BACKUPS = ["leaf.backup", "holiday.jpg", "release.db", "state.db", "vacuumed", "nightly.gz", "catalog.db"]


def zipped(members):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return data.getvalue()


@pytest.fixture(scope="module")
def nas(tmp_path_factory):
    folder = tmp_path_factory.mktemp("private")
    root = folder / "nas"
    for path in ("a.md", "deep/b.md", *LEFTOVERS):
        write(root, f"Documents/{path}", "words")
    (root / "Documents/link.md").symlink_to("#recycle/a.md")
    for path, text in KEYS.items():
        write(root, f"Keys/{path}", text)
    write(root, "Keys/powershell.txt", PRIVATE_KEY.replace("\n", "\r\n").encode("utf-16"))
    (root / "Keys/innocent.txt").symlink_to("master.key")
    write(root, "Keys/publickey", "HIgo9xNzJMWLKASShiTqIybxZ0U3wGLiUeJ1PKf8ykw=\n")
    write(root, "Keys/speech.key", zipped({"Index/Document.iwa": "slides"}))
    write(root, "Keys/all.zip", zipped({".env": "A=b", ".ssh/config": "x", "read.txt": "words", **KEYS}))
    quoted = f"PrivateKey = {WIREGUARD} tunnel {AGE} sealed\n\n{PRIVATE_KEY}\nafterwards"
    write(root, "howto.md", f"# Setup\n\n{'Some words first. ' * 9}{quoted}")
    write(root, "howto.log", f"{'Some words first. ' * 9}{quoted}")
    config = (
        '[sources.nas]\nurl = "nas"\nwritable = true\nignore = ["drafts/", "#later/", "*.log", "!/*.log"]'
    )
    server = Server(folder / "server", "--config", write(folder, "config.toml", config))
    try:
        server.start().idle()
        (backups := root / "Backups").mkdir()
        assert command("backup", backups / "leaf.backup", "--data-dir", server.data_dir).returncode == 0
        shutil.copy(backups / "leaf.backup", backups / "holiday.jpg")
        shutil.copy(RELEASE / "backup", backups / "release.db")
        shutil.copy(RELEASE / "state.db", backups)
        write(backups, "nightly.gz", gzip.compress((RELEASE / "backup").read_bytes()))
        for original, copy in (("state.db", "vacuumed"), ("cache/catalog/catalog.db", "catalog.db")):
            with closing(sqlite3.connect(server.data_dir / original)) as database:
                database.execute("VACUUM INTO ?", (str(backups / copy),))
        with closing(sqlite3.connect(backups / "shop.db")) as database:
            database.execute("CREATE TABLE accounts (name, password_hash)")
        yield server.sync()
    finally:
        server.stop()


def share(nas, path):
    return nas.client.post(f"/shares/new/nas/{quote(path)}", data={"hours": 1})


def test_a_guest_gets_no_bin_snapshot_dotfile_or_ignored_file(nas):
    link = link_in(share(nas, "Documents"))
    with nas.stranger() as guest:
        names = zipfile.ZipFile(io.BytesIO(guest.get(f"{link}/zip/").content)).namelist()
        opened = [
            path for path in (*LEFTOVERS, "link.md") if guest.get(f"{link}/raw/{quote(path)}").is_success
        ]

    assert (names, opened) == (["Documents/a.md", "Documents/deep/", "Documents/deep/b.md"], [])
    assert nas.client.get("/raw/nas/Documents/%23recycle/a.md").text == "words"


@pytest.mark.parametrize("path", ["#recycle", "#recycle/a.md", ".profile", "drafts/a.md"])
def test_what_a_guest_would_not_get_is_not_shared(nas, path):
    assert share(nas, f"Documents/{path}").status_code == 403


def test_an_ignore_pattern_may_start_with_a_hash(nas):
    assert not [path for path in nas.paths("search", q="words") if "#" in path]


@pytest.mark.parametrize(
    "path",
    [
        *(f"Backups/{name}" for name in BACKUPS),
        *(f"Keys/{name}" for name in (*KEYS, "innocent.txt", "powershell.txt")),
    ],
)
def test_a_backup_or_a_key_is_not_listed_found_or_served(nas, path):
    folder, _, name = path.rpartition("/")

    for headers in ({}, {"Range": "bytes=20-"}):
        assert nas.client.get(f"/raw/nas/{path}", headers=headers).status_code == 403
    assert path not in nas.paths(f"files/nas/{folder}")
    assert path not in nas.paths("search", q=name) + nas.paths("recent", limit=100)


@pytest.mark.parametrize("path", ["Backups/shop.db", "Keys/speech.key", "Keys/publickey", "howto.md"])
def test_what_only_resembles_one_is_shown(nas, path):
    assert nas.client.get(f"/raw/nas/{path}").status_code == 200
    assert path in nas.paths(f"files/nas/{path.rpartition('/')[0]}")


def test_a_folders_zip_leaves_backups_out(nas):
    names = zipfile.ZipFile(io.BytesIO(nas.client.get("/zip/nas/Backups").content)).namelist()

    assert [name for name in names if "/" in name] == ["Backups/shop.db"]


def test_no_zip_holds_a_key(nas):
    def names(response):
        listed = zipfile.ZipFile(io.BytesIO(response.content)).namelist()
        return [name for name in listed if name.startswith("Keys/") and not name.endswith("/")]

    selected = {"names": "/".join(["publickey", "innocent.txt", "powershell.txt", "sops", *KEYS])}
    with nas.stranger() as guest:
        shared = guest.get(f"{link_in(share(nas, 'Keys'))}/zip/")

    assert (
        names(nas.client.get("/zip/nas/Keys"))
        == names(shared)
        == ["Keys/all.zip", "Keys/publickey", "Keys/speech.key"]
    )
    assert names(nas.client.post("/zip/nas/Keys", data=selected)) == ["Keys/publickey"]


def test_a_new_name_uncovers_no_key(nas):
    for name in ("master.key", "privatekey"):
        assert nas.client.post(f"/rename/nas/Keys/{name}", data={"name": "public.txt"}).status_code == 403


def test_the_members_of_an_archive_follow_the_same_rules(nas):
    def opens(member):
        return nas.client.get("/raw/nas/Keys/all.zip", params={"member": member}).is_success

    assert list(filter(opens, [".env", ".ssh/config", "read.txt", *KEYS])) == ["read.txt"]
    assert ".ssh" not in nas.client.get("/files/nas/Keys/all.zip").text


@pytest.mark.parametrize("word", ["howto", "tunnel", "sealed", "afterwards"])
def test_a_quoted_key_is_masked_in_snippets(nas, word):
    found = nas.api("search", q=word)["items"]
    said = repr(found) + repr(nas.api("recent", limit=100))

    assert len(found) == 2
    assert not [piece for piece in (WIREGUARD[:8], WIREGUARD[-8:], "QZ7X9K2M", "b3Blbn") if piece in said]
