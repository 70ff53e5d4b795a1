"""Reads mem0's `history.db`. It is a log, so a memory is its last row, unless that deletes it."""

from pocketleaf.content.file import File
from pocketleaf.facts import Position
from pocketleaf.formats.format import Format, ReadResult
from pocketleaf.formats.reading import sqlite
from pocketleaf.formats.reading.json_values import text_in
from pocketleaf.formats.reading.locators import Keys
from pocketleaf.formats.stores.record import record_entry
from pocketleaf.model import Kind

_LATEST = """
    SELECT rowid AS place, * FROM history
    WHERE rowid IN (SELECT max(rowid) FROM history GROUP BY memory_id) AND event IS NOT 'DELETE'
    ORDER BY rowid
"""


def recognises(file: File) -> bool:
    return sqlite.is_database(file) and sqlite.schema_mentions(
        file, b"memory_id", b"old_memory", b"new_memory"
    )


def read(file: File) -> ReadResult:
    keys = Keys()
    with sqlite.open_copy(file) as database:
        for row in map(dict, database.execute(_LATEST)):
            fields = {
                "agent": "mem0",
                "origin": row.get("actor_id") or row.get("role"),
                "before": row.get("old_memory"),
                "created_at": row.get("created_at"),
                "updated_at": row.get("updated_at"),
            }
            key = keys.from_name(str(row.get("memory_id")))
            position = Position(table="history", row=row["place"])
            yield record_entry(
                file,
                key,
                text_in(row.get("new_memory")),
                fields,
                position=position,
                kind=Kind.MEMORY,
                supplied=["agent"],
            )


FORMAT = Format("mem0", recognises, read)
