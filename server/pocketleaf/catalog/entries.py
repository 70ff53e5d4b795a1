"""These queries find entries by id, by file, and by name while the index has yet to get them."""

import json
import re
from collections.abc import Sequence

from pocketleaf.catalog import rows
from pocketleaf.catalog.order import natural
from pocketleaf.catalog.queries import Queries
from pocketleaf.database import marks
from pocketleaf.model import Entry, Location

_WITH_TEXT = f"""
    SELECT {rows.ENTRY}, coalesce(text, '') AS text, coalesce(prose_fields, '{{}}') AS prose_fields,
           (SELECT json_group_array(json(keywords)) FROM links
            WHERE links.source = entries.source AND target = path AND keywords != '[]') AS lent
    FROM entries LEFT JOIN texts ON texts.entry = entries.id"""
# The queue is longer only while the whole index is made again, which is soon done.
_QUEUED = 2000


class Entries(Queries):
    """Only `load` gives an entry's text. Links are asked for apart."""

    def load(self, ids: Sequence[str]) -> dict[str, Entry]:
        """Return entries with their text, and with the keywords that other files give them."""
        loaded = {}
        for row in self._allowed(f"{_WITH_TEXT} WHERE id IN ({marks(ids)})", ids):
            lists = [rows.words(row["keywords"]), *(() if row["part"] else rows.words(row["lent"]))]
            keywords = tuple(word for words in lists for word in words)
            prose = json.loads(row["prose_fields"])
            loaded[row["id"]] = self._entry(row, text=row["text"], prose_fields=prose, keywords=keywords)
        return loaded

    def load_indexed(self, ids: Sequence[str]) -> dict[str, Entry]:
        """Do the same for ids from the index, which may be from before a folder was renamed."""
        loaded = self.load(ids)
        if missing := [each for each in ids if each not in loaded]:
            sql = f"""SELECT new_id, entry FROM index_queue
                      WHERE entry IN ({marks(missing)}) AND +new_id IS NOT NULL"""
            former = dict(map(tuple, self._query(sql, missing)))
            loaded |= {former[new]: entry for new, entry in self.load(list(former)).items()}
        return loaded

    def heads(self, ids: Sequence[str]) -> dict[str, Entry]:
        found = self._entries(f"SELECT {rows.ENTRY} FROM entries WHERE id IN ({marks(ids)})", ids)
        return {entry.id: entry for entry in found}

    def ids_of_file(self, location: Location, limit: int) -> list[str]:
        """Return the ids of a file's entries and parts, in the order in which they were read."""
        sql = """SELECT id FROM entries WHERE node = (
                     SELECT id FROM nodes WHERE source = ? AND folder = ? AND name = ?
                 ) ORDER BY rowid LIMIT ?"""
        return [row[0] for row in self._query(sql, (*self._node_key(location), limit))]

    def of_file(self, location: Location, offset: int, limit: int) -> list[Entry]:
        """Return a file's entries, newest first, without parts."""
        return self._entries(
            f"""SELECT {rows.ENTRY} FROM entries WHERE source = ? AND path = ? AND NOT part
                ORDER BY moment DESC, rowid LIMIT ? OFFSET ?""",
            (*self._place(location), limit, offset),
        )

    def keys_below(self, place: Location) -> list[tuple[str, str]]:
        """Return the path and the key of each entry that agents may be given of a file or a folder."""
        sql = """SELECT path, key FROM entries WHERE source = ?1 AND path >= ?2 AND path < ?2 || '0'
                 AND (path = ?2 OR path >= ?2 || '/') AND NOT part AND kind != 'file'"""
        return [(path, key) for path, key in self._query(sql, self._place(place))]

    def count_within(self, location: Location) -> int:
        """Count the entries that a file holds besides itself."""
        sql = "SELECT count(*) FROM entries WHERE source = ? AND path = ? AND NOT part AND key != ''"
        return int(self._value(sql, self._place(location)) or 0)

    def partly_searched(self, limit: int) -> list[Location]:
        """Return the files that are too long to be searched whole."""
        found = self._entries(
            f"""SELECT {rows.ENTRY} FROM entries WHERE rowid IN (
                    SELECT (SELECT min(rowid) FROM entries WHERE node = nodes.id)
                    FROM nodes INDEXED BY nodes_cut WHERE cut AND source IN ({marks(self._sources)}) LIMIT ?
                ) ORDER BY path""",
            (*self._sources, limit),
        )
        return [entry.location for entry in found]

    def unindexed_named(self, name: str, limit: int) -> list[Entry]:
        """Return the unindexed files of this name, with or without an ending."""
        return self._entries(
            f"""SELECT {rows.ENTRY} FROM nodes INDEXED BY nodes_by_name CROSS JOIN entries ON node = nodes.id
                WHERE nodes.source IN ({marks(self._sources)}) AND by_name > ? AND by_name < ? AND key = ''
                  AND (digest = '' OR entries.id IN (SELECT entry FROM index_queue))
                LIMIT ?""",
            (*self._sources, natural(name) + "\x01", natural(name) + "\x03", limit),
        )

    def unindexed_with_words(self, words: Sequence[str], limit: int) -> list[Entry]:
        """Return the unindexed files whose path holds all the words, newest first."""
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
