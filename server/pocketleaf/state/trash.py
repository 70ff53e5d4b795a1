"""This table holds what is in the sources' trash folders, and where it came from."""

import secrets
import time
from dataclasses import dataclass

from pocketleaf.model import Location, Node
from pocketleaf.state.grant import GrantedTable


@dataclass(frozen=True)
class TrashItem:
    # Also the name of its folder in the trash.
    id: str
    location: Location
    folder: bool
    size: int
    deleted: float
    # How many hidden things a folder held, at any depth.
    hidden: int
    # Says which text it is, if it was given up and not deleted.
    note: str = ""


class Trash(GrantedTable):
    def add(self, location: Location, node: Node, hidden: int = 0, note: str = "") -> TrashItem:
        self._grant.require_right(location)
        name = f"{time.strftime('%Y-%m-%d-%H%M%S', time.gmtime())}-{secrets.token_hex(4)}"
        item = TrashItem(name, location, node.is_folder, node.size, time.time(), hidden, note)
        values = (name, location.source, location.path, item.folder, item.size, item.deleted, hidden, note)
        self._database.execute("INSERT INTO trash VALUES (?, ?, ?, ?, ?, ?, ?, ?)", values)
        return item

    def get(self, wanted: str) -> TrashItem | None:
        return next(iter(self._select("WHERE id = ?", wanted)), None)

    def newest(self) -> list[TrashItem]:
        return self._select("ORDER BY deleted DESC")

    def remove(self, item: TrashItem) -> None:
        self._grant.require_right(item.location)
        self._database.execute("DELETE FROM trash WHERE id = ?", (item.id,))

    def _select(self, clause: str, *values: str) -> list[TrashItem]:
        return [
            TrashItem(
                row["id"],
                location,
                bool(row["folder"]),
                row["size"],
                row["deleted"],
                row["hidden"],
                row["note"],
            )
            for location, row in self._readable_rows(f"SELECT * FROM trash {clause}", values)
        ]
