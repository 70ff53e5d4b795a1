"""These queries give folders and the names in them, as they were last listed."""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from pocketleaf.catalog import rows
from pocketleaf.catalog.order import Key, Omit, Order, natural
from pocketleaf.catalog.photos import MAIN_FILE
from pocketleaf.catalog.queries import Queries
from pocketleaf.database import marks
from pocketleaf.model import Location, Node, SourceName
from pocketleaf.storage.sync_conflicts import original_names

FILE_STATE = f"id, folder, unread, format, bookmark, formats_to_ask, arrived, read_digest, {rows.NODE}"
# The `format` of a file whose content has shown that it is a secret.
SECRET = "secret"


@dataclass(frozen=True)
class FileState:
    id: int
    location: Location
    node: Node
    # Counts up while the file waits to be read.
    unread: int
    # From the last reading, if there was one.
    format: str | None
    bookmark: Mapping[str, Any] | None
    # If there are any, the last reading stands unless one of these formats recognises the file.
    formats_to_ask: Sequence[str]
    # When it was moved in or renamed, which leaves a file's own time as it was.
    arrived: float = 0.0
    # The last reading stands if the file's bytes still have this digest.
    read_digest: str | None = None

    @property
    def changed(self) -> float:
        return max(self.node.modified, self.arrived)


