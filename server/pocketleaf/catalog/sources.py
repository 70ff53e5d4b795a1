"""How each source stood when it was last tried."""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from hashlib import sha256

from pocketleaf.content.text import clean
from pocketleaf.database import Database


@dataclass(frozen=True)
class SourceState:
    name: str
    identity: str = ""
    error: str | None = None
    scanned: float | None = None
    ticket: str | None = None
    files: int = 0
    unread: int = 0
    warning: str | None = None

    @property
    def online(self) -> bool:
        return self.error is None


class Sources:
    def __init__(self, database: Database) -> None:
        self._database = database

    def keep_only(self, urls: Mapping[str, str]) -> None:
        """Forgets the sources that are no longer configured, or whose name now means another place."""
        wanted = {(name, sha256(clean(url).encode()).hexdigest()) for name, url in urls.items()}
        with self._database.transaction() as connection:
            known = set(map(tuple, connection.execute("SELECT name, address FROM sources")))
            connection.executemany("DELETE FROM sources WHERE name = ? AND address = ?", known - wanted)
            connection.executemany("INSERT INTO sources (name, address) VALUES (?, ?)", wanted - known)

    def states(self) -> dict[str, SourceState]:
        rows = self._database.query(
            "SELECT name, identity, error, scanned, ticket, files, unread, warning FROM sources"
        )
        return {row["name"]: SourceState(*row) for row in rows}

    def state(self, name: str) -> SourceState:
        return self.states().get(name) or SourceState(name)

    def reached(self, name: str, identity: str) -> None:
        self._database.execute(
            "UPDATE sources SET error = NULL, identity = ? WHERE name = ?", (identity, name)
        )

    def scanned(self, name: str, ticket: str, warning: str | None = None) -> None:
        self._database.execute(
            "UPDATE sources SET error = NULL, scanned = ?, ticket = ?, warning = ? WHERE name = ?",
            (time.time(), ticket, warning, name),
        )

    def caught_up(self, name: str, ticket: str) -> None:
        self._database.execute("UPDATE sources SET ticket = ? WHERE name = ?", (ticket, name))

    def failed(self, name: str, ticket: str, error: str) -> None:
        self._database.execute(
            "UPDATE sources SET error = ?, ticket = ? WHERE name = ?", (error, ticket, name)
        )
