"""`pocketleaf token create`, `list` and `revoke`."""

from argparse import Namespace
from contextlib import closing
from dataclasses import replace
from datetime import datetime

from pocketleaf.cli.arguments import settings_of
from pocketleaf.library.access import Access
from pocketleaf.library.core import Library
from pocketleaf.library.household import tokens
from pocketleaf.state.tokens import Limits
from pocketleaf.web.display.rights import rights


def run(given: Namespace) -> None:
    with closing(Library(replace(settings_of(given), sources=()))) as library:
        access = Access.of(library)
        if given.action == "create":
            print(tokens.create(access, given.name, _limits(given)))
        elif given.action == "revoke":
            for token in tokens.revoke(access, given.name):
                print(f"Revoked {token.name}.")
        else:
            for token in tokens.held(access):
                used = f"used {datetime.fromtimestamp(token.used):%Y-%m-%d %H:%M}" if token.used else "unused"
                print(token.name, rights(token.limits), used, sep="\t")


def _limits(given: Namespace) -> Limits:
    return Limits(
        tuple(given.source) if given.source else None,
        write=not given.read_only,
        review=not (given.read_only or given.no_review),
    )
