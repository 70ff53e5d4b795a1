"""These tables hold the identity of each source, and the sources that were added on the Sources screen."""

import json
import secrets
import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pocketleaf.database import Table
from pocketleaf.model import SourceName

# Tables whose rows say nothing of a source's entries, and so hold for whichever id it ends up with.
_TRANSFERRED = ("rights", "shares", "pins", "trash", "captures", "encodings")


@dataclass(frozen=True)
class SourceRecord:
    """This is a row of the table `sources`, whose migration describes the fields."""

    name: SourceName
    label: str | None
    retired: bool
    address: str
    sample: list[dict[str, Any]]
    root: str
    predecessor: str | None
    unchecked: bool


class SourceRecords(Table):
    def all(self) -> dict[str, SourceRecord]:
        """Return every source that was ever known, by id."""
        return {
            row["id"]: SourceRecord(
                SourceName(row["name"], row["id"]),
                row["label"],
                bool(row["retired"]),
                row["address"],
                json.loads(row["sample"]),
                row["root"],
                row["predecessor"],
                bool(row["unchecked"]),
            )
            for row in self._database.query("SELECT * FROM sources ORDER BY rowid")
        }

    def reserve(self, name: str) -> SourceName:
        """Return the source of this name, or else the one that will be the first to be served under it."""
        known = (
            each.name for each in self.all().values() if name in (each.name, each.label) and not each.retired
        )
        return next(known, None) or self.create(name)

    def create(self, name: str, predecessor: str | None = None, *, unchecked: bool = False) -> SourceName:
        with self._database.transaction() as connection:
            taken = connection.execute("SELECT 1 FROM sources WHERE id = ?", (name,)).fetchone()
            # An id that follows from the name gives entries the same ids in every fresh data directory.
            source = SourceName(name, f"{name}-{secrets.token_hex(4)}" if taken else name)
            connection.execute("UPDATE sources SET retired = TRUE WHERE name = ?", (name,))
            connection.execute(
                "INSERT INTO sources (id, name, predecessor, unchecked) VALUES (?, ?, ?, ?)",
                (source, name, predecessor, unchecked),
            )
        return source

    def assign(self, source: SourceName, address: str) -> None:
        """Record that a source now has this name and lies at this address."""
        with self._database.transaction() as connection:
            connection.execute("UPDATE sources SET retired = TRUE WHERE name = ?", (str(source),))
            connection.execute(
                """UPDATE sources SET label = iif(name = ?1, label, NULL), name = ?1, address = ?2,
                   retired = FALSE WHERE id = ?3""",
                (str(source), address, source),
            )

    def set_label(self, source: SourceName, label: str) -> None:
        self._database.execute("UPDATE sources SET label = nullif(?, name) WHERE id = ?", (label, source))

    def set_sample(self, source: SourceName, sample: list[dict[str, Any]], root: str) -> None:
        self._database.note(
            "UPDATE sources SET sample = ?, root = ? WHERE id = ?", (json.dumps(sample), root, source)
        )

    def mark_checked(self, source: SourceName) -> None:
        self._database.execute("UPDATE sources SET unchecked = FALSE WHERE id = ?", (source,))

    def drop_predecessor(self, source: SourceName) -> None:
        self._database.execute(
            "UPDATE sources SET predecessor = NULL, unchecked = FALSE WHERE id = ?", (source,)
        )

    def merge_into_predecessor(self, record: SourceRecord) -> None:
        """Let the predecessor take the source's place, with the rights, links and trash gained since."""
        ids = {
            "new": record.name,
            "old": record.predecessor,
            "name": str(record.name),
            "address": record.address,
        }
        with self._database.transaction() as connection:
            for statement in (
                *(
                    f"UPDATE OR REPLACE {table} SET source = :old WHERE source = :new"
                    for table in _TRANSFERRED
                ),
                """UPDATE tokens SET sources = (
                       SELECT json_group_array(DISTINCT iif(value = :new, :old, value))
                       FROM json_each(sources)
                   ) WHERE sources IS NOT NULL""",
                "UPDATE sources SET retired = TRUE, address = '', predecessor = NULL WHERE id = :new",
                """UPDATE sources SET retired = FALSE, name = :name, address = :address, root = ''
                   WHERE id = :old""",
            ):
                connection.execute(statement, ids)

    def added(self) -> list[tuple[str, dict[str, str]]]:
        """Return the name and the form's fields of each source that was added on the Sources screen."""
        rows = self._database.query("SELECT name, fields FROM added_sources ORDER BY rowid")
        return [(name, json.loads(fields)) for name, fields in rows]

    def add(self, name: str, fields: Mapping[str, str]) -> None:
        self._database.execute("INSERT INTO added_sources VALUES (?, ?)", (name, json.dumps(dict(fields))))

    def set_fields(self, name: str, fields: Mapping[str, str]) -> None:
        """Replace an added source's fields, and leave no trace of its earlier login."""
        with self._database.transaction() as connection:
            connection.execute("PRAGMA secure_delete = ON")
            connection.execute(
                "UPDATE added_sources SET fields = ? WHERE name = ?", (json.dumps(dict(fields)), name)
            )
        self._database.checkpoint()

    def dependants(self, source: SourceName) -> tuple[int, int]:
        """Count the members who have a right on a source, and its share links that still work."""
        members = self._database.value(
            "SELECT count(*) FROM rights WHERE source = ? AND level != 'none'", (source,)
        )
        links = self._database.value(
            "SELECT count(*) FROM shares WHERE source = ? AND expires > ?", (source, time.time())
        )
        return members, links

    def remove(self, source: SourceName) -> None:
        """Delete an added source's login, its members' rights and its share links."""
        with self._database.transaction() as connection:
            # Otherwise the login would stay in the file's free pages.
            connection.execute("PRAGMA secure_delete = ON")
            connection.execute(
                "DELETE FROM added_sources WHERE name = (SELECT name FROM sources WHERE id = ?)", (source,)
            )
            for table in ("rights", "shares"):
                connection.execute(f"DELETE FROM {table} WHERE source = ?", (source,))
        self._database.checkpoint()
