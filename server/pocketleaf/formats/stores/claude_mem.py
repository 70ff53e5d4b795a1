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
        for row in rows("observations"):
            bullets = "\n".join(f"- {fact}" for fact in _parse_list(row.get("facts")))
            parts = [text_in(row.get(name)) for name in ("subtitle", "narrative", "text")]
            fields = _fields(row, sessions) | {
                "title": row.get("title"),
                "type": row.get("type"),
                "tags": _parse_list(row.get("concepts")),
                "files_modified": _parse_list(row.get("files_modified")),
            }
            text = "\n\n".join(filter(None, [*parts, bullets]))
            yield record_entry(
                file,
                f"observation-{row.get('id')}",
                text,
                fields,
                position=Position(table="observations", row=prune(row.get("id"))),
                kind=Kind.MEMORY,
                supplied=_SUPPLIED,
            )
        for row in rows("session_summaries"):
            written = [name for name in _SUMMARY_PARTS if text_in(row.get(name))]
            text = "\n\n".join(f"## {name.replace('_', ' ').capitalize()}\n\n{row[name]}" for name in written)
            fields = _fields(row, sessions) | {"title": row.get("request"), "type": "session summary"}
            yield record_entry(
                file,
                f"summary-{row.get('id')}",
                text,
                fields,
                position=Position(table="session_summaries", row=prune(row.get("id"))),
                kind=Kind.DIARY,
                supplied=_SUPPLIED,
            )


def _fields(row: dict[str, Any], sessions: dict[Any, Any]) -> dict[str, Any]:
    return _SUPPLIED | {
        "project": row.get("project"),
        "session": sessions.get(row.get("memory_session_id")),
        "created_at": row.get("created_at_epoch") or row.get("created_at"),
    }


def _parse_list(column: Any) -> list[str]:
    values, _ = line_values(text_in(column))
    return [as_text(item) for value in values for item in list_in(prune(value))]


FORMAT = Format("claude-mem", recognises, read)
