"""The table `cues` leads from a tool call to the entries that state or quote its command or its file."""

import json
import sqlite3

from pocketleaf.content.cues import Strength, lookup_keys, quoted_cues
from pocketleaf.model import Entry, Kind


def put(connection: sqlite3.Connection, entry: Entry) -> None:
    if entry.part or entry.kind in (Kind.FILE, Kind.TRANSCRIPT):
        return
    connection.execute("DELETE FROM cues WHERE entry = ?", (entry.id,))
    connection.executemany(
        "INSERT INTO cues VALUES (?, ?, ?, ?)",
        [(key, cue, how, entry.id) for cue, how in _cues_of(entry).items() for key in lookup_keys(cue)],
    )


def update(connection: sqlite3.Connection, entry: Entry) -> None:
    """Store an entry's cues if they differ, as they can without any change to its file."""
    row = connection.execute("SELECT facts FROM entries WHERE id = ?", (entry.id,)).fetchone()
    new = {name: list(cues) for name in ("when", "before") if (cues := getattr(entry.facts, name))}
    facts = json.loads(row[0]) if row else dict(new)
    if {name: facts.pop(name) for name in ("when", "before") if name in facts} != new:
        connection.execute("UPDATE entries SET facts = ? WHERE id = ?", (json.dumps(facts | new), entry.id))
        connection.execute(
            "REPLACE INTO index_queue (entry, priority) VALUES (?, ?)", (entry.id, entry.changed)
        )
        put(connection, entry)


def _cues_of(entry: Entry) -> dict[str, Strength]:
    """Return an entry's `before` cues. Without any, what a memory quotes stands in for them."""
    if entry.facts.before:
        return dict.fromkeys(entry.facts.before, Strength.STATED)
    return quoted_cues(entry.full_text) if entry.kind in (Kind.MEMORY, Kind.INSTRUCTIONS) else {}
