"""The household: who has an account, and what each may do. All of it is the owner's to change."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass

from pocketleaf.errors import BadInput, NotFound, Refused
from pocketleaf.library.access import Access
from pocketleaf.state.accounts import OWNER, Account
from pocketleaf.state.rights import Right

log = logging.getLogger(__name__)

MAX_NAME_LENGTH = 80


@dataclass(frozen=True)
class Person:
    account: Account
    # On every source that is served, and on any other that was decided on.
    rights: dict[str, Right]
    has_password: bool
    devices: int


def everyone(access: Access) -> list[Person]:
    access.require_owner()
    return [describe(access, account) for account in access.library.state.accounts.all()]


def describe(access: Access, account: Account) -> Person:
    access.require_owner()
    state = access.library.state
    rights = state.rights.on(account, access.library.sources) | state.rights.given(account)
    return Person(
        account, rights, state.accounts.has_password(account), len(state.credentials.sessions(account))
    )


def find(access: Access, name_or_id: str | int) -> Account:
    access.require_owner()
    accounts = access.library.state.accounts
    wanted = OWNER.id if name_or_id == OWNER.name else name_or_id
    if account := accounts.with_id(wanted) if isinstance(wanted, int) else accounts.named(wanted):
        return account
    names = ", ".join(account.name for account in accounts.all())
    raise NotFound(f"There is no account {name_or_id}. The accounts are: {names}.")


def add(access: Access, name: str) -> Account:
    """They can see nothing yet."""
    access.require_owner()
    account = access.library.state.accounts.add(_checked(name))
    log.info("The account %s was added", account.name)
    return account


def rename(access: Access, account: Account, name: str) -> None:
    access.require_owner()
    if name.strip() != account.name:
        name = OWNER.name if account.is_owner and name.strip().casefold() == OWNER.name else _checked(name)
        access.library.state.accounts.rename(account, name)
        log.info("The account %s is now called %s", account.name, name)


def give(access: Access, account: Account, rights: Mapping[str, Right]) -> None:
    before = describe(access, account).rights
    changed = {source: right for source, right in rights.items() if before.get(source) is not right}
    access.library.state.rights.give(account, changed)
    for source, right in changed.items():
        log.info("The right of %s on %s is now: %s", account.name, source, right)


def invite(access: Access, account: Account) -> str:
    """The secret of a one-time link to choose a password. The old password works until it is used."""
    access.require_owner()
    log.info("A password link was made for %s", account.name)
    return access.library.sign_in.start_setup(account)


def sign_out(access: Access, account: Account) -> None:
    """An OpenID provider's next sign-in is matched by name again."""
    access.require_owner()
    access.library.sign_in.sign_out_everywhere(account)
    access.library.state.accounts.unlink(account)
    log.info("%s was signed out everywhere", account.name)


def remove(access: Access, account: Account) -> None:
    """With their devices, tokens and share links. No file is touched."""
    access.require_owner()
    if account.is_owner:
        raise Refused("The owner's account can't be removed.")
    access.library.state.accounts.remove(account)
    log.info("The account %s was removed", account.name)


def _checked(name: str) -> str:
    name = name.strip()
    if not 0 < len(name) <= MAX_NAME_LENGTH or not name.isprintable():
        raise BadInput(f"A name needs 1 to {MAX_NAME_LENGTH} printable characters.")
    if name.casefold() == OWNER.name:
        raise BadInput(f"The name {OWNER.name} is kept for the owner.")
    return name
