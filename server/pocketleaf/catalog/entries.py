"""Entries by id and by file."""

import json
from collections.abc import Sequence

from pocketleaf.catalog import rows
from pocketleaf.catalog.queries import Queries
from pocketleaf.database import marks
from pocketleaf.model import Entry, Location

_WITH_TEXT = f"""
    SELECT {rows.ENTRY}, coalesce(text, '') AS text, coalesce(prose_fields, '{{}}') AS prose_fields,
           (SELECT json_group_array(json(keywords)) FROM links
            WHERE links.source = entries.source AND target = path AND keywords != '[]') AS lent
    FROM entries LEFT JOIN texts ON texts.entry = entries.id"""


class Entries(Queries):
    """Lists leave out each entry's text; `load` gives it. Links are asked for apart."""

    def load(self, ids: Sequence[str]) -> dict[str, Entry]:
        """With their text, and with the keywords that other files give them."""
        loaded = {}
        for row in self._allowed(f"{_WITH_TEXT} WHERE id IN ({marks(ids)})", ids):
            lists = [rows.words(row["keywords"]), *(() if row["part"] else rows.words(row["lent"]))]
            keywords = tuple(word for words in lists for word in words)
            prose = json.loads(row["prose_fields"])
            loaded[row["id"]] = rows.entry(
                row, self._sources, text=row["text"], prose_fields=prose, keywords=keywords
            )
        return loaded

    def heads(self, ids: Sequence[str]) -> dict[str, Entry]:
        found = self._entries(f"SELECT {rows.ENTRY} FROM entries WHERE id IN ({marks(ids)})", ids)
        return {entry.id: entry for entry in found}

    def ids_of_file(self, location: Location, limit: int) -> list[str]:
        """In the order in which they were read, parts included."""
        sql = "SELECT id FROM entries WHERE source = ? AND path = ? ORDER BY rowid LIMIT ?"
        return [row[0] for row in self._query(sql, (*self._place(location), limit))]

    def of_file(self, location: Location, offset: int, limit: int) -> list[Entry]:
        """Newest first, without parts."""
        return self._entries(
            f"""SELECT {rows.ENTRY} FROM entries WHERE source = ? AND path = ? AND NOT part
                ORDER BY moment DESC, rowid LIMIT ? OFFSET ?""",
            (*self._place(location), limit, offset),
        )

    def count_within(self, location: Location) -> int:
        """How many entries a file holds besides itself."""
        sql = "SELECT count(*) FROM entries WHERE source = ? AND path = ? AND NOT part AND key != ''"
        return int(self._value(sql, self._place(location)) or 0)
