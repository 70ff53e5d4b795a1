"""Captures are recorded by their sender's id, so that one that is sent twice is written once."""

import time
from dataclasses import dataclass

from pocketleaf.model import Location
from pocketleaf.state.grant import GrantedTable

KEPT_SECONDS = 90 * 24 * 3600


@dataclass(frozen=True)
class CaptureProgress:
    location: Location
    # How often the file held the captured text beforehand. None once the write is known to be done.
    held_before: int | None


class Captures(GrantedTable):
    def get(self, key: str) -> CaptureProgress | None:
        sql = "SELECT source, path, held_before FROM captures WHERE account = ? AND id = ?"
        rows = self._readable_rows(sql, (self._account.id, key))
        return next((CaptureProgress(location, row["held_before"]) for location, row in rows), None)

    def set(self, key: str, begun: CaptureProgress) -> None:
        now, location = time.time(), begun.location
        with self._database.transaction() as connection:
            connection.execute("DELETE FROM captures WHERE created < ?", (now - KEPT_SECONDS,))
            connection.execute(
                "REPLACE INTO captures VALUES (?, ?, ?, ?, ?, ?)",
                (self._account.id, key, location.source, location.path, begun.held_before, now),
            )
