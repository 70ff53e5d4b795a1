"""A SQLite database is shown as tables, read page by page. Nothing is copied, locked or written."""

from functools import lru_cache
from typing import TYPE_CHECKING, Any

from pocketleaf.content.decoding import OUT_OF_MEMORY, Decoder
from pocketleaf.content.file import File
from pocketleaf.errors import Unreadable
from pocketleaf.filetypes.filetype import TABLE, FileType
from pocketleaf.filetypes.tables import MAX_CELL_LENGTH, TablePage, TableReader, table_page

if TYPE_CHECKING:
    import apsw

MAX_TABLES = 200

_decoder = Decoder("a SQLite database without a password")


@_decoder
def _list_tables(file: File) -> list[str]:
    # Views and virtual tables run the file's own SQL, so only what is stored is shown.
    names = """SELECT name FROM sqlite_schema WHERE type = 'table' AND rootpage
               AND name NOT LIKE 'sqlite!_%' ESCAPE '!' LIMIT ?"""
    return [name for (name,) in _open(file)[0].execute(names, (MAX_TABLES,))]


@_decoder
def _read_rows(file: File, sheet: str, start: int, count: int) -> TablePage:
    connection = _open(file)[0]
    columns = [name for (name,) in connection.execute("SELECT name FROM pragma_table_info(?)", (sheet,))]
    cells = ", ".join(
        f"""CASE typeof({name}) WHEN 'blob' THEN CAST(printf('%,d bytes', length({name})) AS BLOB)
            ELSE CAST(substr({name}, 1, {MAX_CELL_LENGTH + 1}) AS BLOB) END"""
        for name in map(_quoted, columns)
    )
    found = connection.execute(f"SELECT {cells} FROM {_quoted(sheet)} LIMIT ? OFFSET ?", (count + 1, start))
    encoding = connection.pragma("encoding")
    return table_page(
        columns, [[(cell or b"").decode(encoding, "replace") for cell in row] for row in found], count
    )


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _open(file: File) -> "tuple[apsw.Connection, apsw.VFS]":
    log = file.sibling(f"{file.location.name}-wal") if file.head[18:19] == b"\2" else None
    return _connect(file, log.node if log else None)


@lru_cache(maxsize=1)
def _connect(file: File, log: object) -> "tuple[apsw.Connection, apsw.VFS]":
    """Open the database. `log` tells versions apart, as a busy one changes only in its write-ahead log."""
    import apsw

    files = {"db": file, "db-wal": file.sibling(f"{file.location.name}-wal")}

    class FileSystem(apsw.VFS):
        def xFullPathname(self, name: str) -> str:
            return name

        def xAccess(self, pathname: str, flags: int) -> bool:
            return files.get(pathname) is not None

        def xDelete(self, filename: str, syncdir: bool) -> None:
            pass

        def xOpen(self, name: Any, flags: Any) -> Any:
            if name is None:
                raise Unreadable(OUT_OF_MEMORY)
            return _ReadOnlyFile(files.get(name if isinstance(name, str) else name.filename()))

    name = f"ranges-{id(files)}"
    file_system = FileSystem(name, base="")
    connection = apsw.Connection("db", flags=apsw.SQLITE_OPEN_READONLY, vfs=name)
    # With this, SQLite keeps the log's index in memory instead of in a shared file.
    connection.pragma("locking_mode", "exclusive")
    connection.pragma("trusted_schema", False)
    return connection, file_system


class _ReadOnlyFile:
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


_reader = TableReader(_list_tables, _read_rows, max_rows_indexed=500)
_ENDINGS, _SIGNATURE = ".sqlite .sqlite3 .db .db3", b"SQLite format 3\0"
TYPES = (
    FileType(_ENDINGS, TABLE, _reader.show, _reader.search_text, signature=_SIGNATURE, needs_signature=True),
)
