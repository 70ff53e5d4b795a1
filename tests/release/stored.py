"""Lays out the data that a release stored, and asks a server what it knows of that data."""

import json
import os
import re
import shutil
import socket
import sqlite3
import time
from contextlib import closing, contextmanager
from hashlib import sha256
from pathlib import Path

from tests.support.server import Server, command

HERE = Path(__file__).parent
RELEASES = sorted(folder.parent.name for folder in HERE.glob("*/state.db"))
MEMORY = ".claude/projects/-srv-garden/memory"
SOURCES = ("notes", "archive")
# Sessions, share links and Undo run out, so the stored times are moved up to the day of the test.
TIMES = {
    "credentials": ("created", "used", "expires"),
    "shares": ("expires",),
    "decisions": ("time",),
    "recalls": ("time",),
    "captures": ("created",),
}


def write_config(folder):
    (folder / "config.toml").write_text(
        '[sources.notes]\nurl = "notes"\nwritable = true\n\n[sources.archive]\nurl = "archive"\n'
    )
    return folder / "config.toml"


@contextmanager
def closed_port():
    """A port on loopback that is ours, and refuses every connection."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield reserved.getsockname()[1]


def recorded(release):
    return json.loads((HERE / release / "recorded.json").read_text())


@contextmanager
def serving(release, folder, *, moved=False, from_backup=False):
    """Serves a copy of the release's data. Unless `moved`, the sources lie where the release saw them."""
    record = recorded(release)
    for path, (text, modified) in record["files"].items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(text.encode())
        os.utime(folder / path, (modified, modified))
    server = Server(folder / "server", "--config", write_config(folder), password=None)
    server.data_dir.mkdir()
    copy = folder / "backup" if from_backup else server.data_dir / "state.db"
    shutil.copy(HERE / release / copy.name, copy)
    with closed_port() as port:
        with closing(sqlite3.connect(copy)) as state, state:
            for table, columns in TIMES.items():
                later = ", ".join(f"{column} = {column} + ?1" for column in columns)
                state.execute(f"UPDATE {table} SET {later}", [time.time() - record["time"]])
            ports = (f":{record['port']}/", f":{port}/")
            state.execute("UPDATE added_sources SET fields = replace(fields, ?, ?)", ports)
            for name in () if moved else SOURCES:
                address = sha256(str(folder / name).encode()).hexdigest()
                state.execute("UPDATE baselines SET address = ? WHERE source = ?", (address, name))
        if from_backup:
            restored = command("restore", copy, "--data-dir", server.data_dir)
            assert restored.returncode == 0, restored.stderr
        try:
            server.start()
            server.client.cookies.set("pocketleaf_session", record["secrets"]["device"])
            yield server.idle()
        finally:
            server.stop()


def bearer(secret):
    return {"Authorization": f"Bearer {secret}"}


def knowledge(server):
    """What the API says of every entry and every waiting change, without what depends on the clock."""

    def pick(item, *fields):
        return {field: item.get(field) for field in fields}

    entries = {}
    for item in server.api("recent", limit=200)["items"]:
        entry = server.api(f"entries/{item['id']}")
        fields = ("source", "path", "title", "kind", "text", "tags", "review", "waiting", "trust", "url")
        entries[item["id"]] = pick(entry, *fields)
    changes = {
        item["id"]: pick(item, "entry", "change", "whole", "before", "after", "index_lines")
        for item in server.api("review", limit=200)["items"]
    }
    return {"entries": entries, "changes": changes}


def version_texts(server, location):
    """The pages of a file's versions, newest first."""
    ids = dict.fromkeys(re.findall(r"\?version=(\w+)", server.client.get(f"/history/{location}").text))
    return [server.client.get(f"/history/{location}?version={each}&view=text").text for each in ids]
