"""This module turns passwords and one-time links into sessions."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, NoReturn

from pocketleaf.errors import BadInput, NotFound, Refused, SignInNeeded
from pocketleaf.library.household.attempts import Attempts
from pocketleaf.settings.server import Settings, read_password
from pocketleaf.state import State
from pocketleaf.state.accounts import OWNER, Account
from pocketleaf.state.credentials import LIFETIMES, CredentialKind, Session
from pocketleaf.state.tokens import revoke_tokens

if TYPE_CHECKING:
    from pocketleaf.library.household.openid import Provider

log = logging.getLogger(__name__)

PAIRING_SECONDS = LIFETIMES[CredentialKind.PAIRING]
MAX_LABEL_LENGTH = 200


class WrongPassword(BadInput):
    """The fault lies in the current password, and not in the new one."""


@dataclass(frozen=True)
class Client:
    address: str
    user_agent: str


class SignIn:
    """Methods that sign a device in give the secret for its cookie."""

    def __init__(self, state: State, settings: Settings) -> None:
        self._settings = settings
        self.password_is_a_setting = bool(settings.password)
        self._state = state
        self._accounts = state.accounts
        self._credentials = state.credentials
        self._attempts = Attempts()

    @property
    def takes_passwords(self) -> bool:
        return any(map(self._accounts.has_password, self._accounts.all()))

    @property
    def asks_name(self) -> bool:
        return len(self._accounts.all()) > 1

    def change_password(self, account: Account, current: str, new: str, client: Client) -> str:
        checked_password(new)
        if not self._password_is_right(account, current, client):
            raise WrongPassword("That is not your current password.")
        set_password(self._state, account, new)
        return self._open_session(account, client, "a new password")

    def check_setup(self, secret: str) -> Account:
        return self._credentials.holder(CredentialKind.SETUP, secret) or _refuse_setup_link()

    def finish_setup(self, secret: str, password: str, client: Client) -> str:
        checked_password(password)
        account = self._credentials.spend(CredentialKind.SETUP, secret) or _refuse_setup_link()
        set_password(self._state, account, password)
        return self._open_session(account, client, "a one-time link")

    def with_password(self, name: str, password: str, client: Client) -> str:
        """Sign in by password. The owner needs no name, and answers to `owner` whatever they are called."""
        asks_name = self.asks_name
        is_owner = not asks_name or name.strip().casefold() in ("", OWNER.name)
        account = self._accounts.with_id(OWNER.id) if is_owner else self._accounts.named(name)
        if not self._password_is_right(account, password, client) or not account:
            raise SignInNeeded(
                "The name or the password is wrong." if asks_name else "That is not the password."
            )
        return self._open_session(account, client, "a password")

    def known_as(self, name: str) -> Account | None:
        """Return the account that a proxy or a provider means. A stranger there called `owner` has none."""
        account = self._accounts.named(name)
        return account if account and account.name != OWNER.name else None

    def provider(self, redirect_uri: str) -> "Provider":
        if not self._settings.oidc_issuer:
            raise NotFound("OpenID Connect is not set up here.")
        from pocketleaf.library.household.openid import Provider

        return Provider(self._settings, redirect_uri)

    def with_provider(self, redirect_uri: str, seed: str, answer: Mapping[str, str], client: Client) -> str:
        """Sign in with the provider's answer. The name counts only the first time, as it can be changed."""
        provider = self.provider(redirect_uri)
        identity = provider.identity(seed, answer)
        account = self._accounts.linked_to(identity.subject)
        if not account:
            name = provider.name_of(identity)
            account = self.known_as(name)
            if not account:
                raise Refused(f"{name} has no account here. Ask the owner to add one with this name.")
            if not self._accounts.link(account, identity.subject):
                raise Refused(
                    f"The account {account.name} belongs to someone else at your provider. If the provider "
                    "was set up anew, ask the owner to sign this account out everywhere."
                )
        return self._open_session(account, client, "OpenID Connect")

    def check_pairing(self, secret: str) -> Account:
        return self._credentials.holder(CredentialKind.PAIRING, secret) or _refuse_pairing_code()

    def finish_pairing(self, secret: str, client: Client) -> str:
        account = self._credentials.spend(CredentialKind.PAIRING, secret) or _refuse_pairing_code()
        return self._open_session(account, client, "a QR code")

    def sign_out(self, session: str) -> None:
        self._credentials.spend(CredentialKind.SESSION, session)

    def session_holder(self, session: str) -> Account | None:
        return self._credentials.holder(CredentialKind.SESSION, session)

    def _password_is_right(self, account: Account | None, password: str, client: Client) -> bool:
        self._attempts.begin(client.address, account)
        if not self._accounts.password_matches(account, password):
            # Not the name that was typed, which may be a password in the wrong field.
            log.warning("Wrong password from %s", client.address)
            return False
        self._attempts.forgive(client.address, account)
        return True

    def _open_session(self, account: Account, client: Client, means: str) -> str:
        log.info("%s signed in with %s from %s", account.name, means, client.address)
        return self._credentials.issue(CredentialKind.SESSION, account, client.user_agent[:MAX_LABEL_LENGTH])


def set_password(state: State, account: Account, password: str) -> None:
    """Set the password, and sign all of the account's devices out."""
    state.accounts.set_password(account, checked_password(password))
    state.credentials.revoke_all(account)


def sign_out_everywhere(state: State, account: Account, *, tokens_too: bool) -> None:
    state.credentials.revoke_all(account)
    if tokens_too:
        revoke_tokens(state.database, account)
    log.info("%s was signed out everywhere%s", account.name, ", with their tokens" if tokens_too else "")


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


def _refuse_pairing_code() -> NoReturn:
    raise NotFound("This code was used already or has run out. Show a new one on the other device.")


class OwnAccount:
    """This is what a signed-in person may do to their own account."""

    def __init__(self, state: State, sign_in: SignIn, account: Account) -> None:
        self._state = state
        self._sign_in = sign_in
        self._account = account
        self.password_is_a_setting = account.is_owner and sign_in.password_is_a_setting

    def has_password(self) -> bool:
        return self._state.accounts.has_password(self._account)

    def change_password(self, current: str, new: str, client: Client) -> str:
        if self.password_is_a_setting:
            raise Refused("Your password comes from the server's settings. Change it there.")
        return self._sign_in.change_password(self._account, current, new, client)

    def devices(self) -> list[Session]:
        """Return where the person is signed in, with the device that was used last first."""
        return self._state.credentials.sessions(self._account)

    def sign_out_device(self, session_id: str) -> None:
        if not self._state.credentials.end_session(self._account, session_id):
            raise NotFound("That device is signed out already.")

    def sign_out_everywhere(self, *, tokens_too: bool) -> None:
        sign_out_everywhere(self._state, self._account, tokens_too=tokens_too)

    def start_pairing(self) -> str:
        return self._state.credentials.reissue(CredentialKind.PAIRING, self._account)
