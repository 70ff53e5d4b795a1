"""Entries by id and by file."""

import json
from collections.abc import Sequence

from pocketleaf.catalog import rows
from pocketleaf.database import Database, marks
from pocketleaf.model import Entry, Location

_WITH_TEXT = f"""
    SELECT {rows.ENTRY}, coalesce(text, '') AS text, coalesce(prose_fields, '{{}}') AS prose_fields,
           (SELECT json_group_array(json(keywords)) FROM links
            WHERE links.source = entries.source AND target = path AND keywords != '[]') AS lent
    FROM entries LEFT JOIN texts ON texts.entry = entries.id"""


class Entries:
    """Lists leave out each entry's text; `load` gives it. Links are asked for apart."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def load(self, ids: Sequence[str]) -> dict[str, Entry]:
        """With their text, and with the keywords that other files give them."""
        loaded = {}
        for row in self._database.query(f"{_WITH_TEXT} WHERE id IN ({marks(ids)})", ids):
            lists = [rows.words(row["keywords"]), *(() if row["part"] else rows.words(row["lent"]))]
            keywords = tuple(word for words in lists for word in words)
            prose = json.loads(row["prose_fields"])
            loaded[row["id"]] = rows.entry(row, text=row["text"], prose_fields=prose, keywords=keywords)
        return loaded

    def heads(self, ids: Sequence[str]) -> dict[str, Entry]:
        found = self._database.query(f"SELECT {rows.ENTRY} FROM entries WHERE id IN ({marks(ids)})", ids)
        return {row["id"]: rows.entry(row) for row in found}

    def ids_of_file(self, location: Location, limit: int) -> list[str]:
        """In the order in which they were read, parts included."""
        sql = "SELECT id FROM entries WHERE source = ? AND path = ? ORDER BY rowid LIMIT ?"
        return [row[0] for row in self._database.query(sql, (location.source, location.path, limit))]

    def of_file(self, location: Location, offset: int, limit: int) -> list[Entry]:
        """Newest first, without parts."""
        found = self._database.query(
            f"""SELECT {rows.ENTRY} FROM entries WHERE source = ? AND path = ? AND NOT part
                ORDER BY moment DESC, rowid LIMIT ? OFFSET ?""",
            (location.source, location.path, limit, offset),
        )
        return [rows.entry(row) for row in found]

    def count_within(self, location: Location) -> int:
        """How many entries a file holds besides itself."""
        sql = "SELECT count(*) FROM entries WHERE source = ? AND path = ? AND NOT part AND key != ''"
        return int(self._database.value(sql, (location.source, location.path)))
