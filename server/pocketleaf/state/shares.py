"""This table holds share links, of which only the digests are stored."""

import secrets
import sqlite3
import time
from dataclasses import dataclass, field

from pocketleaf.database import Database
from pocketleaf.errors import NotFound
from pocketleaf.model import Location, SourceSet, Subfolder
from pocketleaf.serialization import dumps, loads
from pocketleaf.state import passwords
from pocketleaf.state.accounts import Account
from pocketleaf.state.credentials import digest
from pocketleaf.state.grant import AT_OR_BELOW, GrantedTable
from pocketleaf.storage.folder_identity import FolderIdentity

_NOTE_USE_AFTER = 60
_LIVE = "SELECT shares.*, name FROM shares JOIN accounts ON accounts.id = account WHERE expires > ?"


@dataclass(frozen=True)
class Share:
    id: int
    account: Account
    location: Location
    is_folder: bool
    expires: float
    password_hash: str = field(repr=False)
    # Of a folder. It is None until a scan has seen the folder at this place.
    identity: FolderIdentity | None = None
    # When a guest last opened it.
    used: float | None = None
    # Whether its photos and videos keep the record of where they were taken.
    with_places: bool = False


class Shares(GrantedTable):
    def issue(
        self,
        location: Location,
        folder: FolderIdentity | None,
        seconds: float,
        password: str,
        *,
        with_places: bool = False,
    ) -> str:
        secret, now = secrets.token_urlsafe(18), time.time()
        self._grant.require_readable(location)
        hashed = passwords.hashed(password) if password else ""
        with self._database.transaction() as connection:
            connection.execute("DELETE FROM shares WHERE expires < ?", (now,))
            connection.execute(
                "INSERT INTO shares VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, NULL, ?)",
                (
                    digest(secret),
                    self._account.id,
                    location.source,
                    location.path,
                    folder is not None,
                    hashed,
                    now + seconds,
                    folder and dumps(folder),
                    with_places,
                ),
            )
        return secret

    def all(self) -> list[Share]:
        """Return the asker's own links, newest first. The owner gets everyone's."""
        rows = self._readable_rows(f"{_LIVE} ORDER BY shares.id DESC", (time.time(),))
        found = (_share(row, location) for location, row in rows)
        return [share for share in found if self._account.is_owner or share.account == self._account]

    def revoke(self, share_id: int) -> Share:
        if not (share := next((share for share in self.all() if share.id == share_id), None)):
            raise NotFound("This link has run out or is revoked already.")
        self._database.execute("DELETE FROM shares WHERE id = ?", (share.id,))
        return share

    def identify(self, share: Share, identity: FolderIdentity) -> None:
        sql = "UPDATE shares SET identity = ? WHERE id = ? AND path = ?"
        self._database.execute(sql, (dumps(identity), share.id, share.location.path))

    def end(self, share: Share) -> None:
        """End a link whose file or folder is gone, unless the link has followed it meanwhile."""
        self._database.execute(
            "DELETE FROM shares WHERE id = ? AND path = ?", (share.id, share.location.path)
        )

    def revoke_within(self, location: Location) -> None:
        """End everyone's links to something that is gone, so that they never show what takes its name."""
        self._grant.require_right(location)
        end_all_within(self._database, location)


def end_all_within(database: Database, location: Location) -> None:
    database.execute(
        f"DELETE FROM shares WHERE {AT_OR_BELOW}", {"source": location.source, "path": location.path}
    )


def find_share(database: Database, secret: str, sources: SourceSet) -> Share | None:
    for row in database.query(f"{_LIVE} AND digest = ?", (time.time(), digest(secret))):
        if source := sources.with_id(row["source"]):
            return _share(row, Location(source, row["path"]))
    return None


def note_use(database: Database, share: Share) -> None:
    # Noting each picture of a folder would cost a disk write per request.
    if (now := time.time()) - (share.used or 0) > _NOTE_USE_AFTER:
        database.note("UPDATE shares SET used = ? WHERE id = ?", (now, share.id))


def end_shares(database: Database, account: Account, folder: Subfolder) -> None:
    """End an account's links to all that lies at or below a folder."""
    database.execute(
        f"DELETE FROM shares WHERE account = :account AND (source = :source AND :path = '' OR {AT_OR_BELOW})",
        {"account": account.id, "source": folder.source, "path": folder.path},
    )


def _share(row: sqlite3.Row, location: Location) -> Share:
    account = Account(row["account"], row["name"])
    identity = loads(FolderIdentity, row["identity"]) if row["identity"] else None
    is_folder = bool(row["is_folder"])
    return Share(
        row["id"],
        account,
        location,
        is_folder,
        row["expires"],
        row["password_hash"],
        identity,
        row["used"],
        bool(row["with_places"]),
    )
