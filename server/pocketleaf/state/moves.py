"""When a file or a folder moves, in the app or outside it, this module has its rows follow."""

import json
import sqlite3
import time
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from enum import StrEnum

from pocketleaf.database import marks
from pocketleaf.model import MEMBER_SEPARATOR, Location, SourceName, entry_id
from pocketleaf.state.grant import AT_OR_BELOW, GrantedTable

KEPT_SECONDS = 180 * 24 * 3600
UNDO_SECONDS = 3600
OFFERED_SECONDS = 14 * 24 * 3600
# So many moves are in one offer, and the rest in the next.
MAX_OFFERED = 300

_FOLLOWED = "source = :to, path = :start || substr(path, length(:path) + 1)"


class Stage(StrEnum):
    # The app is making the move.
    BEGUN = "begun"
    # The app has made it, and a scan is yet to see that.
    MADE = "made"
    # Another program made it, and links to the old place may be left.
    OFFERED = "offered"
    SETTLED = "settled"


@dataclass(frozen=True)
class Move:
    origin: Location
    target: Location
    is_folder: bool
    stage: Stage = Stage.BEGUN
    id: int = 0

    def carries(self, location: Location) -> bool:
        return self.origin in location.lineage

    def of(self, location: Location) -> Location:
        return Location(self.target.source, self.target.path + location.path[len(self.origin.path) :])


