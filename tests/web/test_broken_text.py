"""Lone surrogates and names that are not Unicode break no page, API reply or hook."""

import json
import os
import re
from html import unescape

import pytest

from tests.support import documents
from tests.support.files import write
from tests.support.formats import claude, jsonl, read, tool
from tests.support.pages import words
from tests.support.server import Server, command
from tests.support.tools import Agent

HALF = "quince \ud83d"
CELL = {"cell_type": "code", "source": HALF, "outputs": [{"data": {"text/html": f"<b>{HALF}</b>"}}]}
FILES = {
    "memories.json": json.dumps(
        [{"id": HALF, "memory": HALF, "tags": [HALF], "project": HALF, HALF: HALF}, {"memory": f"A {HALF}"}]
    ),
    "memory.jsonl": jsonl(
        {"type": "entity", "name": HALF, "entityType": HALF, "observations": [HALF]},
        {"type": "relation", "from": HALF, "to": "other", "relationType": HALF},
    ),
    "projects/-home-u-app/talk.jsonl": jsonl(
        claude("user", HALF, cwd=f"/home/u/{HALF}", gitBranch=HALF),
        *tool(HALF, {"command": HALF, HALF: HALF}, HALF),
        *tool("Write", {"file_path": f"/home/u/{HALF}", "content": HALF}, HALF, call="t2"),
    ),
    "projects/-home-u-app/memory/topic.md": '---\nname: "quince \\ud83d"\ntype: user\n---\nA quince.\n',
    "Journal.json": json.dumps(
        {
            "metadata": {"version": "1.0"},
            "entries": [{"uuid": HALF, "creationDate": "2026-03-01T09:00:00Z", "text": HALF, "tags": [HALF]}],
        }
    ),
    "tree.json": json.dumps({HALF: {HALF: [HALF]}}),
    "cells.ipynb": json.dumps({"cells": [CELL]}),
    "header.eml": b"Subject: quince \xe9\nFrom: \xff <a@example.org>\n\nText",
    "body.eml": b"Subject: quince\nContent-Type: text/html; charset=utf-7\n\n<p>Half +2D0- of one",
    "cells.db": documents.database("CREATE TABLE t(a); INSERT INTO t VALUES ('quince ' || x'eda0bd')"),
    "names.tar": documents.tarred({os.fsdecode(b"quince \xe9.txt"): b"x"}),
    os.fsdecode(b"caf\xe9/CLAUDE.md"): "- Stew the quince.\n",
    "CLAUDE.md": "- Peel the quince.\n",
}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("broken")
    root = folder / os.fsdecode(b"h\xf6me")
    for path, content in FILES.items():
        write(root, path, content)
    server = Server(folder, f"notes={root}", "--writable")
    server.root = root
    try:
        yield server.start().idle()
    finally:
        server.stop()


def post(agent, path, body):
    """The client's own JSON would refuse a lone surrogate."""
    headers = {
        "Authorization": f"Bearer {agent.token}",
        "Accept": "application/json",
        "Content-Type": "application/json",
    }
    return agent.server.client.post(path, content=json.dumps(body), headers=headers)


def test_every_file_is_found_and_opens(server):
    hits = server.api("search", q="quince", limit=100)["items"]

    assert len({hit["path"] for hit in hits}) == len(FILES)
    for hit in hits:
        assert "No preview" not in words(server.client.get(hit["url"]).raise_for_status().text)
        assert server.api(f"entries/{hit['id']}")["id"] == hit["id"]
    assert "could not be read" not in server.output


def test_the_screens_and_all_that_they_link_to_open(server):
    screens = ["/", "/files/notes/", "/memory", "/diary", "/review", "/sources", "/search?q=quince"]
    pages = "".join(server.client.get(url).raise_for_status().text for url in screens)
    links = set(map(unescape, re.findall(r'<a\b[^>]*? href="(/[^"]*)"', pages)))

    assert "quince ?" in pages
    assert "h?me" in pages
    assert [link for link in links if server.client.get(link).status_code >= 400] == []


def test_a_changed_record_waits_for_review_and_can_be_forgotten(server):
    records = [*json.loads(FILES["memories.json"]), {"id": f"new {HALF}", "memory": f"Medlar, not {HALF}"}]
    write(server.root, "memories.json", json.dumps(records))
    (item,) = (item for item in server.sync().api("review")["items"] if "Medlar" in json.dumps(item))

    server.client.post(f"/api/v1/entries/{item['id']}/forget").raise_for_status()
    assert (server.root / "memories.json").read_text() == FILES["memories.json"]


def test_an_agent_may_send_half_a_character(server):
    agent = Agent(server)
    event = {
        "hook_event_name": "UserPromptSubmit",
        "session_id": HALF,
        "cwd": HALF,
        "prompt": f"Jelly {HALF}",
    }
    call = {"name": "search", "arguments": {"query": HALF}}

    assert post(agent, "/api/v1/remember", {"text": f"Jelly needs {HALF}", "tags": [HALF]}).is_success
    assert "Jelly needs quince ?" in post(agent, "/api/v1/recall", {"query": f"jelly {HALF}"}).text
    assert post(agent, "/api/v1/remember", {"text": "A", "supersedes": HALF}).status_code == 404
    assert (
        post(agent, "/mcp", {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}).status_code
        < 500
    )
    hook = command(
        "hook", "--url", server.url, input=json.dumps(event), env={"POCKETLEAF_TOKEN": agent.token}
    )
    assert (hook.stderr, "Jelly needs quince ?" in hook.stdout) == ("", True)


def test_a_query_may_hold_any_bytes(server):
    assert server.client.get("/search?q=quince+%ED%A0%BD%FF").status_code == 200
    found = command("search", os.fsdecode(b"peel \xff"), "--data-dir", server.data_dir)
    assert "CLAUDE.md" in found.stdout


def test_a_missing_folder_is_named_though_its_path_is_not_unicode(serve, tmp_path):
    root = tmp_path / os.fsdecode(b"h\xf6me")
    write(root, "a.md", "text")
    server = serve(f"notes={root}")
    root.rename(tmp_path / "unmounted")

    assert "h?me" in server.sync().client.get("/sources").text
    assert "error" in server.client.get("/raw/notes/a.md").json()


def test_half_a_character_in_a_name_leaves_the_key_as_it_was_released(root):
    keys = [
        read(root, name, FILES[name]).entries[0].key
        for name in ("memories.json", "memory.jsonl", "Journal.json")
    ]
    assert keys == ["07d2450ed0ba", "07d2450ed0ba", "quince ?"]
