"""Passwords are kept as Argon2 hashes."""

import threading
import unicodedata

from argon2 import PasswordHasher
from argon2.exceptions import InvalidHashError, VerificationError

_HASHER = PasswordHasher()
# Each hash takes 64 MB, so a flood of attempts has to queue.
_ONE_AT_A_TIME = threading.Lock()


def hashed(password: str) -> str:
    with _ONE_AT_A_TIME:
        return _HASHER.hash(_encoded(password))


def matches(kept: str, password: str) -> bool:
    if not kept:
        # It takes just as long, so that the delay does not tell which names exist.
        hashed(password)
        return False
    try:
        with _ONE_AT_A_TIME:
            return _HASHER.verify(kept, _encoded(password))
    except (VerificationError, InvalidHashError):
        return False


def _encoded(password: str) -> bytes:
    # A phone and a desktop may spell the same accented letter differently.
    return unicodedata.normalize("NFKC", password).encode(errors="surrogatepass")
