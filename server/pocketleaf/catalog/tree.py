"""Folders and the names in them, as last listed."""

import json
import sqlite3
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from pocketleaf.catalog import rows
from pocketleaf.catalog.order import Key, Order, name_key, natural
from pocketleaf.database import Database, marks
from pocketleaf.model import Location, Node, NodeType


@dataclass
class Differences:
    # Subfolders to scan: all of them, and those that are new or look changed.
    folders: list[str] = field(default_factory=list)
    changed_folders: list[str] = field(default_factory=list)
    # Names in the folder itself.
    changed_files: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)


class Tree:
    def __init__(self, database: Database) -> None:
        self._database = database

    def compare(
        self, folder: Location, listing: Sequence[Node], quiets: Callable[[str, Node], bool]
    ) -> Differences:
        """Makes the catalog agree with a whole listing. An unchanged folder costs no write."""
        found = Differences()
        where = (folder.source, folder.path)
        prefix = f"{folder.path}/" if folder.path else ""
        known = {
            row[0]: row[1:]
            for row in self._database.query(
                "SELECT name, type, link, quiet, version FROM nodes WHERE source = ? AND folder = ?", where
            )
        }
        added, changed = [], []
        for node in listing:
            quiet = quiets(prefix + node.name, node)
            before = known.pop(node.name, None)
            differs = before != (node.type, node.link, quiet, node.version)
            if node.is_folder and not (quiet or node.link):
                found.folders.append(prefix + node.name)
                if differs:
                    found.changed_folders.append(prefix + node.name)
            if differs and node.type is NodeType.FILE:
                found.changed_files.append(node.name)
            if differs and before and before[:3] == (node.type, node.link, quiet):
                changed.append(node)
            elif differs:
                added.append((node, quiet))
                found.removed += [node.name] if before else []

        found.removed += known
        if added or changed or found.removed or self.size(folder) is None:
            with self._database.transaction() as connection:
                connection.execute(
                    "INSERT INTO folders VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET size = excluded.size",
                    (*where, len(listing)),
                )
                for name in found.removed:
                    _remove(connection, folder, name)
                for node, quiet in added:
                    _add(connection, folder, node, quiet)
                connection.executemany(
                    """UPDATE nodes SET size = ?, modified = ?, version = ?,
                              unread = unread + (type = 'file' AND NOT quiet)
                       WHERE source = ? AND folder = ? AND name = ?""",
                    [(node.size, node.modified, node.version, *where, node.name) for node in changed],
                )
        return found

    def size(self, folder: Location) -> int | None:
        """How many names the folder holds, or None if it has not been listed."""
        return self.sizes(folder.source, [folder.path]).get(folder.path)

    def sizes(self, source: str, paths: Sequence[str]) -> dict[str, int]:
        sql = f"SELECT path, size FROM folders WHERE source = ? AND path IN ({marks(paths)})"
        return dict(map(tuple, self._database.query(sql, (source, *paths))))

    def folders(self, source: str) -> set[str]:
        return {
            path for (path,) in self._database.query("SELECT path FROM folders WHERE source = ?", (source,))
        }

    def last_id(self) -> int:
        """Names that are listed later get higher ones."""
        return int(self._database.value("SELECT coalesce(max(id), 0) FROM nodes"))

    def links_beside(self, file: Location) -> list[Location]:
        sql = "SELECT name FROM nodes WHERE source = ? AND folder = ? AND link AND type = 'file'"
        return [file.parent.child(name) for (name,) in self._database.query(sql, rows.place(file)[:2])]

    def unlisted(self, source: str, paths: Iterable[str]) -> list[str]:
        """Those of the paths at which no file is listed."""
        found = self._database.query(
            """SELECT json_extract(value, '$[0]') FROM json_each(?) WHERE NOT EXISTS (
                   SELECT 1 FROM nodes WHERE source = ? AND folder = json_extract(value, '$[1]')
                   AND name = json_extract(value, '$[2]') AND nodes.type = 'file')""",
            (json.dumps([[path, *path.rpartition("/")[::2]] for path in paths]), source),
        )
        return [row[0] for row in found]

    def node(self, location: Location) -> Node | None:
        found = self._database.query(
            f"SELECT {rows.NODE} FROM nodes WHERE source = ? AND folder = ? AND name = ?",
            rows.place(location),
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
    ) -> list[Node]:
        """The names that follow the key `past`, or that come before it, nearest first."""
        compare, direction = ("<", "DESC") if backwards else (">", "ASC")
        found = self._database.query(
            f"""SELECT {rows.NODE} FROM nodes WHERE source = ? AND folder = ?
                {f"AND ({order.column}, by_name) {compare} (?, ?)" if past else ""}
                {"AND type = 'file'" if only_files else ""}
                ORDER BY {order.column} {direction}, by_name {direction} LIMIT ?""",
            (folder.source, folder.path, *(past or ()), limit),
        )
        return [rows.node(row) for row in found]

    def named(self, source: str, name: str) -> list[Location]:
        """The files of this name anywhere in a source, in any letter case."""
        key = natural(name)
        found = self._database.query(
            """SELECT folder, name FROM nodes
               WHERE source = ? AND by_name > ? AND by_name < ? AND type = 'file'""",
            (source, key + "\x01", key + "\x02"),
        )
        return [Location(source, folder).child(name) for folder, name in found]


def _add(connection: sqlite3.Connection, folder: Location, node: Node, quiet: bool) -> None:
    readable = node.type is NodeType.FILE and not quiet
    (node_id,) = connection.execute(
        """INSERT INTO nodes
               (source, folder, name, type, size, modified, version, link, quiet, by_name, unread)
           VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id""",
        (folder.source, folder.path, node.name, node.type, node.size, node.modified, node.version, node.link,
         quiet, name_key(node.name), readable),
    ).fetchone()  # fmt: skip
    if readable:
        rows.put_entry(connection, node_id, rows.name_only(folder.child(node.name), node), digest="")


def _remove(connection: sqlite3.Connection, folder: Location, name: str) -> None:
    gone = connection.execute(
        "DELETE FROM nodes WHERE source = ? AND folder = ? AND name = ? RETURNING type",
        (folder.source, folder.path, name),
    ).fetchone()
    if gone and gone["type"] == NodeType.FOLDER:
        path = folder.child(name).path
        # "0" is the character after "/", so this range is all that lies below the path.
        connection.execute(
            "DELETE FROM folders WHERE source = ? AND path >= ? AND path < ? AND (path = ? OR path >= ?)",
            (folder.source, path, f"{path}0", path, f"{path}/"),
        )
