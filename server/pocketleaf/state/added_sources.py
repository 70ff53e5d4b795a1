"""The sources that were added on the Sources screen."""

import json
from collections.abc import Mapping

from pocketleaf.backends.parsing import parse_form
from pocketleaf.database import Database
from pocketleaf.settings import SourceSettings


class AddedSources:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[SourceSettings]:
        rows = self._database.query("SELECT name, fields FROM added_sources ORDER BY rowid")
        return [parse_form(name, json.loads(fields)) for name, fields in rows]

    def add(self, name: str, fields: Mapping[str, str]) -> None:
        self._database.execute("INSERT INTO added_sources VALUES (?, ?)", (name, json.dumps(dict(fields))))

    def remove(self, name: str) -> None:
        with self._database.transaction() as connection:
            # Otherwise the login would stay in the file's free pages.
            connection.execute("PRAGMA secure_delete = ON")
            connection.execute("DELETE FROM added_sources WHERE name = ?", (name,))
        self._database.query("PRAGMA wal_checkpoint(TRUNCATE)")