class Tree(Queries):
    def size(self, folder: Location) -> int | None:
        """Count the names in a folder, or return None if it has not been listed."""
        return self.sizes(folder.source, [folder.path]).get(folder.path)

    def sizes(self, source: str, paths: Sequence[str]) -> dict[str, int]:
        sql = f"SELECT path, size FROM folders WHERE source = ? AND path IN ({marks(paths)})"
        return dict(map(tuple, self._query(sql, (self._source(source), *paths))))

    def clutter(self, source: str, paths: Sequence[str]) -> Counter[str]:
        """Count the names in each of these folders that are clutter."""
        sql = f"""SELECT folder, count(*) FROM nodes INDEXED BY nodes_of_clutter
                  WHERE source = ? AND folder IN ({marks(paths)}) AND clutter GROUP BY folder"""
        return Counter(dict(map(tuple, self._query(sql, (self._source(source), *paths)))))

    def folders(self, source: SourceName) -> list[Location]:
        """Return every folder of a source that has been listed."""
        found = self._query("SELECT path FROM folders WHERE source = ?", (self._source(source),))
        return [Location(source, path) for (path,) in found]

    def hidden(self, folder: Location) -> int:
        """Count what the last listing of a folder left out as hidden."""
        sql = "SELECT hidden FROM folders WHERE source = ? AND path = ?"
        return int(self._value(sql, self._place(folder)) or 0)

    def last_id(self) -> int:
        """Return the highest id of any name. Names that are listed later get higher ones."""
        return int(self._value("SELECT max(id) FROM nodes") or 0)

    def removals(self) -> int:
        """Return a count that changes whenever a file or a folder goes."""
        sql = f"SELECT total(removals) FROM folders WHERE removals AND +source IN ({marks(self._sources)})"
        return int(self._value(sql, [*self._sources]) or 0)

    def secret_names(self, folder: Location) -> set[str]:
        """Return the names in a folder that a listing shows, but that reading found to be secrets."""
        sql = f"""SELECT name FROM nodes INDEXED BY nodes_of_secrets
                  WHERE source = ? AND folder = ? AND format = '{SECRET}'"""
        return {row[0] for row in self._query(sql, self._place(folder))}

    def conflict_copies(self, file: Location) -> list[Location]:
        found = self._query(
            """SELECT name FROM nodes WHERE source = ? AND folder = ? AND name > ?3 AND name < ?3 || '~'
               AND name LIKE '%onfli%' AND type = 'file'""",
            (*self._place(file.parent), file.name.partition(".")[0]),
        )
        return [file.parent.child(name) for (name,) in found if file.name in original_names(name)]

    def links_beside(self, file: Location) -> list[Location]:
        sql = "SELECT name FROM nodes WHERE source = ? AND folder = ? AND link AND type = 'file'"
        return [file.parent.child(name) for (name,) in self._query(sql, self._place(file.parent))]

    def unlisted(self, source: str, paths: Iterable[str]) -> list[str]:
        """Return those of the paths at which no file is listed."""
        found = self._query(
            """SELECT json_extract(value, '$[0]') FROM json_each(?) WHERE NOT EXISTS (
                   SELECT 1 FROM nodes WHERE source = ? AND folder = json_extract(value, '$[1]')
                   AND name = json_extract(value, '$[2]') AND nodes.type = 'file')""",
            (json.dumps([[path, *path.rpartition("/")[::2]] for path in paths]), self._source(source)),
        )
        return [row[0] for row in found]

    def node(self, location: Location) -> Node | None:
        found = self._query(
            f"SELECT {rows.NODE} FROM nodes WHERE source = ? AND folder = ? AND name = ?",
            self._node_key(location),
        )
        return rows.node(found[0]) if found else None

    def nodes(
        self,
        folder: Location,
        order: Order,
        past: Key | None,
        limit: int,
        *,
        backwards: bool = False,
        only_files: bool = False,
        omit: Omit = Omit.NOTHING,
    ) -> list[Node]:
        """Return the names that follow the key `past`, or that come before it, nearest first."""
        compare, direction = ("<", "DESC") if backwards != order.backwards else (">", "ASC")
        found = self._query(
            f"""SELECT {rows.NODE} FROM nodes WHERE source = ? AND folder = ? AND format IS NOT '{SECRET}'
                {f"AND ({order.column}, by_name) {compare} (?, ?)" if past else ""}
                {"AND type = 'file'" if only_files else ""}
                {"AND NOT clutter" if Omit.CLUTTER in omit else ""}
                {f"AND {MAIN_FILE} IS NULL" if Omit.COMPANIONS in omit else ""}
                ORDER BY {order.column} {direction}, by_name {direction} LIMIT ?""",
            (*self._place(folder), *(past or ()), limit),
        )
        return [rows.node(row) for row in found]

    def named(self, source: SourceName, name: str) -> list[Location]:
        """Return the files of this name anywhere in a source, in any letter case."""
        key = natural(name)
        found = self._query(
            """SELECT folder, name FROM nodes
               WHERE source = ? AND by_name > ? AND by_name < ? AND type = 'file'""",
            (self._source(source), key + "\x01", key + "\x02"),
        )
        return [Location(source, folder).child(name) for folder, name in found]

    def file_names(self, folder: Location) -> list[str]:
        sql = "SELECT name FROM nodes WHERE source = ? AND folder = ? AND type = 'file'"
        return [name for (name,) in self._query(sql, (self._source(folder.source), folder.path))]

    def paths_matching(self, source: SourceName, pattern: str) -> list[str]:
        """Return the files whose names match a GLOB pattern, quickly if that starts with letters."""
        start = natural("".join(takewhile(str.isalpha, pattern)))
        found = self._query(
            """SELECT folder, name FROM nodes
               WHERE source = ? AND by_name >= ? AND by_name < ? AND name GLOB ? AND type = 'file'""",
            (self._source(source), start, start + "\U0010ffff", pattern),
        )
        return [Location(source, folder).child(name).path for folder, name in found]

    def file(self, location: Location) -> FileState | None:
        """Return how far a listed file has been read, whether or not it waits to be read again."""
        sql = f"SELECT {FILE_STATE} FROM nodes WHERE source = ? AND folder = ? AND name = ?"
        return next(
            (file_state(location.source, row) for row in self._query(sql, self._node_key(location))), None
        )

    def notices(self, location: Location) -> list[str]:
        sql = "SELECT notices FROM nodes WHERE source = ? AND folder = ? AND name = ?"
        return list(json.loads(self._value(sql, self._node_key(location)) or "[]"))

    def generation(self) -> str:
        """Return a text that differs each time the catalog is made anew, and with it the ids of its files."""
        return str(self._value("SELECT generation FROM meta"))


def file_state(source: SourceName, row: sqlite3.Row) -> FileState:
    location = Location(source, row["folder"]).child(row["name"])
    bookmark = json.loads(row["bookmark"] or "null")
    # A higher count means that there is another reason to read it.
    to_ask = row["formats_to_ask"].split() if row["unread"] == 1 else []
    last_reading = row["format"], bookmark, to_ask, row["arrived"], row["read_digest"]
    return FileState(row["id"], location, rows.node(row), row["unread"], *last_reading)
