"""Sessions and one-time links are secrets that stand for an account. Only their digests are stored."""

import secrets
import time
from dataclasses import dataclass
from enum import StrEnum
from hashlib import sha256

from pocketleaf.database import Table
from pocketleaf.state.accounts import Account

DAY = 24 * 3600
# Noting every use would cost a disk write per request.
_NOTE_USE_AFTER = 3600


class CredentialKind(StrEnum):
    SESSION = "session"
    SETUP = "setup"
    PAIRING = "pairing"


# Seconds. A session's start again at each use.
LIFETIMES = {CredentialKind.SESSION: 60 * DAY, CredentialKind.SETUP: DAY, CredentialKind.PAIRING: 120}


@dataclass(frozen=True)
class Session:
    # Its digest, which signs nobody in.
    id: str
    user_agent: str
    created: float
    used: float


class Credentials(Table):
    def issue(self, purpose: CredentialKind, account: Account, label: str = "") -> str:
        secret = secrets.token_urlsafe(24)
        now = time.time()
        expires = now + LIFETIMES[purpose]
        with self._database.transaction() as connection:
            connection.execute("DELETE FROM credentials WHERE expires < ?", (now,))
            connection.execute(
                "INSERT INTO credentials VALUES (?, ?, ?, ?, ?, ?, ?)",
                (digest(secret), purpose, account.id, label, now, now, expires),
            )
        return secret

    def holder(self, purpose: CredentialKind, secret: str) -> Account | None:
        now = time.time()
        found = self._database.query(
            """SELECT id, name, used FROM credentials JOIN accounts ON id = account
               WHERE digest = ? AND purpose = ? AND expires > ?""",
            (digest(secret), purpose, now),
        )
        if not found:
            return None
        if purpose is CredentialKind.SESSION and now - found[0]["used"] > _NOTE_USE_AFTER:
            self._database.note(
                "UPDATE credentials SET expires = expires + :now - used, used = :now WHERE digest = :digest",
                {"now": now, "digest": digest(secret)},
            )
        return Account(found[0]["id"], found[0]["name"])

    def spend(self, purpose: CredentialKind, secret: str) -> Account | None:
        """Use a secret up. Only one caller gets its holder."""
        account = self.holder(purpose, secret)
        spent = account and self._database.execute(
            "DELETE FROM credentials WHERE digest = ? RETURNING 1", (digest(secret),)
        )
        return account if spent else None

    def sessions(self, account: Account) -> list[Session]:
        rows = self._database.query(
            """SELECT digest, label, created, used FROM credentials
               WHERE purpose = ? AND account = ? AND expires > ? ORDER BY used DESC""",
            (CredentialKind.SESSION, account.id, time.time()),
        )
        return [Session(*row) for row in rows]

    def end_session(self, account: Account, session_id: str) -> bool:
        return bool(
            self._database.execute(
                "DELETE FROM credentials WHERE digest = ? AND account = ? RETURNING 1",
                (session_id, account.id),
            )
        )

    def reissue(self, purpose: CredentialKind, account: Account) -> str:
        """Issue a secret in place of the account's earlier ones for this purpose."""
        self._database.execute(
            "DELETE FROM credentials WHERE purpose = ? AND account = ?", (purpose, account.id)
        )
        return self.issue(purpose, account)

    def revoke_all(self, account: Account) -> None:
        self._database.execute("DELETE FROM credentials WHERE account = ?", (account.id,))


def digest(secret: str) -> str:
    return sha256(secret.encode()).hexdigest()
