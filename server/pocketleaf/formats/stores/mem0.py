"""Reads mem0's `history.db`. It is a log, so a memory is its last row, unless that deletes it."""

from pocketleaf.content.file import File
from pocketleaf.facts import Position
from pocketleaf.formats.format import Format, Notice, ReadResult
from pocketleaf.formats.reading import sqlite
from pocketleaf.formats.reading.json_values import text_in
from pocketleaf.formats.reading.locators import Keys
from pocketleaf.formats.stores.mem0_vectors import fields_by_memory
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
    keys, stored, unmatched = Keys(), fields_by_memory(file), 0
    with sqlite.open_copy(file) as database:
        for row in map(dict, database.execute(_LATEST)):
            fields = {
                "agent": "mem0",
                "origin": row.get("actor_id") or row.get("role"),
                "before": row.get("old_memory"),
                "created_at": row.get("created_at"),
                "updated_at": row.get("updated_at"),
            }
            memory = str(row.get("memory_id"))
            fields |= stored.get(memory, {})
            unmatched += memory not in stored
            key = keys.from_name(memory)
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
    if unmatched:
        yield Notice(
            f"The user and the expiry of {unmatched:,} of these memories are unknown. mem0 keeps them in "
            "its vector store: set that store's path to a folder beside this file."
        )


FORMAT = Format("mem0", recognises, read, version=2)
