import sqlite3
from contextlib import closing

import pytest

from pocketleaf.errors import Unreadable
from pocketleaf.facts import Position
from tests.support.formats import read

CHROMA = """
CREATE TABLE collections (id TEXT, name TEXT);
CREATE TABLE segments (id TEXT, collection TEXT);
CREATE TABLE embeddings (id INTEGER PRIMARY KEY, segment_id TEXT, embedding_id TEXT, created_at TEXT);
CREATE TABLE embedding_metadata (id, key, string_value, int_value, float_value, bool_value);
CREATE TABLE embeddings_queue (metadata TEXT);
INSERT INTO collections VALUES ('c', 'garden'), ('d', 'house');
INSERT INTO segments VALUES ('s', 'c'), ('t', 'd');
INSERT INTO embeddings VALUES (1, 's', 'm1', '2026-03-01 09:30:00'), (2, 't', 'm1', '2026-03-02 09:30:00');
INSERT INTO embedding_metadata VALUES
    (1, 'chroma:document', 'Human: When to sow?\nAssistant: In May.', NULL, NULL, NULL),
    (1, 'importance', NULL, NULL, 0.5, NULL),
    (2, 'chroma:document', 'The boiler is old.', NULL, NULL, NULL);
INSERT INTO embeddings_queue VALUES ('a deleted thought');
"""
CLAUDE_MEM = """
PRAGMA journal_mode = WAL;
CREATE TABLE sdk_sessions (memory_session_id, content_session_id);
CREATE TABLE observations (
    id, memory_session_id, project, type, title, narrative, facts, concepts, created_at);
CREATE TABLE session_summaries (id, memory_session_id, project, request, learned, created_at);
INSERT INTO sdk_sessions VALUES ('m', 's-1');
INSERT INTO observations VALUES
    (1, 'm', 'garden', 'bugfix', 'Timer fixed', 'It ran twice.', '["Uses UTC"]', '["gotcha"]',
     '2026-03-01T09:00Z');
INSERT INTO session_summaries VALUES
    (1, 'm', 'garden', 'Fix the timer', 'Clocks differ.', '2026-03-01T10:00Z');
"""
MEM0 = """
CREATE TABLE history (memory_id, old_memory, new_memory, event, created_at, updated_at);
INSERT INTO history VALUES
    ('a', NULL, 'Likes coffee', 'ADD', '2026-03-01T09:00Z', NULL),
    ('b', NULL, 'Owns a van', 'ADD', '2026-03-01T09:00Z', NULL),
    ('a', 'Likes coffee', 'Likes tea', 'UPDATE', '2026-03-01T09:00Z', '2026-03-05T09:00Z'),
    ('b', 'Owns a van', NULL, 'DELETE', '2026-03-01T09:00Z', NULL);
"""


def database(path, script):
    connection = sqlite3.connect(path, isolation_level=None)
    connection.executescript(script)
    return closing(connection)


@pytest.mark.parametrize("name", ["chroma.sqlite3", "backup.db"])
def test_chroma(root, name):
    with database(root / name, CHROMA):
        exchange, boiler = read(root, name).entries
    assert (exchange.key, exchange.title, exchange.snippet) == ("garden/m1", "When to sow?", "In May.")
    assert exchange.facts.by_name == {"namespace": "garden", "importance": 0.5}
    assert exchange.facts.position == Position(table="embeddings", row=1)
    assert (boiler.key, boiler.time.isoformat()) == ("house/m1", "2026-03-02T09:30:00+00:00")


def test_chroma_while_its_owner_is_halfway_through_a_write(root):
    with database(root / "chroma.sqlite3", CHROMA) as owner:
        # With so small a cache, the changed pages reach the file before they are committed.
        owner.executescript("PRAGMA cache_size = 1; BEGIN EXCLUSIVE; DELETE FROM embeddings")
        owner.executemany("INSERT INTO embeddings_queue VALUES (?)", [("x" * 4000,)] * 100)
        assert len(read(root, "chroma.sqlite3").entries) == 2
        owner.execute("COMMIT")
    assert read(root, "chroma.sqlite3").entries == []


def test_claude_mem_with_its_rows_still_in_the_log(root):
    with database(root / "claude-mem.db", CLAUDE_MEM):
        before = {path.name: path.read_bytes() for path in root.iterdir()}
        observation, summary = read(root, "claude-mem.db").entries
        assert {path.name: path.read_bytes() for path in root.iterdir()} == before
    assert (observation.title, observation.text) == ("Timer fixed", "It ran twice.\n\n- Uses UTC")
    assert (observation.tags, observation.facts.session) == (("gotcha",), "s-1")
    assert (summary.kind, summary.title, summary.facts.project) == ("diary", "Fix the timer", "garden")


def test_in_mem0s_history_a_memory_is_its_last_row(root):
    with database(root / "history.db", MEM0):
        entry = read(root, "history.db").entry
    assert (entry.text, entry.facts.by_name["before"]) == ("Likes tea", "Likes coffee")


def test_a_damaged_database_is_named_as_such(root):
    with pytest.raises(Unreadable, match="can't be read as a database"):
        read(root, "chroma.sqlite3", b"SQLite format 3\0" + b"\xff" * 5000)


def test_any_other_database_stays_a_file(root):
    with database(root / "history.db", "CREATE TABLE history (url, visited)"):
        assert read(root, "history.db").entry.kind == "file"


def test_a_row_that_only_the_log_has_reaches_search(root, serve):
    with database(root / "claude-mem.db", CLAUDE_MEM) as owner:
        server = serve(root)
        owner.execute("INSERT INTO observations (id, title) VALUES (2, 'Hedgehog in the compost')")
        assert server.sync().paths("search", q="hedgehog") == ["claude-mem.db"]
