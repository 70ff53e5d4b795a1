"""These functions convert between the model's objects and the rows of the tables."""

import json
import sqlite3
import time
from datetime import UTC, datetime
from typing import Any

from pocketleaf.facts import NO_FACTS, Facts
from pocketleaf.model import Entry, Kind, Location, Node, NodeType, SourceSet
from pocketleaf.serialization import dumps, loads

NODE = "name, type, size, modified, version, link, taken"
ENTRY = "entries.*"
# The rows at any depth in the folder `?2` of the source `?1`. "0" is the character after "/".
_WITHIN = "{0}.source = ?1 AND {1} >= ?2 AND {1} < ?2 || '0' AND ({1} = ?2 OR {1} >= ?2 || '/')"
BELOW, FOLDER_AND_BELOW = _WITHIN.format("nodes", "folder"), _WITHIN.format("folders", "path")
# A clock that runs ahead would otherwise hold its files at the top of the feed.
_MAX_SECONDS_AHEAD = 60


def place(location: Location) -> tuple[str, str, str]:
    """Return the `source`, `folder` and `name` of a node."""
    folder, _, name = location.path.rpartition("/")
    return location.source, folder, name


def node(row: sqlite3.Row) -> Node:
    return Node(
        row["name"],
        NodeType(row["type"]),
        row["size"],
        row["modified"],
        row["version"],
        bool(row["link"]),
        taken=row["taken"],
    )


def words(stored: str) -> tuple[Any, ...]:
    # Most lists are empty, and a page of rows has many.
    return tuple(json.loads(stored)) if stored != "[]" else ()


def entry(row: sqlite3.Row, sources: SourceSet, **more: Any) -> Entry:
    stored = {
        "title": row["title"],
        "kind": Kind(row["kind"]),
        "time": datetime.fromisoformat(row["time"]),
        "changed": row["changed"],
        "key": row["key"],
        "snippet": row["snippet"],
        "tags": words(row["tags"]),
        "facts": loads(Facts, row["facts"]) if row["facts"] != "{}" else NO_FACTS,
        "keywords": words(row["keywords"]),
        "part": bool(row["part"]),
        "weight": row["weight"],
    }
    return Entry(sources.stored(row["source"], row["path"]), **stored | more)


def facts_json(facts: Facts) -> str:
    # Most files have none, and a comparison is much quicker than a look at each field.
    return "{}" if facts is NO_FACTS or facts == NO_FACTS else dumps(facts)


def name_only(location: Location, file: Node) -> Entry:
    """Return the entry that stands for a file that has not been read, or can't be."""
    return Entry(location, file.name, Kind.FILE, file.time, file.modified)


def times(own: datetime, changed: float) -> tuple[str, float, float]:
    """Return an entry's `time`, `moment` and `changed`."""
    now, moment = time.time(), own.replace(tzinfo=own.tzinfo or UTC).timestamp()
    return own.isoformat(), moment, now if changed > now + _MAX_SECONDS_AHEAD else max(changed, 0)


def put_entry(connection: sqlite3.Connection, node_id: int, new: Entry, digest: str) -> None:
    area, slash, _ = new.location.path.partition("/")
    connection.execute(
        """INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?,
               (SELECT root FROM folders WHERE source = ?3 AND path = ?))
           ON CONFLICT DO UPDATE SET
               (kind, title, snippet, time, moment, changed, part, weight, tags, facts, keywords, digest) =
               (excluded.kind, excluded.title, excluded.snippet, excluded.time, excluded.moment,
                excluded.changed, excluded.part, excluded.weight, excluded.tags, excluded.facts,
                excluded.keywords, excluded.digest)""",
        (new.id, node_id, new.location.source, new.location.path, area if slash else "", new.key, new.kind,
         new.title, new.snippet, *times(new.time, new.changed), new.part, new.weight, json.dumps(new.tags),
         facts_json(new.facts), json.dumps(new.keywords), digest, new.location.parent.path),
    )  # fmt: skip
