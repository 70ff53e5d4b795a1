"""`pocketleaf user`. It works beside a running server, which heeds each change at once."""

import sys
from argparse import Namespace
from contextlib import closing, suppress
from getpass import getpass

from pocketleaf.cli.arguments import settings_of
from pocketleaf.cli.welcome import addresses_of
from pocketleaf.errors import BadInput, Rebuilding
from pocketleaf.library.access import Access
from pocketleaf.library.core import Library
from pocketleaf.library.household import people
from pocketleaf.state.accounts import Account
from pocketleaf.state.rights import Right


def run(given: Namespace) -> None:
    with closing(Library(settings_of(given))) as library:
        access = Access.of(library)
        if given.action == "list":
            for person in people.everyone(access):
                print(_summary(person))
        elif given.action == "add":
            _add(access, given)
        else:
            _change(access, people.find(access, given.name), given)


def _add(access: Access, given: Namespace) -> None:
    account = people.add(access, given.name)
    _give(access, account, given)
    _print_link(access, account)


def _change(access: Access, account: Account, given: Namespace) -> None:
    match given.action:
        case "grant":
            _give(access, account, given)
        case "password":
            access.library.sign_in.set_password(account, _ask_password())
            print(f"{account.name} has a new password, and is signed out everywhere.")
            if account.is_owner and access.library.settings.password:
                print("The setting `password` replaces it at the next start.", file=sys.stderr)
        case "link":
            _print_link(access, account)
        case "rename":
            people.rename(access, account, given.new_name)
            print(f"{account.name} is now called {given.new_name.strip()}.")
        case "sign-out":
            people.sign_out(access, account)
            print(f"{account.name} is signed out everywhere.")
        case "remove":
            people.remove(access, account)
            print(f"{account.name} is removed, with their devices, tokens and share links.")


def _give(access: Access, account: Account, given: Namespace) -> None:
    # From most to least, so that a source which is named twice gets the lesser right.
    rights = {source: right for right in reversed(Right) for source in getattr(given, right) or ()}
    known = set(access.readable)
    with suppress(Rebuilding):
        known.update(access.catalog.sources.states())
    for source in sorted(rights.keys() - known):
        print(f"No source is called {source} so far. The right counts once there is one.", file=sys.stderr)
    people.give(access, account, rights)
    print(_summary(people.describe(access, account)))


def _summary(person: people.Person) -> str:
    usual = Right.WRITE if person.account.is_owner else Right.NONE
    rights = [f"{source}: {right}" for source, right in person.rights.items() if right is not usual]
    if person.account.is_owner:
        rights.append("owner of the rest" if rights else "owner of everything")
    return f"{person.account.name}\t{', '.join(rights) or 'no sources'}"


def _print_link(access: Access, account: Account) -> None:
    settings = access.library.settings
    link = f"{addresses_of(settings, settings.port)[0]}/setup/{people.invite(access, account)}"
    print(f"{account.name} chooses a password at this link. It works once, for a day.\n  {link}")


def _ask_password() -> str:
    if not sys.stdin.isatty():
        return sys.stdin.readline().rstrip("\r\n")
    password = getpass("New password: ")
    if getpass("Once more: ") != password:
        raise BadInput("The two differ, so nothing was changed.")
    return password
