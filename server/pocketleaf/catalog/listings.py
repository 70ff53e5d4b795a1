"""This module brings the catalog's folders into line with what a scan has listed."""

import json
import sqlite3
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from pocketleaf.catalog import photos, renames, rows
from pocketleaf.catalog.order import name_key
from pocketleaf.catalog.renames import FormerFolder
from pocketleaf.database import Table
from pocketleaf.model import Location, Node, NodeType, SourceName
from pocketleaf.storage.source import Listing
from pocketleaf.storage.visibility import is_clutter

_PATH = "ltrim(folder || '/' || name, '/')"
_COUNT_REMOVAL = "UPDATE folders SET removals = removals + 1 WHERE source = ? AND path = ?"


class FormerNode(NamedTuple):
    node: Node
    id: int
    # The keys of the entries that a file held besides itself.
    keys: list[str]


@dataclass
class ListingChanges:
    # Subfolders to scan: all of them, and those that are new or look changed.
    folders: list[str] = field(default_factory=list)
    changed_folders: list[str] = field(default_factory=list)
    # Those that have turned up in a folder that was listed before.
    new_folders: set[str] = field(default_factory=set)
    # Names in the folder itself.
    changed_files: list[str] = field(default_factory=list)
    added_files: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    # What was at each path that is gone or holds another file now, also below a removed folder.
    former: dict[str, FormerNode] = field(default_factory=dict)
    # What the paths that hold another file have now.
    current: dict[str, Node] = field(default_factory=dict)


class Listings(Table):
    def compare(
        self,
        folder: Location,
        listing: Listing,
        ignores: Callable[[str, Node], bool],
        absent_at: float = 0.0,
        former: FormerFolder | None = None,
    ) -> ListingChanges:
        """Make the catalog agree with a whole listing. An unchanged folder costs no write.

        A new file whose own time is before `absent_at` has been moved in, and counts as changed now.
        What a missing folder held stays until `drop_gone` is called.
        """
        found = ListingChanges()
        where = (folder.source, folder.path)
        prefix = f"{folder.path}/" if folder.path else ""
        known = {
            row[0]: row[1:]
            for row in self._database.query(
                "SELECT name, type, link, ignored, version FROM nodes WHERE source = ? AND folder = ?", where
            )
        }
        added, changed, hidden = [], [], self._hidden(folder)
        for node in listing:
            ignored = ignores(prefix + node.name, node)
            before = known.pop(node.name, None)
            differs = before != (node.type, node.link, ignored, node.version)
            if node.is_folder and not (ignored or node.link):
                found.folders.append(prefix + node.name)
                if differs:
                    found.changed_folders.append(prefix + node.name)
                if not before and hidden is not None:
                    found.new_folders.add(prefix + node.name)
            if differs and node.type is NodeType.FILE:
                found.changed_files.append(node.name)
                if not before:
                    found.added_files.append(node.name)
            if differs and before and before[:3] == (node.type, node.link, ignored):
                changed.append(node)
            elif differs:
                added.append((node, ignored))
                found.removed += [node.name] if before else []

        found.current = {prefix + node.name: node for node in changed if not node.is_folder}
        replaced = set(found.removed)
        found.removed += known
        if added or changed or found.removed or listing.hidden != hidden:
            with self._database.transaction() as connection:
                connection.execute(
                    """INSERT INTO folders (source, path, size, hidden, root, is_gone)
                       SELECT ?, ?, ?, ?, max(root), coalesce(max(is_gone), FALSE)
                       FROM folders WHERE source = ?1 AND path = ?
                       ON CONFLICT DO UPDATE SET size = excluded.size, hidden = excluded.hidden""",
                    (*where, len(listing), listing.hidden, folder.parent.path),
                )
                _note_former(connection, folder, [*found.removed, *(node.name for node in changed)], found)
                for name in found.removed:
                    _remove(connection, folder, name)
                if not all(was_ignored for _, _, was_ignored, _ in known.values()):
                    connection.execute(_COUNT_REMOVAL, where)
                for node, ignored in added:
                    moved = node.modified < absent_at and node.name not in replaced
                    is_known = former is not None and node.name in former.names
                    _add(connection, folder, node, ignored, time.time() if moved else 0.0, is_known=is_known)
                if former:
                    renames.take_over(connection, former, folder)
                connection.executemany(
                    """UPDATE nodes SET size = ?, modified = ?, version = ?,
                              unread = unread + (type = 'file' AND NOT ignored)
                       WHERE source = ? AND folder = ? AND name = ?""",
                    [(node.size, node.modified, node.version, *where, node.name) for node in changed],
                )
        return found

    def drop_gone(self, source: SourceName) -> None:
        gone = "FROM folders INDEXED BY folders_gone WHERE source = ? AND is_gone"
        if self._database.query(f"SELECT 1 {gone} LIMIT 1", (source,)):
            with self._database.transaction() as connection:
                connection.execute(f"DELETE {gone}", (source,))
                connection.execute(_COUNT_REMOVAL, (source, ""))

    def added_since(self, source: SourceName, last_id: int) -> dict[str, Node]:
        """Return the files and folders that were listed after the name with this id, by their paths."""
        sql = f"SELECT {_PATH}, {rows.NODE} FROM nodes WHERE id > ? AND +source = ? AND NOT ignored"
        return {row[0]: rows.node(row) for row in self._database.query(sql, (last_id, source))}

    def files_below(self, folder: Location) -> set[str]:
        sql = f"SELECT {_PATH} FROM nodes WHERE type = 'file' AND NOT ignored AND {rows.BELOW}"
        return {row[0] for row in self._database.query(sql, (folder.source, folder.path))}

    def folders(self, source: str) -> set[str]:
        return {
            path for (path,) in self._database.query("SELECT path FROM folders WHERE source = ?", (source,))
        }

    def random_files(self, source: SourceName, limit: int) -> list[tuple[str, Node]]:
        """Return the paths and nodes of some files that are not empty."""
        found = self._database.query(
            f"""SELECT folder, {rows.NODE} FROM nodes
                WHERE source = ? AND type = 'file' AND size AND NOT ignored ORDER BY random() LIMIT ?""",
            (source, limit),
        )
        return [(Location(source, row["folder"]).child(row["name"]).path, rows.node(row)) for row in found]

    def _hidden(self, folder: Location) -> int | None:
        """Return the stored count of a folder's hidden names, or None if it has not been listed."""
        sql = "SELECT hidden FROM folders WHERE source = ? AND path = ?"
        return next((row[0] for row in self._database.query(sql, (folder.source, folder.path))), None)


