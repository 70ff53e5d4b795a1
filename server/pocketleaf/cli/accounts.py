"""This module runs `pocketleaf user` and `pocketleaf token`. A running server heeds each change at once."""

import sys
from argparse import Namespace
from contextlib import closing
from datetime import datetime
from getpass import getpass

from pocketleaf.bootstrap import open_library
from pocketleaf.cli.arguments import settings_of
from pocketleaf.cli.welcome import addresses_of
from pocketleaf.errors import BadInput
from pocketleaf.library.access import Access
from pocketleaf.library.core import Library
from pocketleaf.library.household.people import People, Person
from pocketleaf.state.accounts import Account
from pocketleaf.state.grant import Limits
from pocketleaf.state.rights import Right
from pocketleaf.state.sources import SourceRecords
from pocketleaf.web.display.text import describe_token


def run_user(given: Namespace) -> None:
    with closing(open_library(settings_of(given))) as library:
        people = People(library)
        if given.action == "list":
            for person in people.everyone():
                print(_summary(person))
            return
        account = people.add(given.name) if given.action == "add" else people.find(given.name)
        match given.action:
            case "add":
                _grant(library, account, given)
                _print_link(library, account)
            case "grant":
                _grant(library, account, given)
            case "password":
                people.set_password(account, _ask_password())
                print(f"{account.name} has a new password, and is signed out everywhere.")
                if account.is_owner and library.settings.password:
                    print("The setting `password` replaces it at the next start.", file=sys.stderr)
            case "link":
                _print_link(library, account)
            case "rename":
                people.rename(account, given.new_name)
                print(f"{account.name} is now called {given.new_name.strip()}.")
            case "sign-out":
                people.sign_out(account)
                print(f"{account.name} is signed out everywhere.")
            case "remove":
                people.remove(account)
                print(f"{account.name} is removed, with their devices, tokens and share links.")


def run_token(given: Namespace) -> None:
    with closing(open_library(settings_of(given))) as library:
        access = Access.unrestricted(library)
        tokens = access.tokens()
        if given.action == "create":
            limits = _limits(given, library.state.sources)
            link = access.computer_manager().link
            print(link(given.name, limits)[1] if given.link else tokens.issue(given.name, limits))
        elif given.action == "revoke":
            for token in tokens.revoke(given.name):
                print(f"Revoked {token.name}.")
        else:
            for token in tokens.all():
                used = f"used {datetime.fromtimestamp(token.used):%Y-%m-%d %H:%M}" if token.used else "unused"
                print(token.name, describe_token(token), used, sep="\t")


def _grant(library: Library, account: Account, given: Namespace) -> None:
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


def _limits(given: Namespace, sources: SourceRecords) -> Limits:
    return Limits(
        tuple(map(sources.reserve, given.source)) if given.source else None,
        write=not given.read_only,
        review=not (given.read_only or given.no_review),
    )
