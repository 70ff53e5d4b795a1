"""SQLite, read page by page where it lies. Nothing is copied, locked or written."""

from functools import lru_cache
from typing import Any

import apsw

from pocketleaf.content.decoders.rows import MAX_CELL_LENGTH, table
from pocketleaf.content.file import File
from pocketleaf.errors import Unreadable

READS = "a SQLite database without a password"
MAX_TABLES = 200


def sheets(file: File) -> list[str]:
    # Views and virtual tables run the file's own SQL, so only what is stored is shown.
    names = """SELECT name FROM sqlite_schema WHERE type = 'table' AND rootpage
               AND name NOT LIKE 'sqlite!_%' ESCAPE '!' LIMIT ?"""
    return [name for (name,) in _open(file)[0].execute(names, (MAX_TABLES,))]


def rows(file: File, sheet: str, start: int, count: int) -> dict[str, Any]:
    connection = _open(file)[0]
    columns = [name for (name,) in connection.execute("SELECT name FROM pragma_table_info(?)", (sheet,))]
    cells = ", ".join(
        f"""CASE typeof({name}) WHEN 'blob' THEN CAST(printf('%,d bytes', length({name})) AS BLOB)
            ELSE CAST(substr({name}, 1, {MAX_CELL_LENGTH + 1}) AS BLOB) END"""
        for name in map(_quoted, columns)
    )
    found = connection.execute(f"SELECT {cells} FROM {_quoted(sheet)} LIMIT ? OFFSET ?", (count + 1, start))
    encoding = connection.pragma("encoding")
    return table(
        columns, [[(cell or b"").decode(encoding, "replace") for cell in row] for row in found], count
    )


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _open(file: File) -> tuple[apsw.Connection, apsw.VFS]:
    log = file.sibling(f"{file.location.name}-wal") if file.head[18:19] == b"\2" else None
    return _connect(file, log.node if log else None)


@lru_cache(maxsize=1)
def _connect(file: File, log: object) -> tuple[apsw.Connection, apsw.VFS]:
    """`log` tells versions apart, as a busy database changes only in its write-ahead log."""
    disk = _Disk(file)
    connection = apsw.Connection("db", flags=apsw.SQLITE_OPEN_READONLY, vfs=disk.name)
    # With this, SQLite keeps the log's index in memory instead of in a shared file.
    connection.pragma("locking_mode", "exclusive")
    connection.pragma("trusted_schema", False)
    return connection, disk


class _Disk(apsw.VFS):
    def __init__(self, file: File) -> None:
        self.name = f"ranges-{id(self)}"
        super().__init__(self.name, base="")
        self._files = {"db": file, "db-wal": file.sibling(f"{file.location.name}-wal")}

    def xFullPathname(self, name: str) -> str:
        return name

    def xAccess(self, pathname: str, flags: int) -> bool:
        return self._files.get(pathname) is not None

    def xDelete(self, filename: str, syncdir: bool) -> None:
        pass

    def xOpen(self, name: Any, flags: Any) -> Any:
        if name is None:
            raise Unreadable("Reading it needs more memory than a file is allowed.")
        return _Pages(self._files.get(name if isinstance(name, str) else name.filename()))


class _Pages:
    def __init__(self, file: File | None) -> None:
        self._file = file

    def xRead(self, amount: int, offset: int) -> bytes:
        return self._file.read(offset, offset + amount) if self._file else b""

    def xFileSize(self) -> int:
        return self._file.size if self._file else 0

    def _nothing(self, *_: object) -> bool:
        return False

    xClose = xLock = xUnlock = xCheckReservedLock = xFileControl = xDeviceCharacteristics = _nothing
    xSectorSize = xSync = _nothing