class Moves(GrantedTable):
    def begin(self, move: Move) -> Move:
        """Record a move before it is made, so that a scan does not take it for another program's."""
        with self._database.transaction() as connection:
            return self._record(connection, move)

    def cancel(self, move: Move) -> None:
        self._database.execute("DELETE FROM moves WHERE id = ?", (move.id,))

    def follow(self, move: Move, entries: Iterable[tuple[str, str]] = ()) -> set[Location]:
        """Have everyone's pins, share links and places follow a move, and the records of these entries.

        Each entry is given by its former path and its key. Return the files that have cues or a chosen
        encoding now, as a reading that was quicker than this has missed those.
        """
        origin, target = move.origin, move.target
        places = {"source": origin.source, "path": origin.path, "to": target.source, "start": target.path}
        there = {"source": target.source, "path": target.path}
        with self._database.transaction() as connection:
            move = move if move.id else self._record(connection, move)
            connection.execute("UPDATE moves SET stage = ? WHERE id = ?", (move.stage, move.id))
            if origin.source == target.source:
                # A link to what had this name before must not show what has it now.
                connection.execute(f"DELETE FROM shares WHERE {AT_OR_BELOW}", there)
                connection.execute(f"UPDATE shares SET {_FOLLOWED} WHERE {AT_OR_BELOW}", places)
            for table in ("pins", "captures", "proposals", "proposal_quotes"):
                connection.execute(f"UPDATE OR REPLACE {table} SET {_FOLLOWED} WHERE {AT_OR_BELOW}", places)
            encoded = _follow_encodings(connection, move, places)
            # What the trash has from the new place hides no pin there.
            sql = f"UPDATE pins SET kept = :now WHERE {AT_OR_BELOW}"
            connection.execute(sql, there | {"now": time.time()})
            _follow_preferences(connection, move)
            former = [(Location(origin.source, path), key) for path, key in entries]
            moved = {entry_id(move.of(file), key): move.of(file) for file, key in former}
            connection.executemany(
                "INSERT INTO entry_moves VALUES (?, ?, ?)",
                [(entry_id(file, key), entry_id(move.of(file), key), target.source) for file, key in former],
            )
            sql = "SELECT entry FROM cues WHERE entry IN (SELECT value FROM json_each(?))"
            return encoded | {moved[row[0]] for row in connection.execute(sql, (json.dumps(list(moved)),))}

    def now_at(self, location: Location, after: int | None = None) -> Location:
        """Return where a thing is that was at a place after the move with this id, or that left it last."""
        order = "DESC" if after is None else "ASC"
        while location.path:
            paths = [each.path for each in location.lineage]
            found = self._select(
                f"source = ? AND path IN ({marks(paths)}) AND id > ? AND stage != ? "
                f"ORDER BY id {order} LIMIT 1",
                (location.source, *paths, after or 0, Stage.BEGUN),
            )
            if not found or found[0].of(location) not in self._readable:
                break
            location, after, order = found[0].of(location), found[0].id, "ASC"
        return location

    def last_id(self) -> int:
        sql = f"SELECT id FROM moves WHERE +source IN ({marks(self._readable)}) ORDER BY id DESC LIMIT 1"
        return int(self._database.value(sql, [*self._readable]) or 0)

    def unseen(self, source: SourceName) -> list[Move]:
        """Return the app's own moves that no scan has seen yet. One that broke off counts for a while."""
        values = (Stage.BEGUN, Stage.MADE, source, time.time() - UNDO_SECONDS)
        return self._select("stage IN (?, ?) AND source = ? AND time > ?", values)

    def offered(self) -> list[Move]:
        return self._select(
            "stage = ? AND time > ? ORDER BY id LIMIT ?",
            (Stage.OFFERED, time.time() - OFFERED_SECONDS, MAX_OFFERED),
        )

    def settle(self, moves: Collection[Move]) -> None:
        if moves:
            sql = "UPDATE moves SET stage = ? WHERE id IN (SELECT value FROM json_each(?))"
            self._database.note(sql, (Stage.SETTLED, json.dumps([move.id for move in moves])))

    def keep_reverts(self, move: Move, reverts: str) -> None:
        self._database.note("UPDATE moves SET reverts = ? WHERE id = ?", (reverts, move.id))

    def undone_by(self, move: Move) -> tuple[int, str] | None:
        """Return the id and the reverts of the source's last move, if this one takes that back."""
        rows = self._database.query(
            """SELECT id, path, to_path, reverts FROM moves INDEXED BY moves_to_revert
               WHERE source = ? AND reverts IS NOT NULL AND time > ? ORDER BY id DESC LIMIT 1""",
            (move.origin.source, time.time() - UNDO_SECONDS),
        )
        back = (move.target.path, move.origin.path)
        return next(
            ((row["id"], row["reverts"]) for row in rows if (row["path"], row["to_path"]) == back), None
        )

    def drop_reverts(self, move_id: int) -> None:
        self._database.note("UPDATE moves SET reverts = NULL WHERE id = ?", (move_id,))

    def _record(self, connection: sqlite3.Connection, move: Move) -> Move:
        origin, target, now = move.origin, move.target, time.time()
        self._grant.require_right(origin)
        connection.execute("DELETE FROM moves WHERE time < ?", (now - KEPT_SECONDS,))
        sql = """UPDATE moves INDEXED BY moves_to_revert SET reverts = NULL
                 WHERE reverts IS NOT NULL AND time < ?"""
        connection.execute(sql, (now - UNDO_SECONDS,))
        (move_id,) = connection.execute(
            "INSERT INTO moves VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, NULL) RETURNING id",
            (origin.source, origin.path, target.source, target.path, move.is_folder, now, move.stage),
        ).fetchone()
        return replace(move, id=move_id)

    def _select(self, condition: str, values: tuple[object, ...]) -> list[Move]:
        sql = f"SELECT id, source, path, to_source, to_path, folder, stage FROM moves WHERE {condition}"
        return [
            Move(
                origin, Location(source, row["to_path"]), bool(row["folder"]), Stage(row["stage"]), row["id"]
            )
            for origin, row in self._readable_rows(sql, values)
            if (source := self._readable.with_id(row["to_source"]))
        ]


def _follow_encodings(connection: sqlite3.Connection, move: Move, places: Mapping[str, str]) -> set[Location]:
    sql = f"UPDATE OR REPLACE encodings SET {_FOLLOWED} WHERE {AT_OR_BELOW} RETURNING path"
    paths = [row["path"] for row in connection.execute(sql, places).fetchall()]
    return {Location(move.target.source, path) for path in paths if MEMBER_SEPARATOR not in path}


def _follow_preferences(connection: sqlite3.Connection, move: Move) -> None:
    """Move the places that captures go to, which are `id/path`, and the muted folders, which are pairs."""

    def followed(source: str, path: str) -> list[str]:
        if source != move.origin.source.id or not move.carries(
            location := Location(move.origin.source, path)
        ):
            return [source, path]
        return [move.target.source.id, move.of(location).path]

    sql = "SELECT account, name, value FROM preferences WHERE name GLOB 'capture-*' OR name = 'muted'"
    for account, name, stored in connection.execute(sql).fetchall():
        value = json.loads(stored)
        new = (
            [followed(*each) for each in value]
            if name == "muted"
            else "/".join(followed(*value.split("/", 1)))
        )
        if new != value:
            connection.execute("REPLACE INTO preferences VALUES (?, ?, ?)", (account, name, json.dumps(new)))
