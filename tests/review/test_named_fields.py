"""Migration 009, on rows as the first release wrote them. tests/release/ opens a whole state.db of it."""

import json
import sqlite3
import zlib
from contextlib import closing
from importlib import import_module

import pytest

from pocketleaf.bootstrap import hold_library
from pocketleaf.content.revisions.agent_text import agent_text
from pocketleaf.database import Database
from pocketleaf.library.access import Access
from pocketleaf.memory.review.tables import ReviewStore
from pocketleaf.memory.review.tables.decisions import Decision
from pocketleaf.model import entry_id
from pocketleaf.settings.server import Settings
from pocketleaf.settings.sources import SourceSettings
from pocketleaf.state.migrate import migrate, migrations
from tests.support.files import at
from tests.support.formats import read

HEADER = "---\n# Note\nname: Gate\ntimezone: Oslo\nmetadata:\n  modified: 2026-01-01\n  type: user\n---\n"
RECORD = {
    "id": "gate",
    "text": "The gate is blue.",
    "importance": 1,
    "name": "Garden gate",
    "tags": ["paint"],
}
AT = {"_at": {"pointer": "/0"}}
# A file; its entry's stored key, title, tags, facts and text; and the header fields that review saw then.
CASES = {
    "record": (
        (
            "memories.json",
            [RECORD | {"source": "Ann", "context": "Seen\n\n* * * *\nonce", "summary": "Blue"}],
        ),
        ("gate", "Garden gate", ["paint"]),
        {"importance": 1, "origin": "Ann", "context": "Seen\n\n* * * *\nonce", "summary": "Blue"} | AT,
        "The gate is blue.\n\n* * * *\nContext: Seen\n\n* * * *\nonce\nsummary: Blue",
        [],
    ),
    "header": (
        ("memories/gate.md", f"{HEADER}The gate is blue.\n"),
        ("", "Gate", []),
        {"timezone": "Oslo", "modified": "2026-01-01", "type": "user"},
        f"{HEADER}The gate is blue.\n",
        [["field", "name: Gate", "\n"], ["field", "  type: user", "\n"]],
    ),
}


def review(accepted, verdict="kept"):
    return {
        "known": True,
        "accepted": accepted,
        "amendments": [],
        "forgotten": False,
        "verdict": verdict,
        "decided": 1.0,
    }


@pytest.mark.parametrize(("file", "head", "facts", "text", "fields"), CASES.values(), ids=CASES)
def test_only_what_waited_before_waits_and_old_decisions_fit(
    root, tmp_path, monkeypatch, file, head, facts, text, fields
):
    (key, title, tags), path = head, file[0]
    wanted = entry_id(at(f"notes/{path}"), key)
    red, blue = (["prose", f"The gate is {colour}.", ""] for colour in ("red", "blue"))
    entry = [key, title, "2026-01-01T00:00:00", "The gate is blue.", tags, [], facts, [], text, 17]
    steps = [[[f"notes/{path}", "a", "b", None]], {wanted: [review([*fields, red]), review([*fields, blue])]}]
    with monkeypatch.context() as patch:
        released = {number: each for number, each in migrations().items() if number < 9}
        patch.setattr(import_module("pocketleaf.state.migrate"), "migrations", lambda: released)
        with closing(Database(tmp_path / "state.db", durable=False)) as database:
            migrate(database)
    with closing(sqlite3.connect(tmp_path / "state.db")) as old, old:
        old.execute("INSERT INTO baselines VALUES ('notes', '', 0, '', 0)")
        old.execute(
            "INSERT INTO tracked VALUES (?, 'notes', ?, 'memory', 1, 0, ?, ?, ?)",
            (
                wanted,
                path,
                json.dumps(entry),
                json.dumps(review([*fields, red])),
                json.dumps([1, 1, [[red, blue]]]),
            ),
        )
        old.execute("INSERT INTO changes VALUES (?, ?, 0, 0, NULL)", (f"{wanted}-0", wanted))
        old.execute(
            "INSERT INTO decisions VALUES (1, 1, 0, '{}', ?)", [zlib.compress(json.dumps(steps).encode())]
        )

    with (
        hold_library(Settings(tmp_path, (SourceSettings("notes", str(tmp_path)),))) as library,
        ReviewStore(Access.unrestricted(library).grant).read() as tables,
    ):
        tracked = tables.entries.get([wanted])[wanted]
        undo = tables.decisions.steps(Decision(1, 0, None))
        ((change_id,),) = library.state.database.query("SELECT id FROM changes")

    now = agent_text(read(root, *file).entry)
    (change,) = tracked.changes
    assert change_id == f"{wanted}-{change.digest}"
    assert [(edit.old.text, edit.new.text) for edit in (*change.edits, *tracked.diff_summary.edits)] == [
        (red[1], blue[1])
    ] * 2
    assert tracked.digest == now.digest
    assert undo.reviews[wanted].after.review.accepted == now.wording
    assert [(write.location.path, write.before, write.after) for write in undo.writes] == [(path, "a", "b")]
