"""What programs sign in with. Only digests are stored."""

import json
import secrets
import sqlite3
import time
from dataclasses import dataclass

from pocketleaf.database import Database
from pocketleaf.state.accounts import Account
from pocketleaf.state.credentials import digest

# Noting every use would cost a disk write per request.
_NOTE_USE_AFTER = 60
_SELECT = "SELECT tokens.*, accounts.name AS holder FROM tokens JOIN accounts ON accounts.id = account"


@dataclass(frozen=True)
class Limits:
    """How much of its account's rights a token has. The default is all of them."""

    sources: tuple[str, ...] | None = None
    write: bool = True
    review: bool = True


@dataclass(frozen=True)
class Token:
    id: int
    account: Account
    name: str
    limits: Limits
    created: float
    used: float | None


class Tokens:
    def __init__(self, database: Database) -> None:
        self._database = database

    def issue(self, account: Account, name: str, limits: Limits) -> str:
        secret = "leaf_" + secrets.token_urlsafe(24)
        sources = None if limits.sources is None else json.dumps(limits.sources)
        self._database.execute(
            "INSERT INTO tokens VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, NULL)",
            (digest(secret), account.id, name, sources, limits.write, limits.review, time.time()),
        )
        return secret

    def use(self, secret: str) -> Token | None:
        found = self._database.query(f"{_SELECT} WHERE digest = ?", (digest(secret),))
        if not found:
            return None
        token, now = _token(found[0]), time.time()
        if now - (token.used or 0) > _NOTE_USE_AFTER:
            self._database.execute("UPDATE tokens SET used = ? WHERE id = ?", (now, token.id))
        return token

    def of(self, account: Account) -> list[Token]:
        found = self._database.query(f"{_SELECT} WHERE account = ? ORDER BY tokens.id DESC", (account.id,))
        return [_token(row) for row in found]

    def revoke(self, token: Token) -> None:
        self._database.execute("DELETE FROM tokens WHERE id = ?", (token.id,))


def _token(row: sqlite3.Row) -> Token:
    sources = None if row["sources"] is None else tuple(json.loads(row["sources"]))
    limits = Limits(sources, bool(row["may_write"]), bool(row["may_review"]))
    account = Account(row["account"], row["holder"])
    return Token(row["id"], account, row["name"], limits, row["created"], row["used"])
