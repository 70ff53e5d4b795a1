"""The sources that were added on the Sources screen."""

import json
from collections.abc import Mapping

from pocketleaf.database import Database
from pocketleaf.settings.sources import SourceSettings, from_screen


class AddedSources:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[SourceSettings]:
        rows = self._database.query("SELECT name, fields FROM added_sources ORDER BY rowid")
        return [from_screen(name, json.loads(fields)) for name, fields in rows]

    def add(self, name: str, fields: Mapping[str, str]) -> None:
        self._database.execute("INSERT INTO added_sources VALUES (?, ?)", (name, json.dumps(dict(fields))))

    def remove(self, name: str) -> None:
        with self._database.transaction() as connection:
            # Otherwise the login would stay in the file's free pages.
            connection.execute("PRAGMA secure_delete = ON")
            connection.execute("DELETE FROM added_sources WHERE name = ?", (name,))
        self._database.query("PRAGMA wal_checkpoint(TRUNCATE)")
