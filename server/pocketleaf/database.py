"""A `Database` is a SQLite file that threads and processes share."""

import errno
import fcntl
import os
import re
import sqlite3
import threading
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from pocketleaf.errors import Conflict, NoSpace
from pocketleaf.model import Subfolder, fold_path, is_within

Parameters = Sequence[Any] | Mapping[str, Any]
BUSY_SECONDS = 30
SPARE_CONNECTIONS = 4
DISK_FULL = (
    "The disk of Pocketleaf's data directory is full, so nothing new is saved or indexed. Make room on it."
)


class Database:
    """It opens only a file that exists, so that a deleted one is an error and not a new empty database."""

    def __init__(self, path: Path, *, durable: bool) -> None:
        self.path = path
        # How long a write waits for those of other processes, in seconds.
        self.patience: float = BUSY_SECONDS
        self._synchronous = "FULL" if durable else "NORMAL"
        self._spare: list[sqlite3.Connection] = []
        self._epoch = 0
        self._pool_lock = threading.Lock()
        # SQLite's own wait for a lock sleeps in steps, which is slow between threads.
        self._thread_lock = threading.Lock()

    def create(self) -> None:
        self.path.touch(mode=0o600)
        self.query("PRAGMA journal_mode = WAL")

    def query(self, sql: str, parameters: Parameters = ()) -> list[sqlite3.Row]:
        with self.connection() as connection:
            return connection.execute(sql, parameters).fetchall()

    def value(self, sql: str, parameters: Parameters = ()) -> Any:
        """Return the first column of the first row, or None."""
        rows = self.query(sql, parameters)
        return rows[0][0] if rows else None

    def execute(self, sql: str, parameters: Parameters = ()) -> list[sqlite3.Row]:
        with self.transaction() as connection:
            return connection.execute(sql, parameters).fetchall()

    def note(self, sql: str, parameters: Parameters = ()) -> None:
        """Make a write that is only bookkeeping, so that a full disk never stops the reading behind it."""
        with suppress(NoSpace):
            self.execute(sql, parameters)

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        with _needing_space(), self.writing() as connection, connection:
            connection.execute("BEGIN IMMEDIATE")
            yield connection

    def checkpoint(self) -> bool:
        """Move the write-ahead log into the file, and empty it. Return False if a reader kept that off."""
        with self.writing() as connection:
            return not connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()[0][0]

    def compact(self) -> None:
        """Write the file anew, so that neither it nor its log holds anything that was deleted."""
        with _needing_space(), self.writing() as connection:
            connection.execute("VACUUM")
        if not self.checkpoint():
            raise Conflict(f"Another program is reading {self.path.name}. Try again once it has finished.")

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """Give the only connection, of all processes, that writes or checkpoints for now.

        SQLite frees its own write lock before the checkpoint that ends a commit. Until 3.51.3, another
        connection's commit at that moment can corrupt the file: https://sqlite.org/wal.html#walresetbug
        """
        with self._thread_lock, self.connection() as connection, _locked(f"{self.path}-lock", self.patience):
            yield connection

    @contextmanager
    def connection(self) -> Iterator[sqlite3.Connection]:
        with self._pool_lock:
            epoch, spare = self._epoch, self._spare.pop() if self._spare else None
        connection = spare or self._connect()
        try:
            yield connection
        finally:
            with self._pool_lock:
                if epoch == self._epoch and len(self._spare) < SPARE_CONNECTIONS:
                    self._spare.append(connection)
                else:
                    connection.close()

    def close(self) -> None:
        """Close the connections, those in use as they come back. Later calls open the file anew."""
        with self._pool_lock:
            self._epoch += 1
            while self._spare:
                self._spare.pop().close()

    def _connect(self) -> sqlite3.Connection:
        connection = sqlite3.connect(
            f"{self.path.as_uri()}?mode=rw",
            uri=True,
            timeout=BUSY_SECONDS,
            isolation_level=None,
            check_same_thread=False,
        )
        connection.row_factory = sqlite3.Row
        connection.create_function("is_within", 2, is_within, deterministic=True)
        try:
            connection.executescript(
                f"""PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON;
                    PRAGMA synchronous = {self._synchronous}"""
            )
        except sqlite3.Error:
            connection.close()
            raise
        return connection


@contextmanager
def _needing_space() -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        # SQLite reports a full disk as an I/O error when it is the shared memory file that can't grow.
        if error.sqlite_errorcode not in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR_SHMSIZE):
            raise
        raise NoSpace(DISK_FULL) from None


@contextmanager
def _locked(path: str, patience: float) -> Iterator[None]:
    """Lock a file, and fail as SQLite would, so that callers know one kind of error."""
    try:
        descriptor = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    except OSError as error:
        is_full = error.errno in (errno.ENOSPC, errno.EDQUOT)
        raise _error(sqlite3.SQLITE_FULL if is_full else sqlite3.SQLITE_CANTOPEN, str(error)) from None
    try:
        deadline = time.monotonic() + patience
        while not _try_lock(descriptor):
            if time.monotonic() > deadline:
                raise _error(sqlite3.SQLITE_BUSY, "database is locked")
            time.sleep(0.002)
        yield
    finally:
        os.close(descriptor)


def _try_lock(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _error(code: int, message: str) -> sqlite3.OperationalError:
    error = sqlite3.OperationalError(message)
    error.sqlite_errorcode = code
    return error


class Table:
    def __init__(self, database: Database) -> None:
        self._database = database


def marks(values: Collection[object]) -> str:
    """Return the placeholders for `IN (...)`."""
    return ", ".join("?" * len(values))


@contextmanager
def shadowed(connection: sqlite3.Connection, views: Mapping[str, str]) -> Iterator[None]:
    """Put a temporary view in the place of each named table, so that no query can get past its condition."""
    try:
        for table, select in views.items():
            connection.execute(f"CREATE TEMP VIEW {table} AS {select}")
        yield
    finally:
        for table in views:
            connection.execute(f"DROP VIEW IF EXISTS temp.{table}")


def in_folders(folders: Collection[Subfolder], path: str = "path") -> str:
    """Return the SQL condition that a row's `source` and path lie in any of the folders."""

    def condition(folder: Subfolder) -> str:
        # LIKE spares most rows the call into Python, but it folds only ASCII.
        start = re.split(r"[^ -~]", fold_path(folder.path))[0]
        return f"""(source = {_literal(folder.source.id)} AND {path} LIKE {_literal(f"{start}%")}
                    AND is_within({path}, {_literal(folder.path)}))"""

    return f"({' OR '.join(map(condition, folders)) or 'FALSE'})"


def _literal(text: str) -> str:
    """Quote a text for a view, which takes no parameters."""
    return "'" + text.replace("'", "''") + "'"
