"""Files that the index has yet to get, by their names alone."""

import re
from collections.abc import Sequence

from pocketleaf.catalog import rows
from pocketleaf.catalog.order import natural
from pocketleaf.database import Database, marks
from pocketleaf.model import Entry

# The queue is longer only while the whole index is made again, which is soon done.
_QUEUED = 2000


class Unindexed:
    def __init__(self, database: Database) -> None:
        self._database = database

    def called(self, sources: Sequence[str], name: str, limit: int) -> list[Entry]:
        """With or without an ending."""
        found = self._database.query(
            f"""SELECT {rows.ENTRY} FROM nodes INDEXED BY nodes_by_name CROSS JOIN entries ON node = nodes.id
                WHERE nodes.source IN ({marks(sources)}) AND by_name > ? AND by_name < ? AND key = ''
                  AND (digest = '' OR entries.id IN (SELECT entry FROM index_queue))
                LIMIT ?""",
            (*sources, natural(name) + "\x01", natural(name) + "\x03", limit),
        )
        return [rows.entry(row) for row in found]

    def with_words(self, sources: Sequence[str], words: Sequence[str], limit: int) -> list[Entry]:
        """Those whose path holds all the words, newest first."""
        patterns = ["%" + re.sub("[%_^]", r"^\g<0>", word) + "%" for word in words]

        def has_words(*columns: str) -> str:
            either = " OR ".join(f"{column} LIKE :word ESCAPE '^'" for column in columns)
            return " AND ".join(f"({either})".replace(":word", f"?{at}") for at in range(1, len(words) + 1))

        found = self._database.query(
            f"""SELECT {rows.ENTRY} FROM entries WHERE key = '' AND node IN (
                    SELECT * FROM (
                        SELECT id FROM nodes INDEXED BY nodes_unread
                        WHERE unread AND {has_words("name", "folder")} AND source IN ({marks(sources)})
                        LIMIT {limit})
                    UNION ALL
                    SELECT node FROM (SELECT entry FROM index_queue ORDER BY priority DESC LIMIT {_QUEUED})
                    CROSS JOIN entries ON id = entry WHERE {has_words("path")}
                ) AND +source IN ({marks(sources)})
                ORDER BY changed DESC LIMIT {limit}""",
            (*patterns, *sources, *sources),
        )
        return [rows.entry(row) for row in found]
