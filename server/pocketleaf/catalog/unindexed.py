"""Files that the index has yet to get, by their names alone."""

import re
from collections.abc import Sequence

from pocketleaf.catalog import rows
from pocketleaf.catalog.order import natural
from pocketleaf.catalog.queries import Queries
from pocketleaf.database import marks
from pocketleaf.model import Entry

# The queue is longer only while the whole index is made again, which is soon done.
_QUEUED = 2000


class Unindexed(Queries):
    def called(self, name: str, limit: int) -> list[Entry]:
        """With or without an ending."""
        return self._entries(
            f"""SELECT {rows.ENTRY} FROM nodes INDEXED BY nodes_by_name CROSS JOIN entries ON node = nodes.id
                WHERE nodes.source IN ({marks(self._sources)}) AND by_name > ? AND by_name < ? AND key = ''
                  AND (digest = '' OR entries.id IN (SELECT entry FROM index_queue))
                LIMIT ?""",
            (*self._sources, natural(name) + "\x01", natural(name) + "\x03", limit),
        )

    def with_words(self, words: Sequence[str], limit: int) -> list[Entry]:
        """Those whose path holds all the words, newest first."""
        patterns = ["%" + re.sub("[%_^]", r"^\g<0>", word) + "%" for word in words]

        def has_words(*columns: str) -> str:
            either = " OR ".join(f"{column} LIKE :word ESCAPE '^'" for column in columns)
            return " AND ".join(f"({either})".replace(":word", f"?{at}") for at in range(1, len(words) + 1))

        return self._entries(
            f"""SELECT {rows.ENTRY} FROM entries WHERE key = '' AND node IN (
                    SELECT * FROM (
                        SELECT id FROM nodes INDEXED BY nodes_unread
                        WHERE unread AND {has_words("name", "folder")} AND source IN ({marks(self._sources)})
                        LIMIT {limit})
                    UNION ALL
                    SELECT node FROM (SELECT entry FROM index_queue ORDER BY priority DESC LIMIT {_QUEUED})
                    CROSS JOIN entries ON id = entry WHERE {has_words("path")}
                ) AND +source IN ({marks(self._sources)})
                ORDER BY changed DESC LIMIT {limit}""",
            (*patterns, *self._sources, *self._sources),
        )
