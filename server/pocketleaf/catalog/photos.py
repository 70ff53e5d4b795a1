"""These queries find photos and videos by when they were taken, and the files that belong to each.

A RAW file, a Live Photo's clip and a sidecar of edits are the companions of the photo whose name they share.
"""

import json
import re
import sqlite3
from collections.abc import Sequence
from datetime import UTC, date, datetime
from enum import IntEnum

from pocketleaf.catalog import rows
from pocketleaf.catalog.order import FOLDERS_FIRST
from pocketleaf.catalog.queries import Queries
from pocketleaf.database import marks
from pocketleaf.filetypes.filetype import PHOTO, RAW_PHOTO
from pocketleaf.filetypes.registry import type_by_name
from pocketleaf.model import LATEST_TIME, Entry, Location, Node, SourceName, Subfolder, fold_path

SIDECARS = (".xmp", ".aae", ".thm")

_LIVE_LENGTH = re.compile("0:0[0-5]")
_DAY_SECONDS = 86400


class Role(IntEnum):
    """Of the files that share a name, the one with the lowest role stands for the others."""

    PHOTO = 1
    RAW = 2
    CLIP = 3
    OTHER_PICTURE = 4
    SIDECAR = 5


# The name of the file that a row of `nodes` is a companion of, or NULL. Cameras use their numbers again, so
# the dates must not disagree, by more than a clip's clock in UTC does.
MAIN_FILE = f"""iif(nodes.role IN ({Role.RAW}, {Role.CLIP}, {Role.SIDECAR}), (
    SELECT other.name FROM nodes AS other
    WHERE other.source = nodes.source AND other.folder = nodes.folder AND other.stem = nodes.stem
    AND NOT other.ignored AND iif(nodes.role = {Role.SIDECAR}, other.role < {Role.SIDECAR},
        other.role = {Role.PHOTO} AND coalesce(abs(other.taken - nodes.taken), 0) < 15 * 3600)
    ORDER BY other.role, other.name LIMIT 1), NULL)"""


def role_of(location: Location, extent: str = "") -> Role | None:
    file_type = type_by_name(location)
    if not file_type.is_picture:
        return Role.SIDECAR if location.suffix in SIDECARS else None
    if location.suffix in (".mov", ".mp4") and _LIVE_LENGTH.fullmatch(extent):
        return Role.CLIP
    if file_type.label == PHOTO:
        return Role.PHOTO
    return Role.RAW if file_type.label == RAW_PHOTO else Role.OTHER_PICTURE


def shared_name(location: Location) -> str:
    """Return the name that a photo and its companions share. Some programs write `IMG_1.CR2.xmp`."""
    named = Location(location.source, location.stem) if location.stem.strip(".") else location
    is_appended = location.suffix in SIDECARS and type_by_name(named).is_picture
    return fold_path(named.stem if is_appended else location.stem)


def note_reading(connection: sqlite3.Connection, node_id: int, node: Node, entry: Entry) -> None:
    """Store with a picture's name what reading it gave, so that a grid needs no other table."""
    if (role := role_of(entry.location, entry.facts.extent)) not in (None, Role.SIDECAR):
        clock = entry.time.astimezone() if entry.time.tzinfo else entry.time
        taken = None if entry.time == node.time else clock.replace(tzinfo=UTC).timestamp()
        connection.execute(
            "UPDATE nodes SET role = ?, taken = ?, has_place = ? WHERE id = ?",
            (role, taken, entry.facts.has_place, node_id),
        )


def month_of(seconds: float) -> date:
    return datetime.fromtimestamp(min(max(seconds, _EARLIEST), LATEST_TIME), UTC).date().replace(day=1)


def start_of(day: date) -> float:
    """Return the value of `taken` at which a day begins."""
    return (day - date(1970, 1, 1)).days * _DAY_SECONDS


_EARLIEST = start_of(date(1900, 1, 1))