def _add(
    connection: sqlite3.Connection,
    folder: Location,
    node: Node,
    ignored: bool,
    arrived: float,
    *,
    is_known: bool,
) -> None:
    readable = node.type is NodeType.FILE and not ignored
    location = folder.child(node.name)
    role = photos.role_of(location) if node.type is NodeType.FILE else None
    (node_id,) = connection.execute(
        """INSERT INTO nodes
               (source, folder, name, type, size, modified, version, link, ignored, by_name, unread, arrived,
                clutter, role, stem)
           VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id""",
        (folder.source, folder.path, node.name, node.type, node.size, node.modified, node.version, node.link,
         ignored, name_key(node.name), readable, arrived,
         is_clutter(node.name), role, role and photos.shared_name(location)),
    ).fetchone()  # fmt: skip
    if node.is_folder:  # It may be back before the scan that missed it has ended.
        connection.execute(
            f"DELETE FROM folders WHERE {rows.FOLDER_AND_BELOW}", (folder.source, location.path)
        )
    elif readable and not is_known:
        entry = rows.name_only(location, node)
        entry = replace(entry, changed=arrived) if arrived > entry.changed else entry
        rows.put_entry(connection, node_id, entry, digest="")


def _note_former(
    connection: sqlite3.Connection, folder: Location, names: list[str], changes: ListingChanges
) -> None:
    select = f"""SELECT {_PATH}, {rows.NODE}, id, (SELECT json_group_array(key) FROM entries
                     WHERE node = nodes.id AND key != '' AND NOT part) AS keys
                 FROM nodes WHERE NOT ignored AND"""
    for name in names:
        sql = f"{select} source = ? AND folder = ? AND name = ?"
        found = connection.execute(sql, (folder.source, folder.path, name)).fetchall()
        if found and found[0]["type"] == NodeType.FOLDER:
            if name not in changes.removed:
                continue
            found += connection.execute(f"{select} {rows.BELOW}", (folder.source, found[0][0]))
        for row in found:
            changes.former[row[0]] = FormerNode(rows.node(row), row["id"], json.loads(row["keys"]))


def _remove(connection: sqlite3.Connection, folder: Location, name: str) -> None:
    gone = connection.execute(
        "DELETE FROM nodes WHERE source = ? AND folder = ? AND name = ? RETURNING type",
        (folder.source, folder.path, name),
    ).fetchone()
    if gone and gone["type"] == NodeType.FOLDER:
        place = (folder.source, folder.child(name).path)
        connection.execute(f"UPDATE folders SET is_gone = TRUE WHERE {rows.FOLDER_AND_BELOW}", place)
