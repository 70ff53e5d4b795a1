"""Reads Chroma's `chroma.sqlite3`, except its queue of past writes, which keeps deleted text."""

import sqlite3
from typing import Any

from pocketleaf.content.dates import in_utc, parse_moment
from pocketleaf.content.file import File
from pocketleaf.facts import Position
from pocketleaf.formats.fields import flatten
from pocketleaf.formats.format import Format, ReadResult
from pocketleaf.formats.reading import sqlite
from pocketleaf.formats.reading.json_values import text_in
from pocketleaf.formats.reading.locators import Keys
from pocketleaf.formats.stores.record import record_entry

_RECORDS = """
    SELECT e.id, c.name, e.embedding_id, e.created_at
    FROM embeddings e JOIN segments s ON s.id = e.segment_id JOIN collections c ON c.id = s.collection
    ORDER BY e.id
"""


def recognises(file: File) -> bool:
    return sqlite.is_database(file) and (
        file.location.stem == "chroma"
        or sqlite.schema_mentions(file, b"embedding_metadata", b"segment_id")
        or sqlite.schema_mentions(file, b"embeddings_queue")
    )


def read(file: File) -> ReadResult:
    keys = Keys()
    with sqlite.open_copy(file) as database:
        has_lists = "embedding_metadata_array" in sqlite.tables(database)
        for row, collection, name, created in database.execute(_RECORDS):
            metadata = dict(_values(database, "embedding_metadata", row))
            for field, value in _values(database, "embedding_metadata_array", row) if has_lists else ():
                if isinstance(listed := metadata.setdefault(field, []), list):
                    listed.append(value)
            # mem0 keeps its text under `data`.
            text = text_in(metadata.pop("chroma:document", None) or metadata.pop("data", None))
            fields = {"collection": collection} | flatten(metadata)
            key = keys.from_name(f"{collection}/{name}")
            yield record_entry(
                file,
                key,
                text,
                fields,
                position=Position(table="embeddings", row=row),
                time=in_utc(parse_moment(created)),
            )


def _values(database: sqlite3.Connection, table: str, row: int) -> list[tuple[str, Any]]:
    found = []
    for values in map(dict, database.execute(f"SELECT * FROM {table} WHERE id = ?", (row,))):
        given = (values.get(f"{column}_value") for column in ("string", "int", "float"))
        value = next((value for value in given if value is not None), bool(values.get("bool_value")))
        found.append((str(values.get("key")), value))
    return found


FORMAT = Format("chroma", recognises, read, version=2)
