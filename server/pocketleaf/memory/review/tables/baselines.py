"""These tables hold what needs no review: a source's first scan, and what a person put in place."""

import sqlite3
import time
from dataclasses import astuple, dataclass

from pocketleaf.database import marks
from pocketleaf.model import Location

_PLACEMENT_SECONDS = 24 * 3600


@dataclass(frozen=True)
class Baseline:
    # A digest of the URL: the same name may come to mean another place.
    address: str
    time: float
    generation: str
    last_node: int


class BaselineTable:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._run = connection.execute

    def of(self, source: str, address: str) -> Baseline | None:
        sql = "SELECT address, time, generation, last_node FROM baselines WHERE source = ? AND address = ?"
        row = self._run(sql, (source, address)).fetchone()
        return Baseline(*row) if row else None

    def set(self, source: str, baseline: Baseline) -> None:
        self._run("REPLACE INTO baselines VALUES (?, ?, ?, ?, ?)", (source, *astuple(baseline)))

    def place(self, location: Location) -> None:
        now = time.time()
        self._run("DELETE FROM placements WHERE time < ?", (now - _PLACEMENT_SECONDS,))
        self._run("REPLACE INTO placements VALUES (?, ?, ?)", (location.source, location.path, now))

    def placed(self, location: Location) -> float:
        """Return when a person last put this file, or a folder around it, in place, or 0 if never."""
        paths = [each.path for each in location.lineage]
        sql = f"SELECT max(time) FROM placements WHERE source = ? AND path IN ({marks(paths)})"
        return float(self._run(sql, (location.source, *paths)).fetchone()[0] or 0)
