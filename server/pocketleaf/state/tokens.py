"""Programs sign in with tokens, of which only the digests are stored."""

import json
import secrets
import sqlite3
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from pocketleaf.database import Database
from pocketleaf.errors import BadInput, NotFound
from pocketleaf.model import SourceName
from pocketleaf.state.accounts import Account
from pocketleaf.state.credentials import digest
from pocketleaf.state.grant import Grant, GrantedTable, Limits
from pocketleaf.storage.concurrency import run_in_background

# Noting every use would cost a disk write per request.
_NOTE_USE_AFTER = 60
# The worker may hold the database for longer than a hook can wait.
_WAIT_FOR_NOTE = 0.05
MAX_NAME_LENGTH = 80
_SELECT = """
    SELECT tokens.*, accounts.name AS holder, (
        SELECT json_group_array(json_array(coalesce(label, sources.name), sources.id))
        FROM json_each(tokens.sources) CROSS JOIN sources ON sources.id = value
    ) AS source_names, (SELECT id FROM computers WHERE token = tokens.id) AS computer
    FROM tokens JOIN accounts ON accounts.id = account"""


@dataclass(frozen=True)
class Token:
    id: int
    account: Account
    name: str
    limits: Limits
    created: float
    used: float | None
    # The id of the computer that it links, if it does.
    computer: str | None = None


class Tokens(GrantedTable):
    def __init__(self, grant: Grant) -> None:
        grant.require_unlimited()
        super().__init__(grant)

    def issue(self, name: str, limits: Limits) -> str:
        """Make a token and return its secret, which can't be had again."""
        name = name.strip()
        if not 0 < len(name) <= MAX_NAME_LENGTH or not name.isprintable():
            raise BadInput(f"A token's name needs 1 to {MAX_NAME_LENGTH} printable characters.")
        secret = "leaf_" + secrets.token_urlsafe(24)
        sources = None if limits.sources is None else json.dumps([source.id for source in limits.sources])
        self._database.execute(
            "INSERT INTO tokens VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, NULL)",
            (digest(secret), self._account.id, name, sources, limits.write, limits.review, time.time()),
        )
        return secret

    def all(self) -> list[Token]:
        found = self._database.query(
            f"{_SELECT} WHERE account = ? ORDER BY tokens.id DESC", (self._account.id,)
        )
        return [_token(row) for row in found]

    def revoke(self, name_or_id: str | int) -> list[Token]:
        """Revoke the token with this id, or every token with this name, and return them."""
        chosen = [token for token in self.all() if name_or_id in (token.name, token.id)]
        if not chosen:
            raise NotFound(f"There is no token {name_or_id}. It may be revoked already.")
        for token in chosen:
            self._database.execute("DELETE FROM tokens WHERE id = ?", (token.id,))
        return chosen


def use_token(database: Database, secret: str) -> Token | None:
    found = database.query(f"{_SELECT} WHERE digest = ?", (digest(secret),))
    if not found:
        return None
    token, now = _token(found[0]), time.time()
    if now - (token.used or 0) > _NOTE_USE_AFTER:
        note = partial(database.note, "UPDATE tokens SET used = ? WHERE id = ?", (now, token.id))
        with suppress(TimeoutError):
            run_in_background(note).result(_WAIT_FOR_NOTE)
    return token


def _token(row: sqlite3.Row) -> Token:
    sources = (
        None
        if row["sources"] is None
        else tuple(SourceName(*each) for each in json.loads(row["source_names"]))
    )
    limits = Limits(sources, bool(row["may_write"]), bool(row["may_review"]))
    account = Account(row["account"], row["holder"])
    return Token(row["id"], account, row["name"], limits, row["created"], row["used"], row["computer"])


def count_tokens(database: Database, account: Account) -> int:
    return int(database.query("SELECT count(*) FROM tokens WHERE account = ?", (account.id,))[0][0])


def revoke_tokens(database: Database, account: Account) -> None:
    database.execute("DELETE FROM tokens WHERE account = ?", (account.id,))
