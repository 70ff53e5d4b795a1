"""The files of a renamed folder keep what was read from them, so that they never drop out of search."""

import json
import sqlite3
from collections.abc import Collection
from typing import NamedTuple

from pocketleaf.catalog import links
from pocketleaf.database import Table
from pocketleaf.model import Location, entry_id

_NAMED = "name IN (SELECT value FROM json_each(:names))"


class FormerFolder(NamedTuple):
    """This is a folder that is gone, with those of its files that have turned up in another."""

    location: Location
    names: Collection[str]


class Renames(Table):
    def formats_if_gone(self, folder: Location) -> dict[str, str]:
        """Return the format of each file in a folder that is gone, or "" for one that is to be read."""
        found = self._database.query(
            """SELECT name, iif(unread OR retry OR ocr != '', '', coalesce(format, ''))
               FROM folders CROSS JOIN nodes ON (nodes.source, folder) = (folders.source, path)
               WHERE folders.source = ? AND path = ? AND is_gone AND type = 'file' AND NOT ignored""",
            (folder.source, folder.path),
        )
        return dict(map(tuple, found))

    def keep_readings(self, folder: Location, names: Collection[str]) -> None:
        """Take files off the queue, as reading them at their new place would give the same."""
        self._database.execute(
            f"UPDATE nodes SET unread = 0 WHERE source = :source AND folder = :folder AND {_NAMED}",
            {"source": folder.source, "folder": folder.path, "names": json.dumps(list(names))},
        )


def take_over(connection: sqlite3.Connection, former: FormerFolder, folder: Location) -> None:
    """Give files that have just been listed, and have no entries yet, those that they had before."""
    values = {
        "source": folder.source,
        "old": former.location.path,
        "new": folder.path,
        "names": json.dumps(list(former.names)),
    }
    connection.execute(
        f"""UPDATE nodes SET (format, notices, cut, ocr, role, taken, has_place) = (
                SELECT format, notices, cut, ocr, role, taken, has_place FROM nodes AS old
                WHERE source = :source AND folder = :old AND name = nodes.name)
            WHERE source = :source AND folder = :new AND {_NAMED}""",
        values,
    )
    found = connection.execute(
        """SELECT entries.id, entries.key, digest, new.id, new.name, new.arrived FROM json_each(:names)
           CROSS JOIN nodes AS old ON (old.source, old.folder, old.name) = (:source, :old, value)
           CROSS JOIN nodes AS new ON (new.source, new.folder, new.name) = (:source, :new, value)
           CROSS JOIN entries ON node = old.id""",
        values,
    )
    sql = "SELECT root FROM folders WHERE source = :source AND path = :new"
    (root,), area = connection.execute(sql, values).fetchone(), folder.parts[0]
    moved, indexed = [], []
    for old, key, digest, node, name, arrived in found.fetchall():
        file = folder.child(name)
        moved.append((new := entry_id(file, key), node, file.path, area, root, arrived, old))
        indexed += [(old, new)] if digest else []
    connection.executemany(
        """UPDATE entries SET (id, node, path, area, root, changed) = (?, ?, ?, ?, ?, max(changed, ?))
           WHERE id = ?""",
        moved,
    )
    connection.execute(f"DELETE FROM nodes WHERE source = :source AND folder = :old AND {_NAMED}", values)
    links.resolve_again(connection, folder.source, [new for _, new in indexed])
    _queue(connection, indexed)


def _queue(connection: sqlite3.Connection, ids: Collection[tuple[str, str]]) -> None:
    """Have each new id take the place of the old one in the index. The old one goes last in any case."""
    for sql in (
        "REPLACE INTO index_queue (entry, priority) SELECT id, changed FROM entries WHERE id = ?2",
        "UPDATE index_queue SET new_id = ?2 WHERE new_id = ?1",
        "REPLACE INTO index_queue (entry, priority, new_id) VALUES (?1, -1, ?2)",
        "REPLACE INTO vector_queue (entry, urgency, changed) SELECT * FROM by_urgency WHERE id = ?2",
    ):
        connection.executemany(sql, ids)
