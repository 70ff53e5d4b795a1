"""Agents' memory as their current versions keep it."""

import json
import pickle
import sqlite3
from contextlib import closing
from datetime import datetime

import pytest

from pocketleaf.facts import IndexSize
from pocketleaf.formats.rewriting.records import RECORD_REWRITER
from pocketleaf.formats.stores import mem0
from pocketleaf.settings.agent_folders import is_linked_path
from pocketleaf.settings.agent_sources import find_sources
from tests.support.files import write
from tests.support.formats import API_KEY, Read, as_listed, read

INDEX = "projects/-home-u-shop/memory/MEMORY.md"


def test_the_limit_of_an_index_counts_neither_header_nor_comments(root):
    above = "---\nname: Index\n---\n\n<!-- Two\nlines -->\n\n"
    counted = "```\n<!-- code -->\n```\n- In <!-- a --> line\n" + "- A line\n" * 196
    assert read(root, INDEX, above + counted).entry.facts.index_size.first_unread_line is None
    size = read(root, INDEX, f"{above}{counted}<!-- One -->\n- Late\n").entry.facts.index_size
    assert size == IndexSize(201, len(counted) + 7, 209, 209)


@pytest.mark.parametrize("folder", [".codex/memories", ".codex/memories_v2", "moved/memories"])
def test_codexs_memories(root, folder):
    fields = "thread_id: t-1\nupdated_at: 2026-03-14T09:00:00+00:00\ncwd: /home/u/shop\ngit_branch: main\n"
    write(root, f"{folder}/memory_summary.md", "v1\n\n## User Profile\nLikes tea.\n")
    text = f"{fields}\n# Mended the till\n\nIt needed the key {API_KEY}.\n"
    summary = read(root, f"{folder}/rollout_summaries/2026-03-14T09-00-00-ab12-till.md", text).entry
    assert (summary.kind, summary.title, summary.time.day) == ("diary", "Mended the till", 14)
    assert (summary.facts.agent, summary.facts.project, summary.facts.session) == ("Codex", "shop", "t-1")
    assert "api03" not in repr(summary)

    group = "# Task Group: Till\n\napplies_to: cwd=/home/u/{}; reuse_rule=always\n"
    for name, content, project in [
        ("memory_summary.md", None, ""),
        ("raw_memories.md", f"# Raw Memories\n\n## Thread `t-1`\n{fields}", "shop"),
        ("MEMORY.md", group.format("shop"), "shop"),
        ("MEMORY.md", group.format("shop") + group.format("farm"), ""),
        ("extensions/ad_hoc/notes/tea.md", "No sugar.", ""),
    ]:
        entry = read(root, f"{folder}/{name}", content).entry
        assert (entry.kind, entry.facts.agent, entry.facts.project) == ("memory", "Codex", project)


def test_where_agents_keep_things(tmp_path):
    write(tmp_path, "elsewhere/.gemini/GEMINI.md")
    (source,) = find_sources({"HOME": str(tmp_path), "GEMINI_CLI_HOME": str(tmp_path / "elsewhere")}, [])
    assert source.url == str(tmp_path / "elsewhere/.gemini")
    for path in (".codex/memories_v2/MEMORY.md", ".claude/projects/-a/memory/MEMORY.MD"):
        assert is_linked_path(path, (), to_write=True)
    assert is_linked_path(".mem0/qdrant/collection/mem0/storage.sqlite", ())
    assert not is_linked_path(".mem0/migrations_qdrant/collection/mem0migrations/storage.sqlite", ())


def database(root, path, schema, rows):
    with closing(sqlite3.connect(write(root, path))) as connection, connection:
        connection.executescript(schema)
        for table, *values in rows:
            connection.execute(f"INSERT INTO {table} VALUES ({','.join('?' * len(values))})", values)


PAYLOADS = {"a": {"user_id": "ana", "expiration_date": "2026-01-05"}, "b": {"user_id": "bo", "data": "Tea"}}
VECTOR_STORES = {
    "qdrant/collection/mem0/storage.sqlite": (
        "CREATE TABLE points (id, point)",
        [
            ("points", "", pickle.dumps({"id": name, "vector": [0.5] * 9000, "payload": payload}, 4))
            for name, payload in PAYLOADS.items()
        ],
    ),
    "db/chroma.sqlite3": (
        "CREATE TABLE embeddings (id, embedding_id); CREATE TABLE embedding_metadata (id, key, string_value)",
        [("embeddings", name, name) for name in PAYLOADS]
        + [("embedding_metadata", name, *field) for name in PAYLOADS for field in PAYLOADS[name].items()],
    ),
    "vector_store.db": (
        "CREATE TABLE vectors (id, payload)",
        [("vectors", name, json.dumps(each).replace("user_id", "userId")) for name, each in PAYLOADS.items()],
    ),
}


@pytest.mark.parametrize("store", VECTOR_STORES)
def test_mem0s_users_and_expiry_come_from_its_vector_store(root, store):
    rows = [("history", name, None, "Likes tea", "ADD") for name in PAYLOADS]
    database(root, "history.db", "CREATE TABLE history (memory_id, old_memory, new_memory, event)", rows)
    assert "The user and the expiry of 2 of these memories are unknown" in read(root, "history.db").notices[0]

    database(root, store, *VECTOR_STORES[store])
    file = as_listed(root, "history.db")
    result = Read("mem0", list(mem0.read(file)))
    assert [(each.facts.user_id, each.facts.expires) for each in result.entries] == [
        ("ana", datetime(2026, 1, 5, 23, 59, 59)),
        ("bo", None),
    ]
    assert result.notices == []


FIRST, SECOND = '{"id": "1", "text": "Tea, ] or not,}", "tags": ["a",],}', '{"id": "2", "text": "Has a dog."}'


@pytest.mark.parametrize("layout", ["[\n {},\n {},\n]\n", '{{"memories": [{}, {},],}}', "{},\n{},\n"])
def test_a_trailing_comma_is_no_damage(root, layout):
    text = layout.format(FIRST, SECOND)
    result = read(root, "memories.json", text)
    assert ([entry.text for entry in result.entries], result.notices) == (
        ["Tea, ] or not,}", "Has a dog."],
        [],
    )
    assert read(root, "memories.json", RECORD_REWRITER.remove(text, result.entries[0])).entry.key == "2"
