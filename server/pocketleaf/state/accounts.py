"""People who can sign in."""

import sqlite3
import threading
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from argon2 import PasswordHasher
from argon2.exceptions import InvalidHashError, VerificationError

from pocketleaf.database import Database
from pocketleaf.errors import BadInput

_HASHER = PasswordHasher()
# Each hash takes 64 MB, so a flood of attempts has to queue.
_ONE_AT_A_TIME = threading.Lock()


@dataclass(frozen=True)
class Account:
    id: int
    # It can change, and the id can't.
    name: str = field(compare=False)

    @property
    def is_owner(self) -> bool:
        return self == OWNER


OWNER = Account(1, "owner")


class Accounts:
    def __init__(self, database: Database) -> None:
        self._database = database

    def all(self) -> list[Account]:
        return [Account(*row) for row in self._database.query("SELECT id, name FROM accounts ORDER BY id")]

    def with_id(self, account_id: int) -> Account | None:
        return next((account for account in self.all() if account.id == account_id), None)

    def named(self, name: str) -> Account | None:
        """In any letter case, as a phone's keyboard may put a capital first."""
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
        with _ONE_AT_A_TIME:
            hashed = _HASHER.hash(_encoded(password))
        self._database.execute("UPDATE accounts SET password_hash = ? WHERE id = ?", (hashed, account.id))

    def password_matches(self, account: Account, password: str) -> bool:
        try:
            with _ONE_AT_A_TIME:
                return _HASHER.verify(self._hash(account), _encoded(password))
        except (VerificationError, InvalidHashError):
            return False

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
        return str(self._database.value("SELECT password_hash FROM accounts WHERE id = ?", (account.id,)))


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).strip().casefold()


def _encoded(password: str) -> bytes:
    # A phone and a desktop may spell the same accented letter differently.
    return unicodedata.normalize("NFKC", password).encode(errors="surrogatepass")