class Photos(Queries):
    def of_folder(self, folder: Location) -> dict[str, tuple[float | None, str | None]]:
        """Return when each picture or sidecar was taken, and whose companion it is, by its name."""
        sql = f"SELECT name, taken, {MAIN_FILE} FROM nodes WHERE source = ? AND folder = ? AND role"
        return {name: (taken, main) for name, taken, main in self._query(sql, self._place(folder))}

    def companions(self, folder: Location, names: Sequence[str]) -> dict[str, list[str]]:
        """Return the companions of each file that has the name of one of these, but for the ending."""
        stems = json.dumps([shared_name(folder.child(name)) for name in names])
        found: dict[str, list[str]] = {}
        for main, name in self._query(
            f"""SELECT {MAIN_FILE}, name FROM nodes WHERE source = ? AND folder = ?
                AND stem IN (SELECT value FROM json_each(?)) ORDER BY role, +name""",
            (*self._place(folder), stems),
        ):
            if main:
                found.setdefault(main, []).append(name)
        return found

    def months(self, folder: Location, *, ignored_too: bool) -> list[date]:
        """Return the months of a folder's grid, newest first. Each takes one step in an index."""
        left_in = "NOT clutter" if ignored_too else "NOT ignored AND name NOT LIKE '.%'"
        following = f"""SELECT -by_taken FROM nodes WHERE source = ?1 AND folder = ?2 AND by_taken > {{}}
                        AND {left_in} AND {MAIN_FILE} IS NULL ORDER BY by_taken LIMIT 1"""
        start = f"strftime('%s', min(time, {LATEST_TIME}), 'unixepoch', 'start of month')"
        found = self._query(
            f"""WITH RECURSIVE newest (time) AS (
                    SELECT ({following.format(FOLDERS_FIRST)})
                    UNION ALL SELECT ({following.format(f"-{start}")}) FROM newest WHERE time IS NOT NULL
                    LIMIT 2400)
                SELECT time FROM newest WHERE time IS NOT NULL""",
            self._place(folder),
        )
        return list(dict.fromkeys(month_of(time) for (time,) in found))

    def taken_on(
        self, day: date, limit: int, nested: Sequence[tuple[SourceName, Subfolder]] = ()
    ) -> tuple[list[tuple[Location, Node]], int]:
        """Return the first pictures of a day from all folders, and how many there are.

        A picture that one of the `nested` sources shows is left out of the source around that.
        """
        that_day = f"taken >= {start_of(day)} AND taken < {start_of(day) + _DAY_SECONDS}"
        once = f"""AND NOT (source = ? AND folder || '/' || name IN (
                       SELECT trim(? || '/' || folder, '/') || '/' || name FROM nodes
                       WHERE +source = ? AND {that_day}))"""
        places = [each for inner, folder in nested for each in (folder.source, folder.path, inner)]
        found = self._query(
            f"""SELECT source, folder, {rows.NODE}, count(*) OVER () AS total {self._dated}
                AND {that_day} {once * len(nested)} ORDER BY taken, by_name LIMIT ?""",
            (*self._sources, *places, limit),
        )
        pictures = [
            (self._sources.stored(row["source"], row["folder"]).child(row["name"]), rows.node(row))
            for row in found
        ]
        return pictures, found[0]["total"] if found else 0

    def nearest_day(self, day: date, *, later: bool) -> date | None:
        """Return the nearest day after or before this one on which a picture was taken."""
        compare, direction = (">=", "ASC") if later else ("<", "DESC")
        taken = self._value(
            f"SELECT taken {self._dated} AND taken {compare} ? ORDER BY taken {direction} LIMIT 1",
            (*self._sources, start_of(day) + later * _DAY_SECONDS),
        )
        return None if taken is None else datetime.fromtimestamp(taken, UTC).date()

    def count_with_place(self, location: Location) -> int:
        """Count the pictures that record where they were taken: this one, or those in this folder."""
        below = rows.BELOW if location.path else "source = ?1 AND ?2 = ''"
        in_folder = self._value(
            f"SELECT count(*) FROM nodes WHERE has_place AND {below}", self._place(location)
        )
        sql = "SELECT has_place FROM nodes WHERE source = ? AND folder = ? AND name = ?"
        return int(in_folder or self._value(sql, rows.place(location)) or 0)

    @property
    def _dated(self) -> str:
        return f"FROM nodes WHERE +source IN ({marks(self._sources)}) AND {MAIN_FILE} IS NULL"
