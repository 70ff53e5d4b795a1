"""Passwords, sessions and one-time links."""

import math
import threading
import time
from collections import deque

from pocketleaf.errors import BadInput, NotFound, SignInNeeded, TooManyAttempts
from pocketleaf.settings.server import read_password
from pocketleaf.state import State
from pocketleaf.state.accounts import OWNER, Account
from pocketleaf.state.credentials import LIFETIMES, Purpose

SESSION_SECONDS = LIFETIMES[Purpose.SESSION]
PAIRING_SECONDS = LIFETIMES[Purpose.PAIRING]
ATTEMPT_WINDOW = 300
ATTEMPTS_PER_CLIENT = 5
# Addresses are cheap, so there is a limit on all of them together too.
ATTEMPTS_IN_ALL = 50
MAX_LABEL_LENGTH = 200


class SignIn:
    """Methods that sign a device in give the secret for its cookie."""

    def __init__(self, state: State) -> None:
        self._accounts = state.accounts
        self._credentials = state.credentials
        self._attempts = _Attempts()

    @property
    def needs_setup(self) -> bool:
        return not self._accounts.has_password(OWNER)

    def use_password(self, password: str) -> None:
        """The password from the settings. Another one than before signs every device out."""
        if not self._accounts.password_matches(OWNER, password):
            self._set_password(OWNER, password)

    def start_setup(self) -> str:
        self._credentials.revoke_all(Purpose.SETUP, OWNER)
        return self._credentials.issue(Purpose.SETUP, OWNER)

    def check_setup(self, secret: str) -> None:
        if not self._credentials.holder(Purpose.SETUP, secret):
            raise _spent_setup_link()

    def finish_setup(self, secret: str, password: str, device: str) -> str:
        try:
            read_password(password)
        except ValueError as error:
            raise BadInput(f"{str(error).capitalize()}.") from None
        account = self._credentials.spend(Purpose.SETUP, secret)
        if not account:
            raise _spent_setup_link()
        self._set_password(account, password)
        return self._open_session(account, device)

    def with_password(self, password: str, client: str, device: str) -> str:
        self._attempts.begin(client)
        if not self._accounts.password_matches(OWNER, password):
            raise SignInNeeded("That is not the password.")
        self._attempts.forgive(client)
        return self._open_session(OWNER, device)

    def start_pairing(self, account: Account) -> str:
        self._credentials.revoke_all(Purpose.PAIRING, account)
        return self._credentials.issue(Purpose.PAIRING, account)

    def finish_pairing(self, secret: str, device: str) -> str:
        account = self._credentials.spend(Purpose.PAIRING, secret)
        if not account:
            raise NotFound("This code was used already or has run out. Show a new one on the other device.")
        return self._open_session(account, device)

    def sign_out(self, session: str) -> None:
        self._credentials.spend(Purpose.SESSION, session)

    def session_holder(self, session: str) -> Account | None:
        return self._credentials.holder(Purpose.SESSION, session)

    def _set_password(self, account: Account, password: str) -> None:
        self._accounts.set_password(account, password)
        for purpose in (Purpose.SESSION, Purpose.SETUP, Purpose.PAIRING):
            self._credentials.revoke_all(purpose, account)

    def _open_session(self, account: Account, device: str) -> str:
        return self._credentials.issue(Purpose.SESSION, account, device[:MAX_LABEL_LENGTH])


class _Attempts:
    """An attempt counts from its start, so that many at once can't slip past the limit."""

    def __init__(self) -> None:
        self._recent: deque[tuple[float, str]] = deque()
        self._lock = threading.Lock()

    def begin(self, client: str) -> None:
        with self._lock:
            now = time.monotonic()
            while self._recent and self._recent[0][0] < now - ATTEMPT_WINDOW:
                self._recent.popleft()
            own = [when for when, who in self._recent if who == client]
            if len(own) >= ATTEMPTS_PER_CLIENT or len(self._recent) >= ATTEMPTS_IN_ALL:
                first = own[0] if len(own) >= ATTEMPTS_PER_CLIENT else self._recent[0][0]
                minutes = math.ceil((first + ATTEMPT_WINDOW - now) / 60)
                raise TooManyAttempts(f"Too many wrong passwords. Try again in {minutes} min.")
            self._recent.append((now, client))

    def forgive(self, client: str) -> None:
        with self._lock:
            self._recent = deque(attempt for attempt in self._recent if attempt[1] != client)


def _spent_setup_link() -> NotFound:
    return NotFound(
        "This link was used already or has run out. Sign in with your password or, if none is set yet, "
        "restart Pocketleaf to get a new link."
    )
