"""Migrations bring `state.db` up to date. A released one is never edited, so a change is a new file."""

import sqlite3
from importlib import import_module, resources
from importlib.resources.abc import Traversable

from filelock import FileLock

from pocketleaf.database import Database
from pocketleaf.errors import Unreadable


def migrations() -> dict[int, Traversable]:
    """Return the files `migrations/NNN_name.sql` and `.py`, by number. The latter define `upgrade`."""
    files = resources.files(__package__).joinpath("migrations").iterdir()
    return {int(file.name[:3]): file for file in sorted(files, key=str) if file.name[:3].isdecimal()}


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
    for number, file in steps.items():
        if number > version:
            with database.writing() as connection, connection:
                if file.name.endswith(".sql"):
                    connection.executescript(f"BEGIN IMMEDIATE; {file.read_text(encoding='utf-8')}")
                else:
                    connection.execute("BEGIN IMMEDIATE")
                    import_module(f"{__package__}.migrations.{file.name.removesuffix('.py')}").upgrade(
                        connection
                    )
                connection.execute(f"PRAGMA user_version = {number}")
