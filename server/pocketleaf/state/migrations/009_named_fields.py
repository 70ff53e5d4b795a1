"""Review's JSON gets named fields, and what a person accepted gets the fields that review now sees too.

This file is frozen, so it imports none of our code and repeats what it needs of it.
"""

import json
import re
import sqlite3
import zlib
from collections.abc import Iterator
from itertools import pairwise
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
_HEADER = re.compile(r"---[ \t]*\n(.*?\n)??(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
_FIELD = re.compile(r"[ \t]*(\w[\w .-]*):(?:[ \t]+|$)")
_UNSEEN_BEFORE = re.compile(
    r"modified|updated|created|date|time|session|confirm|count|outcome|accessed|^(?:id|uuid|permalink)$", re.I
)
_BOOKKEEPING_NAME = re.compile(
    r"""(?:(?:last|first|origin|use|access|hit|success|failure)[ _-]?)?
    (?:modified|updated|created|accessed|date|time(?:stamp)?|session|confirm(?:ed|ations?)|count|outcomes?)
    (?:[ _-]?(?:at|on|id|count|date|time|modified|updated|created))? | id | uuid""",
    re.IGNORECASE | re.VERBOSE,
)
_BOOKKEEPING_VALUE = re.compile(
    r"""(?:[a-z]{1,4}[_-])? (?: \b(?:mon|tues|wednes|thurs|fri|satur|sun)day\b | \b(?:true|false|[ap]m|utc)\b
    | \b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:r?uary|ch|il|e|y|ust|t?ember|ober)?\b
    | (?<=\d)(?:st|nd|rd|th) | [\da-ftz\s:.,+/"'-] )*+""",
    re.IGNORECASE | re.VERBOSE,
)

# Statements that review did not see before, each with the number of known ones that stand above it.
_Unseen = list[tuple[int, dict[str, str]]]


def upgrade(connection: sqlite3.Connection) -> None:
    # Where it is NULL, the app works out the digest and the entry's rows in `changes` when it starts.
    connection.execute("ALTER TABLE tracked ADD COLUMN digest TEXT")
    unseen: dict[str, _Unseen] = {}
    for row_id, entry_id, path, stored, review, summary in _rows(
        connection, "tracked", "id, path, entry, review, glimpse"
    ):
        entry = _entry(path, *json.loads(stored))
        unseen[entry_id] = [*_record_fields(entry), *_header_fields(entry["text"])]
        connection.execute(
            "UPDATE tracked SET entry = ?, review = ?, glimpse = ? WHERE rowid = ?",
            (
                json.dumps(entry),
                json.dumps(_review(json.loads(review), unseen[entry_id])),
                _summary(summary),
                row_id,
            ),
        )
    connection.execute("CREATE INDEX tracked_without_digest ON tracked (id) WHERE digest IS NULL")
    for row_id, summary in _rows(connection, "versions", "glimpse"):
        connection.execute("UPDATE versions SET glimpse = ? WHERE rowid = ?", (_summary(summary), row_id))
    for row_id, stored in _rows(connection, "decisions", "steps"):
        writes, reviews = json.loads(zlib.decompress(stored))
        steps = {
            "writes": [_write(*write) for write in writes],
            "reviews": {
                entry_id: {
                    "before": _review(before, unseen.get(entry_id, [])),
                    "after": _review(after, unseen.get(entry_id, [])),
                }
                for entry_id, (before, after) in reviews.items()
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


def _entry(path: str, *stored: Any) -> dict[str, Any]:
    key, title, time, snippet, tags, keywords, facts, links, text, _ = stored
    own_text, prose = _text_and_prose(text, facts) if key else (text, {})
    public = {name: value for name, value in facts.items() if not name.startswith("_")}
    named = {name: value for name, value in public.items() if value and type(value) is _NAMED_FACTS.get(name)}
    labels = {"title": not _comes_from_text(title, snippet, own_text) and title != key, "tags": tags}
    labels |= {name: facts.get(name) for name in ("project", "origin", "agent")}
    named["stated_labels"] = [name for name in _statable(path, facts) if key and labels[name]]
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


def _statable(path: str, facts: dict[str, Any]) -> list[str]:
    """Return the labels that the entry's format reads from a record's fields."""
    table = facts.get("_at", {}).get("table")
    if "_related" in facts:
        return ["tags", "project", "origin"]
    if table in ("observations", "session_summaries"):
        return ["title", "tags", "project"]
    if table == "history":
        return ["origin"]
    if "journal" in facts and re.fullmatch(r"(/entries/\d+)?", facts.get("_at", {}).get("pointer", "")):
        return ["tags"]
    is_record = table or path.lower().endswith((".json", ".jsonl", ".ndjson"))
    return ["title", "tags", "project", "origin", "agent"] if is_record else []


def _comes_from_text(title: str, snippet: str, text: str) -> bool:
    """Return whether the title is the text's first sentence. The snippet of such an entry follows it."""
    first_sentence = re.split(r"(?<=\w{3}[.!?]) +(?=[A-Z])|\n", text.strip(), maxsplit=1)[0]
    if first_sentence == title and not re.search(r"^[->#]|[*`\[]", title):
        return True
    remaining = iter(re.findall(r"[^\W_]+", text[:8000]))
    uncut = (word for word in re.findall(r"…?[^\W_]+…?", f"{title} {snippet}") if "…" not in word)
    return all(word in remaining for word in uncut)


def _record_fields(entry: dict[str, Any]) -> _Unseen:
    values = entry["facts"] | {"title": entry["title"], "tags": ", ".join(entry["tags"])}
    fields = {name: values[name] for name in values["stated_labels"]} | entry["prose_fields"]
    return [(0, _statement(["record-field", f"{label}: {value}", "\n"])) for label, value in fields.items()]


def _header_fields(text: str) -> _Unseen:
    header = _HEADER.match(text, 0, 32 * 1024)
    lines = list(re.finditer(r"(?m)^.*\S.*", header[0]))[1:-1] if header else []
    if not any(re.match(r"""[ \t]*["']?\w[\w .-]*["']?:(?:[ \t]|$)""", line[0]) for line in lines):
        return []
    firsts = [number for number, line in enumerate(lines) if not number or _FIELD.match(line[0])]
    unseen, known = [], 0
    for first, following in pairwise([*firsts, len(lines)]):
        written = text[lines[first].start() : lines[following - 1].end()]
        field = _FIELD.match(lines[first][0])
        name, value = (field[1], written[field.end() :]) if field else ("", written)
        if name and value and not _UNSEEN_BEFORE.search(name):
            known += 1
        elif (value or name not in ("metadata", "meta")) and not (
            _BOOKKEEPING_NAME.fullmatch(name) and _BOOKKEEPING_VALUE.fullmatch(value)
        ):
            unseen.append((known, _statement(["field", written, "\n"])))
    return unseen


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


def _review(review: dict[str, Any], unseen: _Unseen) -> dict[str, Any]:
    accepted = None if review["accepted"] is None else list(map(_statement, review["accepted"]))
    if accepted is not None and review["known"]:
        for above, statement in reversed(unseen):
            accepted.insert(above, statement)
    return review | {
        "accepted": accepted,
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
