"""People who can sign in."""

import threading
import unicodedata
from dataclasses import dataclass

from argon2 import PasswordHasher
from argon2.exceptions import InvalidHashError, VerificationError

from pocketleaf.database import Database

_HASHER = PasswordHasher()
# Each hash takes 64 MB, so a flood of attempts has to queue.
_ONE_AT_A_TIME = threading.Lock()


@dataclass(frozen=True)
class Account:
    id: int
    name: str


OWNER = Account(1, "owner")


class Accounts:
    def __init__(self, database: Database) -> None:
        self._database = database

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

    def _hash(self, account: Account) -> str:
        return str(self._database.value("SELECT password_hash FROM accounts WHERE id = ?", (account.id,)))


def _encoded(password: str) -> bytes:
    # A phone and a desktop may spell the same accented letter differently.
    return unicodedata.normalize("NFKC", password).encode(errors="surrogatepass")
