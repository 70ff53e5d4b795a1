"""This table holds the people who can sign in."""

import sqlite3
import time
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from pocketleaf.database import Table
from pocketleaf.errors import BadInput
from pocketleaf.state import passwords


@dataclass(frozen=True)
class Account:
    id: int
    # It can change, and the id can't.
    name: str = field(compare=False)

    @property
    def is_owner(self) -> bool:
        return self == OWNER


OWNER = Account(1, "owner")


class Accounts(Table):
    def all(self) -> list[Account]:
        return [Account(*row) for row in self._database.query("SELECT id, name FROM accounts ORDER BY id")]

    def with_id(self, account_id: int) -> Account | None:
        return next((account for account in self.all() if account.id == account_id), None)

    def named(self, name: str) -> Account | None:
        """Find an account in any letter case, as a phone's keyboard may put a capital first."""
        return next((account for account in self.all() if _folded(account.name) == _folded(name)), None)

    def add(self, name: str) -> Account:
        with self._naming(name):
            rows = self._database.execute("INSERT INTO accounts (name) VALUES (?) RETURNING id", (name,))
        return Account(rows[0]["id"], name)

    def rename(self, account: Account, name: str) -> None:
        with self._naming(name, account):
            self._database.execute("UPDATE accounts SET name = ? WHERE id = ?", (name, account.id))

    def remove(self, account: Account) -> None:
        self._database.execute("DELETE FROM accounts WHERE id = ?", (account.id,))

    def has_password(self, account: Account) -> bool:
        return bool(self._hash(account))

    def set_password(self, account: Account, password: str) -> None:
        hashed = passwords.hashed(password)
        self._database.execute(
            "UPDATE accounts SET password_hash = ?, password_changed = ? WHERE id = ?",
            (hashed, time.time(), account.id),
        )

    def password_matches(self, account: Account | None, password: str) -> bool:
        return passwords.matches(self._hash(account) if account else "", password)

    def linked_to(self, subject: str) -> Account | None:
        rows = self._database.query("SELECT id, name FROM accounts WHERE subject = ?", (subject,))
        return Account(*rows[0]) if rows else None

    def link(self, account: Account, subject: str) -> bool:
        """Link an account to someone at an OpenID provider. Return False if it is linked already."""
        return bool(
            self._database.execute(
                "UPDATE accounts SET subject = ? WHERE id = ? AND subject IS NULL RETURNING 1",
                (subject, account.id),
            )
        )

    def unlink(self, account: Account) -> None:
        self._database.execute("UPDATE accounts SET subject = NULL WHERE id = ?", (account.id,))

    @contextmanager
    def _naming(self, name: str, account: Account | None = None) -> Iterator[None]:
        taken = BadInput(f"There is already someone called {name}.")
        if self.named(name) not in (None, account):
            raise taken
        try:
            yield
        except sqlite3.IntegrityError:
            raise taken from None

    def _hash(self, account: Account) -> str:
        return self._database.value("SELECT password_hash FROM accounts WHERE id = ?", (account.id,)) or ""


def _folded(name: str) -> str:
    # Not NFKC or casefold, which would let a provider's user `ſam` pass for `sam`.
    return unicodedata.normalize("NFC", name.strip().lower())
