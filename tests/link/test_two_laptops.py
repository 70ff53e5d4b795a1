"""Two laptops, on the oldest and the newest Python, joined to one server behind a real proxy."""

import sqlite3
from contextlib import closing

import pytest

from tests.support.laptops import DAY, stored_bytes, topic, turn
from tests.support.server import eventually
from tests.support.servers.process import tool
from tests.support.servers.proxies import caddy, in_front


@pytest.fixture
def pair(homelab, new_laptop, tmp_path):
    with in_front(homelab, tmp_path, caddy) as proxy:
        proxy.authority.cert_pem.write_to_path(tmp_path / "ca.pem")
        env = {"SSL_CERT_FILE": str(tmp_path / "ca.pem")}
        yield [new_laptop(url=proxy.url, python=tool(name), env=env) for name in ("python3.9", "python3.15")]


def test_what_one_agent_learned_is_reviewed_once_and_recalled_on_the_other(homelab, pair):
    old, new = pair
    kept = old.project("code/api", "https://sam:hunter2token@example.com/acme/api.git")
    new.project("work/backend", "git@example.com:acme/api.git")
    old.write(f"{kept}/memory/MEMORY.md", "- The staging database listens on port 6543.\n")
    old.write(f"{kept}/memory/deploys.md", topic("deploys", "Deploy the quince service on Mondays."))
    old.write(
        "code/api/docs/adr/0001-queues.md",
        "# 1. Queues\n\n## Context\n\nLoad.\n\n## Decision\n\nUse zebraqueue.\n",
    )
    old.write("code/api/CLAUDE.md", "See [queues](docs/adr/0001-queues.md) and [the rest](README.md).\n")
    for secret in (".ssh/id_ed25519", ".claude/settings.json", ".claude/.credentials.json", "code/api/.env"):
        old.write(secret, '{"key": "hunter2token"}')
    old.write("code/api/README.md", "hunter2token")
    (old.home / ".claude/notes.md").symlink_to(old.home / ".ssh/id_ed25519")
    (old.home / ".mem0").mkdir()
    with closing(sqlite3.connect(old.home / ".mem0/history.db", isolation_level=None)) as database:
        database.executescript(
            """PRAGMA journal_mode = WAL; CREATE TABLE history (memory_id, old_memory, new_memory, event);
               INSERT INTO history VALUES ('a', NULL, 'Likes marmalade', 'ADD');
               BEGIN; INSERT INTO history VALUES ('b', NULL, 'Not committed gooseberry', 'ADD');"""
        )
        old.exchange()
    new.exchange()

    assert old.to_review() == new.to_review() == []
    assert b"hunter2token" not in stored_bytes(homelab)
    assert (old.found("marmalade"), old.found("gooseberry")) == ([".mem0/history.db"], [])
    assert old.found("zebraqueue") == ["code/api/docs/adr/0001-queues.md"]
    [project] = homelab.api("projects")["items"]
    assert sorted(project["paths"]) == [str(old.home / "code/api"), str(new.home / "work/backend")]
    assert "no such file" not in homelab.client.get("/memory/health").text
    assert "on Mondays" in new.hook("when do we deploy the quince service", "work/backend", "codex")
    # Claude Code loads the index itself, but only on the computer that has it.
    assert "6543" in new.hook("which port does the staging database listen on", "work/backend")
    assert "6543" not in old.hook("which port does the staging database listen on", "code/api")
    assert "on Mondays" not in new.hook("when do we deploy the quince service", "work/other")

    with old.running():
        old.write(f"{kept}/memory/deploys.md", topic("deploys", "Deploy the quince service on Fridays."))
        [change] = eventually(old.to_review)
        for screen in ("/review", "/review/all", "/memory"):
            assert f"· on {old.name}" in homelab.client.get(screen).text
        old.decide("correct", change["id"], text="Deploy the quince service on Tuesdays.")
        eventually(lambda: "Tuesdays" in old.read(f"{kept}/memory/deploys.md"))
        old.append(f"{kept}/first.jsonl", turn("And now the medlars", old.home / "code/api"))
        eventually(lambda: old.found("medlars"))

    assert "on Tuesdays" in new.hook("when do we deploy the quince service", "work/backend", "codex")
    assert old.to_review() == []


def test_a_transcript_that_its_agent_cleans_up_stays_and_one_deleted_early_goes(homelab, pair):
    for laptop, days in zip(pair, (30, 7), strict=True):
        kept = laptop.project(remote=f"git@example.com:acme/{laptop.name}.git")
        laptop.write(".claude/settings.json", "{}" if days == 30 else f'{{"cleanupPeriodDays": {days}}}')
        due = laptop.write(f"{kept}/due.jsonl", turn("About damsons", "/x"), age=(days + 1) * DAY)
        early = laptop.write(f"{kept}/early.jsonl", turn("About sloes", "/x"), age=(days - 1) * DAY)
        laptop.exchange()
        entry, content = laptop.entry(f"{kept}/due.jsonl"), due.read_bytes()

        due.unlink()
        early.unlink()
        laptop.exchange()

        assert (laptop.found("damsons"), laptop.found("sloes")) == ([f"{kept}/due.jsonl"], [])
        assert (laptop.entry(f"{kept}/due.jsonl"), laptop.on_server(f"{kept}/due.jsonl")) == (entry, content)
