"""The owner decides who has an account, and what each may do."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass

from pocketleaf.errors import BadInput, NotFound, Refused
from pocketleaf.library.core import Library
from pocketleaf.library.household.sign_in import set_password, sign_out_everywhere
from pocketleaf.model import SourceName, Subfolder
from pocketleaf.state.accounts import OWNER, Account
from pocketleaf.state.credentials import CredentialKind
from pocketleaf.state.rights import Right
from pocketleaf.state.shares import end_shares
from pocketleaf.state.tokens import count_tokens

log = logging.getLogger(__name__)

MAX_NAME_LENGTH = 80


@dataclass(frozen=True)
class Person:
    account: Account
    # On every source that is served, and on any other that was decided on.
    rights: dict[SourceName, Right]
    has_password: bool
    devices: int
    tokens: int


class People:
    """Changes the household. `Access.people` hands it to the owner alone."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._state = library.state

    def everyone(self) -> list[Person]:
        return [self.describe(account) for account in self._state.accounts.all()]

    def describe(self, account: Account) -> Person:
        state = self._state
        rights = state.rights.on(account, self._library.sources) | state.rights.given(account)
        devices, tokens = len(state.credentials.sessions(account)), count_tokens(state.database, account)
        return Person(account, rights, state.accounts.has_password(account), devices, tokens)

    def find(self, name_or_id: str | int) -> Account:
        accounts = self._state.accounts
        wanted = OWNER.id if name_or_id == OWNER.name else name_or_id
        if account := accounts.with_id(wanted) if isinstance(wanted, int) else accounts.named(wanted):
            return account
        names = ", ".join(account.name for account in accounts.all())
        raise NotFound(f"There is no account {name_or_id}. The accounts are: {names}.")

    def add(self, name: str) -> Account:
        """Add an account, which can see nothing yet."""
        account = self._state.accounts.add(_checked(name))
        log.info("The account %s was added", account.name)
        return account

    def rename(self, account: Account, name: str) -> None:
        if name.strip() != account.name:
            name = (
                OWNER.name if account.is_owner and name.strip().casefold() == OWNER.name else _checked(name)
            )
            self._state.accounts.rename(account, name)
            log.info("The account %s is now called %s", account.name, name)

    def give(self, account: Account, rights: Mapping[SourceName, Right]) -> None:
        before = self.describe(account).rights
        changed = {source: right for source, right in rights.items() if before.get(source) is not right}
        self._state.rights.give(account, changed)
        # Their links there would otherwise work again as soon as the right is given back.
        for source in (source for source, right in changed.items() if right is Right.NONE):
            around = (each.folder for each in self._library.nesting.all() if each.name == source)
            for folder in (Subfolder(source, ""), *around):
                end_shares(self._state.database, account, folder)
        for source, right in changed.items():
            log.info("The right of %s on %s is now: %s", account.name, source, right)

    def invite(self, account: Account) -> str:
        """Return the secret of a one-time link to choose a password. The old one works until it is used."""
        log.info("A password link was made for %s", account.name)
        return self._state.credentials.reissue(CredentialKind.SETUP, account)

    def sign_out(self, account: Account, *, tokens_too: bool = False) -> None:
        """Sign every device out. An OpenID provider's next sign-in is matched by name again."""
        sign_out_everywhere(self._state, account, tokens_too=tokens_too)
        self._state.accounts.unlink(account)

    def remove(self, account: Account) -> None:
        """Remove an account with its devices, tokens and share links. No file is touched."""
        if account.is_owner:
            raise Refused("The owner's account can't be removed.")
        self._state.accounts.remove(account)
        log.info("The account %s was removed", account.name)

    def set_password(self, account: Account, password: str) -> None:
        set_password(self._state, account, password)

    def sources(self) -> list[tuple[SourceName, bool]]:
        """Return the name of every source that is served, and whether it is writable."""
        return [(name, source.settings.writable) for name, source in self._library.sources.items()]


def _checked(name: str) -> str:
    name = name.strip()
    if not 0 < len(name) <= MAX_NAME_LENGTH or not name.isprintable():
        raise BadInput(f"A name needs 1 to {MAX_NAME_LENGTH} printable characters.")
    if name.casefold() == OWNER.name:
        raise BadInput(f"The name {OWNER.name} is kept for the owner.")
    return name
