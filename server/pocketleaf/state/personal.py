"""These tables hold what a person keeps across their devices: pins and small preferences."""

import json
import time
from dataclasses import dataclass
from typing import Any

from pocketleaf.model import Location
from pocketleaf.state.grant import AT_OR_BELOW, GrantedTable


@dataclass(frozen=True)
class Pin:
    location: Location
    folder: bool


class Pins(GrantedTable):
    def all(self) -> list[Pin]:
        """Return the pins, without those that are in the trash until they are restored."""
        rows = self._readable_rows(
            """SELECT source, path, folder FROM pins WHERE account = ? AND NOT EXISTS (
                   SELECT 1 FROM trash WHERE trash.source = pins.source AND deleted > pinned
                   AND substr(pins.path || '/', 1, length(trash.path) + 1) = trash.path || '/'
               ) ORDER BY pinned""",
            (self._account.id,),
        )
        return [Pin(location, bool(row["folder"])) for location, row in rows]

    def add(self, pin: Pin) -> None:
        values = (self._account.id, pin.location.source, pin.location.path, pin.folder, time.time())
        self._database.execute("REPLACE INTO pins VALUES (?, ?, ?, ?, ?)", values)

    def remove(self, location: Location) -> None:
        self._database.execute(
            "DELETE FROM pins WHERE account = ? AND source = ? AND path = ?",
            (self._account.id, location.source, location.path),
        )

    def follow(self, origin: Location, target: Location) -> None:
        """Move everyone's pins along with a file or a folder."""
        self._grant.require_right(origin)
        self._database.execute(
            f"""UPDATE OR REPLACE pins SET source = :to, path = :start || substr(path, length(:path) + 1)
                WHERE {AT_OR_BELOW}""",
            {"source": origin.source, "path": origin.path, "to": target.source, "start": target.path},
        )

    def drop(self, location: Location, deleted: float) -> None:
        """Remove everyone's pins on something that is gone for good."""
        self._grant.require_right(location)
        self._database.execute(
            f"DELETE FROM pins WHERE {AT_OR_BELOW} AND pinned < :deleted",
            {"source": location.source, "path": location.path, "deleted": deleted},
        )


class Preferences(GrantedTable):
    def get(self, name: str, default: Any = None) -> Any:
        stored = self._database.value(
            "SELECT value FROM preferences WHERE account = ? AND name = ?", (self._account.id, name)
        )
        return default if stored is None else json.loads(stored)

    def set(self, name: str, value: Any) -> None:
        self._database.execute(
            "REPLACE INTO preferences VALUES (?, ?, ?)", (self._account.id, name, json.dumps(value))
        )
