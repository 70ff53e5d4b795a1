"""Review's JSON gets named fields in place of positions. This is frozen, so it imports none of our code."""

import json
import sqlite3
import zlib
from collections.abc import Iterator
from typing import Any

_RULE = "\n\n* * * *\n"
_PROSE_LABELS = {
    "topic": "Topic",
    "pattern": "Pattern",
    "entry_reasoning": "Entry reasoning",
    "exit_reasoning": "Exit reasoning",
    "context": "Context",
    "outcome": "Outcome",
    "description": "description",
    "summary": "summary",
}
_NAMED_FACTS = {
    **dict.fromkeys(("project", "agent", "type", "status", "topic", "namespace", "origin", "session"), str),
    **dict.fromkeys(("branch", "lesson_type", "remembered_by", "journal", "place", "extent"), str),
    "starred": bool,
    "messages": int,
}
# The next reading of each file fills in the other facts, on which no decision depends.
_PRIVATE_FACTS = {"_at": "position", "_loaded": "startup_bytes", "_topic": "is_topic_file"}


def upgrade(connection: sqlite3.Connection) -> None:
    for row_id, entry, review, summary in _rows(connection, "tracked", "entry, review, glimpse"):
        connection.execute(
            "UPDATE tracked SET entry = ?, review = ?, glimpse = ? WHERE rowid = ?",
            (
                json.dumps(_entry(*json.loads(entry))),
                json.dumps(_review(json.loads(review))),
                _summary(summary),
                row_id,
            ),
        )
    for row_id, summary in _rows(connection, "versions", "glimpse"):
        connection.execute("UPDATE versions SET glimpse = ? WHERE rowid = ?", (_summary(summary), row_id))
    for row_id, stored in _rows(connection, "decisions", "steps"):
        writes, reviews = json.loads(zlib.decompress(stored))
        steps = {
            "writes": [_write(*write) for write in writes],
            "reviews": {
                entry: {"before": _review(before), "after": _review(after)}
                for entry, (before, after) in reviews.items()
            },
        }
        packed = zlib.compress(json.dumps(steps).encode())
        connection.execute("UPDATE decisions SET steps = ? WHERE rowid = ?", (packed, row_id))


def _rows(connection: sqlite3.Connection, table: str, columns: str) -> Iterator[Any]:
    """Yield one row at a time, with no query left open while it is updated."""
    for (row_id,) in connection.execute(f"SELECT rowid FROM {table}").fetchall():
        yield connection.execute(
            f"SELECT rowid, {columns} FROM {table} WHERE rowid = ?", (row_id,)
        ).fetchone()


def _entry(*stored: Any) -> dict[str, Any]:
    key, title, time, snippet, tags, keywords, facts, links, text, _ = stored
    own_text, prose = _text_and_prose(text, facts) if key else (text, {})
    public = {name: value for name, value in facts.items() if not name.startswith("_")}
    named = {name: value for name, value in public.items() if value and type(value) is _NAMED_FACTS.get(name)}
    return {
        "key": key,
        "title": title,
        "time": time,
        "snippet": snippet,
        "tags": tags,
        "keywords": keywords,
        "links": [{"target": target, "wiki": wiki, "keywords": words} for target, wiki, words in links],
        "text": own_text,
        "prose_fields": prose,
        "facts": named
        | {"other": {name: value for name, value in public.items() if name not in named}}
        | {name: facts[private] for private, name in _PRIVATE_FACTS.items() if private in facts},
    }


def _text_and_prose(text: str, facts: dict[str, Any]) -> tuple[str, dict[str, str]]:
    """Take a record's prose fields off the end of its text. A rule that is the record's own stays."""
    labels = [label for name, label in _PROSE_LABELS.items() if name in facts]
    for first, label in enumerate(labels):
        own_text, found, rest = text.rpartition(f"{_RULE}{label}: ")
        if found:
            prose = {}
            for following in labels[first + 1 :]:
                value, found, remainder = rest.partition(f"\n{following}: ")
                if found:
                    prose[label], label, rest = value, following, remainder
            return own_text, prose | {label: rest}
    return text, {}


def _review(review: dict[str, Any]) -> dict[str, Any]:
    accepted = review["accepted"]
    return review | {
        "accepted": None if accepted is None else list(map(_statement, accepted)),
        "amendments": [_edit(*edit) for edit in review["amendments"]],
    }


def _summary(stored: str | None) -> str | None:
    if not stored:
        return None
    added, removed, pairs = json.loads(stored)
    return json.dumps(
        {"added": added, "removed": removed, "edits": [_edit(old, new, []) for old, new in pairs]}
    )


def _edit(old: list[str] | None, new: list[str] | None, anchors: list[int]) -> dict[str, Any]:
    return {"old": old and _statement(old), "new": new and _statement(new), "anchors": anchors}


def _statement(stored: list[str]) -> dict[str, str]:
    return dict(zip(("shape", "text", "gap"), stored, strict=True))


def _write(location: str, before: str | None, after: str | None, trashed: str | None) -> dict[str, Any]:
    source, _, path = location.partition("/")
    return {
        "location": {"source": source, "path": path},
        "before": before,
        "after": after,
        "trashed": trashed,
    }
