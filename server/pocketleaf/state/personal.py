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
                   SELECT 1 FROM trash WHERE trash.source = pins.source AND deleted > kept
                   AND substr(pins.path || '/', 1, length(trash.path) + 1) = trash.path || '/'
               ) ORDER BY pinned""",
            (self._account.id,),
        )
        return [Pin(location, bool(row["folder"])) for location, row in rows]

    def add(self, pin: Pin) -> None:
        values = (self._account.id, pin.location.source, pin.location.path, pin.folder, time.time())
        self._database.execute("REPLACE INTO pins VALUES (?, ?, ?, ?, ?5, ?5)", values)

    def remove(self, location: Location) -> None:
        self._database.execute(
            "DELETE FROM pins WHERE account = ? AND source = ? AND path = ?",
            (self._account.id, location.source, location.path),
        )

    def keep(self, location: Location) -> None:
        """Note that a file is at this place now, so that what the trash has from there hides no pin on it."""
        self._grant.require_right(location)
        self._database.execute(
            f"UPDATE pins SET kept = :now WHERE {AT_OR_BELOW}",
            {"source": location.source, "path": location.path, "now": time.time()},
        )

    def drop(self, location: Location, deleted: float) -> None:
        """Remove everyone's pins on something that is gone for good."""
        self._grant.require_right(location)
        self._database.execute(
            f"DELETE FROM pins WHERE {AT_OR_BELOW} AND kept < :deleted",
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
