"""`pocketleaf user`. It works beside a running server, which heeds each change at once."""

import sys
from argparse import Namespace
from contextlib import closing
from getpass import getpass

from pocketleaf.bootstrap import open_library
from pocketleaf.cli.arguments import settings_of
from pocketleaf.cli.welcome import addresses_of
from pocketleaf.errors import BadInput
from pocketleaf.library.core import Library
from pocketleaf.library.household.people import People, Person
from pocketleaf.state.accounts import Account
from pocketleaf.state.rights import Right


def run(given: Namespace) -> None:
    with closing(open_library(settings_of(given), serves=False)) as library:
        if given.action == "list":
            for person in People(library).everyone():
                print(_summary(person))
        elif given.action == "add":
            _add(library, given)
        else:
            _change(library, People(library).find(given.name), given)


def _add(library: Library, given: Namespace) -> None:
    account = People(library).add(given.name)
    _give(library, account, given)
    _print_link(library, account)


def _change(library: Library, account: Account, given: Namespace) -> None:
    match given.action:
        case "grant":
            _give(library, account, given)
        case "password":
            People(library).set_password(account, _ask_password())
            print(f"{account.name} has a new password, and is signed out everywhere.")
            if account.is_owner and library.settings.password:
                print("The setting `password` replaces it at the next start.", file=sys.stderr)
        case "link":
            _print_link(library, account)
        case "rename":
            People(library).rename(account, given.new_name)
            print(f"{account.name} is now called {given.new_name.strip()}.")
        case "sign-out":
            People(library).sign_out(account)
            print(f"{account.name} is signed out everywhere.")
        case "remove":
            People(library).remove(account)
            print(f"{account.name} is removed, with their devices, tokens and share links.")


def _give(library: Library, account: Account, given: Namespace) -> None:
    # From most to least, so that a source which is named twice gets the lesser right.
    rights = {source: right for right in reversed(Right) for source in getattr(given, right) or ()}
    records = library.state.sources
    served = {each.name for each in records.all().values() if each.address and not each.retired}
    for source in sorted(rights.keys() - served):
        print(f"No source is called {source} so far. The right counts once there is one.", file=sys.stderr)
    People(library).give(account, {records.reserve(source): right for source, right in rights.items()})
    print(_summary(People(library).describe(account)))


def _summary(person: Person) -> str:
    usual = Right.WRITE if person.account.is_owner else Right.NONE
    rights = [f"{source}: {right}" for source, right in person.rights.items() if right is not usual]
    if person.account.is_owner:
        rights.append("owner of the rest" if rights else "owner of everything")
    return f"{person.account.name}\t{', '.join(rights) or 'no sources'}"


def _print_link(library: Library, account: Account) -> None:
    settings = library.settings
    link = f"{addresses_of(settings, settings.port)[0]}/setup/{People(library).invite(account)}"
    print(f"{account.name} chooses a password at this link. It works once, for a day.\n  {link}")


def _ask_password() -> str:
    if not sys.stdin.isatty():
        return sys.stdin.readline().rstrip("\r\n")
    password = getpass("New password: ")
    if getpass("Once more: ") != password:
        raise BadInput("The two differ, so nothing was changed.")
    return password
