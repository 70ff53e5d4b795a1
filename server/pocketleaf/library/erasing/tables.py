"""These functions find and blank words in every table of a SQLite file, whatever its schema."""

import sqlite3
import zlib
from collections import Counter
from collections.abc import Callable, Container, Iterator
from contextlib import suppress

Cell = str | bytes
# It is given a table's and a column's name and a value, and returns the value without the words.
CellBlanker = Callable[[str, str, Cell], Cell]

_ZLIB = b"\x78"


def count_rows(connection: sqlite3.Connection, blank: CellBlanker) -> Counter[str]:
    """Count, for each table, the rows that hold the words."""
    _register(connection, blank)
    counts = Counter[str]()
    for table, columns in _columns(connection):
        holds = " OR ".join(f"{_blanked(table, each)} IS NOT NULL" for each in columns)
        counts[table] = connection.execute(f"SELECT count(*) FROM {quoted(table)} WHERE {holds}").fetchone()[
            0
        ]
    return +counts


def blank_rows(connection: sqlite3.Connection, blank: CellBlanker, but: Container[str] = ()) -> None:
    _register(connection, blank)
    for table, columns in _columns(connection):
        for column in () if table in but else columns:
            new = _blanked(table, column)
            connection.execute(
                f"UPDATE OR REPLACE {quoted(table)} SET {quoted(column)} = {new} WHERE {new} IS NOT NULL"
            )


def rebuild_full_text_indexes(connection: sqlite3.Connection) -> None:
    sql = "SELECT name FROM sqlite_master WHERE sql LIKE 'CREATE VIRTUAL TABLE%USING fts%'"
    for (name,) in connection.execute(sql).fetchall():
        # One without content can't be rebuilt, only emptied.
        for command in ("delete-all", "rebuild"):
            with suppress(sqlite3.OperationalError):
                connection.execute(f"INSERT INTO {quoted(name)} ({quoted(name)}) VALUES (?)", (command,))


def _register(connection: sqlite3.Connection, blank: CellBlanker) -> None:
    def blanked(table: str, column: str, is_text: bool, data: bytes | None) -> Cell | None:
        """Return the new value, or None if it stays."""
        old: Cell = (data or b"").decode(errors="replace") if is_text else data or b""
        if isinstance(old, bytes) and old.startswith(_ZLIB):
            with suppress(zlib.error):
                new = blank(table, column, unpacked := zlib.decompress(old))
                return zlib.compress(new) if isinstance(new, bytes) and new != unpacked else None
        return new if (new := blank(table, column, old)) != old else None

    connection.create_function("blanked", 4, blanked)


def _blanked(table: str, column: str) -> str:
    # As bytes, since another program's text may not be valid UTF-8.
    name, literals = (
        quoted(column),
        ", ".join("'{}'".format(each.replace("'", "''")) for each in (table, column)),
    )
    call = f"blanked({literals}, typeof({name}) = 'text', CAST({name} AS BLOB))"
    return f"iif(typeof({name}) IN ('text', 'blob'), {call}, NULL)"


def _columns(connection: sqlite3.Connection) -> Iterator[tuple[str, list[str]]]:
    sql = """SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB 'sqlite_*'
             AND sql NOT LIKE 'CREATE VIRTUAL%'"""
    for (table,) in connection.execute(sql).fetchall():
        yield table, [row[0] for row in connection.execute("SELECT name FROM pragma_table_info(?)", (table,))]


def quoted(name: str) -> str:
    return '"{}"'.format(name.replace('"', '""'))
