"""Share links. Only their digests are stored."""

import secrets
import sqlite3
import time
from dataclasses import dataclass, field

from pocketleaf.database import Database
from pocketleaf.model import Location
from pocketleaf.state import passwords
from pocketleaf.state.accounts import Account
from pocketleaf.state.credentials import digest

_LIVE = "SELECT shares.*, name FROM shares JOIN accounts ON accounts.id = account WHERE expires > ?"


@dataclass(frozen=True)
class Share:
    id: int
    account: Account
    location: Location
    is_folder: bool
    expires: float
    password_hash: str = field(repr=False)


class Shares:
    def __init__(self, database: Database) -> None:
        self._database = database

    def issue(
        self, account: Account, location: Location, is_folder: bool, seconds: float, password: str
    ) -> str:
        secret, now = secrets.token_urlsafe(18), time.time()
        hashed = passwords.hashed(password) if password else ""
        with self._database.transaction() as connection:
            connection.execute("DELETE FROM shares WHERE expires < ?", (now,))
            connection.execute(
                "INSERT INTO shares VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
                (
                    digest(secret),
                    account.id,
                    location.source,
                    location.path,
                    is_folder,
                    hashed,
                    now + seconds,
                ),
            )
        return secret

    def opened_by(self, secret: str) -> Share | None:
        rows = self._database.query(f"{_LIVE} AND digest = ?", (time.time(), digest(secret)))
        return _share(rows[0]) if rows else None

    def all(self) -> list[Share]:
        return [
            _share(row) for row in self._database.query(f"{_LIVE} ORDER BY shares.id DESC", (time.time(),))
        ]

    def revoke(self, share: Share) -> None:
        self._database.execute("DELETE FROM shares WHERE id = ?", (share.id,))

    def forget_source(self, name: str) -> None:
        """The next source of this name may be another folder."""
        self._database.execute("DELETE FROM shares WHERE source = ?", (name,))


def _share(row: sqlite3.Row) -> Share:
    account, location = Account(row["account"], row["name"]), Location(row["source"], row["path"])
    return Share(row["id"], account, location, bool(row["is_folder"]), row["expires"], row["password_hash"])
