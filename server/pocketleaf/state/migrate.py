"""Brings `state.db` up to date. A released migration is never edited; a change is a new file."""

import sqlite3
from importlib import resources

from filelock import FileLock

from pocketleaf.database import Database
from pocketleaf.errors import Unreadable


def migrations() -> dict[int, str]:
    """The SQL of `migrations/NNN_name.sql`, by number."""
    files = resources.files(__package__).joinpath("migrations").iterdir()
    return dict(sorted((int(file.name[:3]), file.read_text(encoding="utf-8")) for file in files))


def migrate(database: Database) -> None:
    try:
        # `token create` may run just as the server starts.
        with FileLock(database.path.with_suffix(".lock")):
            _migrate(database)
    except sqlite3.DatabaseError as error:
        database.close()
        raise Unreadable(
            f"{database.path} can't be opened ({error}). Restore it from a backup, or move it away to start "
            "without your accounts and tokens."
        ) from error


def _migrate(database: Database) -> None:
    steps = migrations()
    version = database.value("PRAGMA user_version") if database.path.exists() else 0
    if version > max(steps):
        database.close()
        raise Unreadable(
            f"{database.path} was written by a newer Pocketleaf. Upgrade to use it; it is untouched."
        )
    if not version:
        database.create()
    for number, sql in steps.items():
        if number > version:
            with database.connection() as connection, connection:
                connection.executescript(f"BEGIN IMMEDIATE; {sql}; PRAGMA user_version = {number}; COMMIT")
