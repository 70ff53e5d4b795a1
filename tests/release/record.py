"""Records a release: `python -m tests.release.record COMMIT`, in a checkout of that commit.

It uses the product as a household would, on made-up files, and saves what the product stored and answered.
"""

import json
import os
import re
import shutil
import sqlite3
import sys
import time
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.release.stored import HERE, MEMORY, bearer, closed_port, knowledge, serving, write_config
from tests.release.surface import surface
from tests.support.files import write
from tests.support.household import add_person, join, link_in
from tests.support.server import Server, command
from tests.support.tools import Agent


def topic(name, description, *lines):
    return f"---\nname: {name}\ndescription: {description}\ntype: project\n---\n\n" + "\n".join(lines) + "\n"


def records(**texts):
    listed = [{"id": key, "memory": text, "context": f"Seen at the {key}"} for key, text in texts.items()]
    return json.dumps(listed, indent=2) + "\n"


def memories(watering, gate):
    """Both sources hold these, so that each decision is made on a writable and on a read-only one."""
    return {
        f"{MEMORY}/MEMORY.md": "- [Hedge](hedge.md) — Cut in spring\n- [Pump](pump.md) — The pump\n"
        "- [Moles](moles.md) — Moles\n- [Watering](watering.md) — When to water\n",
        f"{MEMORY}/hedge.md": topic("Hedge", "Cut in spring", "The hedge trimmer hangs in the shed."),
        f"{MEMORY}/pump.md": topic("Pump", "The pump", "The pump runs on twelve volts."),
        f"{MEMORY}/moles.md": topic("Moles", "Moles", "Moles are driven off by loud music."),
        f"{MEMORY}/watering.md": topic("Watering", "When to water", *watering),
        "memories.json": records(
            gate=gate, shed="The shed key is under the pot.", well="The well is nine metres deep."
        ),
        "CLAUDE.md": "# Rules\n\n- Never dig near the cable.\n",
    }


def use(server, folder, port):
    owner, secrets, decisions = server.client, {}, {}

    def post(address, **options):
        reply = owner.post(address, **options)
        assert reply.status_code < 400, reply.text
        return reply

    def entry(source, path, key=""):
        items = server.api("recent", source=source, limit=200)["items"]
        return next(item["id"] for item in items if item["path"] == path and item["url"].endswith(key))

    with server.stranger() as member:
        join(server, add_person(server, "member", notes="read"), member)
    secrets["device"] = owner.cookies["pocketleaf_session"]
    secrets["token"] = command("token", "create", "laptop", "--data-dir", server.data_dir).stdout.strip()
    secrets["reader token"] = Agent(server, "reader", "archive", right="read").token
    for name, form in {"share": {}, "locked share": {"password": "open sesame"}}.items():
        link = link_in(post("/shares/new/notes/Plans", data={"hours": "24", **form}))
        secrets[name] = link.rpartition("/")[2]
    post("/pin/notes/Plans", data={"pinned": "true"})
    post("/pin/archive/CLAUDE.md", data={"pinned": "true"})
    post("/search/saved", data={"q": "hedge tag:garden"})
    post("/capture", data={"text": "Order more bulbs", "to": "notes/Plans", "id": "capture-0001"})
    secrets["trash"] = owner.delete("/api/v1/files/notes/Old/receipt.txt").json()["trash"]

    write(folder, "notes/Plans/beds.md", "# Beds\n\nLeeks in the north bed.\n")
    for source in ("notes", "archive"):
        changed = memories(
            ["Water at dusk.", "Skip days with rain.", "Use the green can."], "The gate is blue."
        )
        for path, text in changed.items():
            if (folder / source / path).read_text() != text:
                write(folder / source, path, text)
        write(folder / source, f"{MEMORY}/frost.md", topic("Frost", "Frost", "Cover the figs in December."))
    server.sync()

    for source in ("notes", "archive"):
        waiting = server.api("review", source=source)["items"]
        for name, (wanted, verb, text) in {
            "keep": (entry(source, f"{MEMORY}/hedge.md"), "keep", None),
            "keep record": (entry(source, "memories.json", "well"), "keep", None),
            "correct": (entry(source, f"{MEMORY}/pump.md"), "correct", "The pump runs on mains power."),
            "correct record": (entry(source, "memories.json", "shed"), "correct", "The shed has no lock."),
            "forget": (entry(source, f"{MEMORY}/moles.md"), "forget", None),
            "forget line": (next(each["id"] for each in waiting if "green" in each["after"]), "forget", None),
        }.items():
            reply = post(f"/api/v1/entries/{wanted}/{verb}", json={"text": text})
            decisions[f"{source} {name}"] = reply.json()["decision"]
            server.idle()

    agent = Agent(server, "gardener", "notes")
    older = agent.remember("Compost is turned on Mondays.")["id"]
    agent.remember("Compost is turned on Fridays.", supersedes=older)
    for conversation in "abc":
        agent.remember("Roses are fed in April.", conversation=conversation)
    agent.report(entry("notes", f"{MEMORY}/hedge.md"), True, True, False, note="It was there")
    agent.recall("hedge trimmer")
    nas = {"name": "nas", "url": f"http://127.0.0.1:{port}/dav", "username": "me", "password": "made up"}
    post("/sources/new?kind=webdav", data=nas | {"action": "add-anyway"})
    server.sync()
    assert owner.get("/api/v1/status", headers=bearer(secrets["token"])).is_success
    return {"secrets": secrets, "decisions": decisions, "knowledge": knowledge(server)}


def record(release, folder):
    for source in ("notes", "archive"):
        for path, text in memories(["Water at dawn."], "The gate is red.").items():
            write(folder / source, path, text, age=3600)
    write(folder, "notes/Plans/beds.md", "# Beds\n\nOnions in the north bed.\n", age=3600)
    write(folder, "notes/Old/receipt.txt", "One spade.\n", age=3600)
    write(folder, "notes/Old/list.txt", "Twine.\n", age=3600)
    target = HERE / release
    target.mkdir()
    server = Server(folder / "server", "--config", write_config(folder))
    with closed_port() as port:
        try:
            found = use(server.start().idle(), folder, port)
            command("backup", target / "backup", "--data-dir", server.data_dir).check_returncode()
        finally:
            server.stop()
    with closing(sqlite3.connect(server.data_dir / "state.db")) as state:
        state.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    shutil.copy(server.data_dir / "state.db", target)
    files = {
        str(file.relative_to(folder)): (file.read_bytes().decode(), file.stat().st_mtime)
        for source in ("notes", "archive")
        for file in sorted((folder / source).rglob("*"))
        if file.is_file()
    }
    found |= {"time": time.time(), "port": port, "files": files}
    (target / "recorded.json").write_text(json.dumps(found, indent=1, ensure_ascii=False) + "\n")
    with serving(release, folder / "again") as again:
        lines = surface(again, folder, found["secrets"]["token"])
    (target / "surface.txt").write_text("\n".join(sorted(lines)) + "\n")


if __name__ == "__main__":
    with TemporaryDirectory() as temporary:
        os.environ["HOME"] = temporary
        assert re.fullmatch(r"[0-9a-f]{7}", sys.argv[1]), __doc__
        record(sys.argv[1], Path(temporary))
