"""What is in the sources' trash folders, and where it came from."""

import secrets
import sqlite3
import time
from collections.abc import Sequence
from dataclasses import dataclass

from pocketleaf.database import Database, marks
from pocketleaf.model import Location, Node


@dataclass(frozen=True)
class Trashed:
    # Also the name of its folder in the trash.
    id: str
    location: Location
    folder: bool
    size: int
    deleted: float


class Trash:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, location: Location, node: Node) -> Trashed:
        name = f"{time.strftime('%Y-%m-%d-%H%M%S', time.gmtime())}-{secrets.token_hex(4)}"
        values = (name, location.source, location.path, node.is_folder, node.size, time.time())
        return _item(
            self._database.execute("INSERT INTO trash VALUES (?, ?, ?, ?, ?, ?) RETURNING *", values)[0]
        )

    def get(self, wanted: str) -> Trashed | None:
        return next(map(_item, self._database.query("SELECT * FROM trash WHERE id = ?", (wanted,))), None)

    def newest(self, sources: Sequence[str], limit: int = -1) -> list[Trashed]:
        sql = f"SELECT * FROM trash WHERE source IN ({marks(sources)}) ORDER BY deleted DESC LIMIT ?"
        return [_item(row) for row in self._database.query(sql, (*sources, limit))]

    def remove(self, wanted: str) -> None:
        self._database.execute("DELETE FROM trash WHERE id = ?", (wanted,))


def _item(row: sqlite3.Row) -> Trashed:
    location = Location(row["source"], row["path"])
    return Trashed(row["id"], location, bool(row["folder"]), row["size"], row["deleted"])
