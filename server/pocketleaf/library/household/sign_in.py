"""Passwords, sessions and one-time links."""

import logging
from dataclasses import dataclass
from typing import NoReturn

from pocketleaf.errors import BadInput, NotFound, Refused, SignInNeeded
from pocketleaf.library.household.attempts import Attempts
from pocketleaf.settings.server import read_password
from pocketleaf.state import State
from pocketleaf.state.accounts import OWNER, Account
from pocketleaf.state.credentials import LIFETIMES, Purpose

log = logging.getLogger(__name__)

PAIRING_SECONDS = LIFETIMES[Purpose.PAIRING]
MAX_LABEL_LENGTH = 200


@dataclass(frozen=True)
class Client:
    address: str
    user_agent: str


class SignIn:
    """Methods that sign a device in give the secret for its cookie."""

    def __init__(self, state: State) -> None:
        self._accounts = state.accounts
        self._credentials = state.credentials
        self._attempts = Attempts()
        # Apart, so that guessing at a share link locks nobody out of their account.
        self.guest_attempts = Attempts()

    @property
    def owner_has_password(self) -> bool:
        return self._accounts.has_password(OWNER)

    @property
    def takes_passwords(self) -> bool:
        return any(map(self._accounts.has_password, self._accounts.all()))

    @property
    def asks_name(self) -> bool:
        return len(self._accounts.all()) > 1

    def use_password(self, password: str) -> None:
        """The password from the settings. Another one than before signs every device out."""
        if not self._accounts.password_matches(OWNER, password):
            self.set_password(OWNER, password)

    def set_password(self, account: Account, password: str) -> None:
        """Signs all of the account's devices out."""
        self._accounts.set_password(account, checked_password(password))
        self.sign_out_everywhere(account)

    def change_password(self, account: Account, current: str, new: str, client: Client) -> str:
        checked_password(new)
        if not self._proves(account, current, client):
            raise BadInput("That is not your current password.")
        self.set_password(account, new)
        return self._open_session(account, client, "a new password")

    def start_setup(self, account: Account) -> str:
        self._credentials.revoke_all(Purpose.SETUP, account)
        return self._credentials.issue(Purpose.SETUP, account)

    def check_setup(self, secret: str) -> Account:
        return self._credentials.holder(Purpose.SETUP, secret) or _refuse_setup_link()

    def finish_setup(self, secret: str, password: str, client: Client) -> str:
        checked_password(password)
        account = self._credentials.spend(Purpose.SETUP, secret) or _refuse_setup_link()
        self.set_password(account, password)
        return self._open_session(account, client, "a one-time link")

    def with_password(self, name: str, password: str, client: Client) -> str:
        """The owner needs no name, and answers to `owner` whatever they are called."""
        asks_name = self.asks_name
        is_owner = not asks_name or name.strip().casefold() in ("", OWNER.name)
        account = self._accounts.with_id(OWNER.id) if is_owner else self._accounts.named(name)
        if not self._proves(account, password, client) or not account:
            raise SignInNeeded(
                "The name or the password is wrong." if asks_name else "That is not the password."
            )
        return self._open_session(account, client, "a password")

    def known_as(self, name: str) -> Account | None:
        """Whom a proxy or a provider means. A stranger there who is called `owner` is not ours."""
        account = self._accounts.named(name)
        return account if account and account.name != OWNER.name else None

    def with_provider(self, subject: str, name: str, client: Client) -> str:
        """The name counts only the first time: at many providers, people can change their own."""
        account = self._accounts.linked_to(subject)
        if not account:
            account = self.known_as(name)
            if not account:
                raise Refused(f"{name} has no account here. Ask the owner to add one with this name.")
            if not self._accounts.link(account, subject):
                raise Refused(
                    f"The account {account.name} belongs to someone else at your provider. If the provider "
                    "was set up anew, ask the owner to sign this account out everywhere."
                )
        return self._open_session(account, client, "OpenID Connect")

    def start_pairing(self, account: Account) -> str:
        self._credentials.revoke_all(Purpose.PAIRING, account)
        return self._credentials.issue(Purpose.PAIRING, account)

    def finish_pairing(self, secret: str, client: Client) -> str:
        account = self._credentials.spend(Purpose.PAIRING, secret)
        if not account:
            raise NotFound("This code was used already or has run out. Show a new one on the other device.")
        return self._open_session(account, client, "a QR code")

    def sign_out(self, session: str) -> None:
        self._credentials.spend(Purpose.SESSION, session)

    def sign_out_everywhere(self, account: Account) -> None:
        for purpose in Purpose:
            self._credentials.revoke_all(purpose, account)

    def session_holder(self, session: str) -> Account | None:
        return self._credentials.holder(Purpose.SESSION, session)

    def _proves(self, account: Account | None, password: str, client: Client) -> bool:
        self._attempts.begin(client.address, account)
        if not self._accounts.password_matches(account, password):
            # Not the name that was typed, which may be a password in the wrong field.
            log.warning("Wrong password from %s", client.address)
            return False
        self._attempts.forgive(client.address, account)
        return True

    def _open_session(self, account: Account, client: Client, means: str) -> str:
        log.info("%s signed in with %s from %s", account.name, means, client.address)
        return self._credentials.issue(Purpose.SESSION, account, client.user_agent[:MAX_LABEL_LENGTH])


def checked_password(password: str) -> str:
    try:
        return read_password(password)
    except ValueError as error:
        raise BadInput(f"{str(error).capitalize()}.") from None


def _refuse_setup_link() -> NoReturn:
    raise NotFound(
        "This link was used already or has run out. Sign in with your password, or get a new link: from the "
        "owner, or with `pocketleaf user link NAME`."
    )
