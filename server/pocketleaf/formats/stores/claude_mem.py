"""Reads claude-mem's database, which has observations and a summary of each session."""

from collections.abc import Iterator
from typing import Any

from pocketleaf.content.file import File
from pocketleaf.facts import Position
from pocketleaf.formats.fields import as_text, prune
from pocketleaf.formats.format import Format, ReadResult
from pocketleaf.formats.reading import sqlite
from pocketleaf.formats.reading.json_values import line_values, list_in, text_in
from pocketleaf.formats.stores.record import record_entry
from pocketleaf.model import Kind

_SUPPLIED = {"agent": "Claude Code", "origin": "claude-mem"}
_SUMMARY_PARTS = ("completed", "learned", "investigated", "next_steps", "notes")


def recognises(file: File) -> bool:
    return sqlite.is_database(file) and (
        file.location.stem == "claude-mem" or sqlite.schema_mentions(file, b"sdk_sessions", b"observations")
    )


def read(file: File) -> ReadResult:
    """Read both tables. Columns come and go between versions, so each is optional."""
    with sqlite.open_copy(file) as database:
        tables = sqlite.tables(database)

        def rows(table: str) -> Iterator[dict[str, Any]]:
            return map(dict, database.execute(f"SELECT * FROM {table}") if table in tables else ())

        sessions = {
            row.get("memory_session_id"): row.get("content_session_id") for row in rows("sdk_sessions")
        }
        for table, prefix, kind, parse in _TABLES:
            for row in rows(table):
                text, own_fields = parse(row)
                common = {
                    "project": row.get("project"),
                    "session": sessions.get(row.get("memory_session_id")),
                    "created_at": row.get("created_at_epoch") or row.get("created_at"),
                }
                key, fields = f"{prefix}-{row.get('id')}", _SUPPLIED | common | own_fields
                position = Position(table=table, row=prune(row.get("id")))
                yield record_entry(file, key, text, fields, position=position, kind=kind, supplied=_SUPPLIED)


def _observation(row: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    bullets = "\n".join(f"- {fact}" for fact in _parse_list(row.get("facts")))
    parts = [text_in(row.get(name)) for name in ("subtitle", "narrative", "text")]
    return "\n\n".join(filter(None, [*parts, bullets])), {
        "title": row.get("title"),
        "type": row.get("type"),
        "tags": _parse_list(row.get("concepts")),
        "files_modified": _parse_list(row.get("files_modified")),
    }


def _summary(row: dict[str, Any]) -> tuple[str, dict[str, Any]]:
    written = [name for name in _SUMMARY_PARTS if text_in(row.get(name))]
    text = "\n\n".join(f"## {name.replace('_', ' ').capitalize()}\n\n{row[name]}" for name in written)
    return text, {"title": row.get("request"), "type": "session summary"}


def _parse_list(column: Any) -> list[str]:
    values, _ = line_values(text_in(column))
    return [as_text(item) for value in values for item in list_in(prune(value))]


_TABLES = (
    ("observations", "observation", Kind.MEMORY, _observation),
    ("session_summaries", "summary", Kind.DIARY, _summary),
)
FORMAT = Format("claude-mem", recognises, read)
