"""`pocketleaf token create`, `list` and `revoke`."""

from argparse import Namespace
from contextlib import closing
from datetime import datetime

from pocketleaf.bootstrap import open_library
from pocketleaf.cli.arguments import settings_of
from pocketleaf.library.access import Access
from pocketleaf.state.grant import Limits
from pocketleaf.state.sources import SourceRecords
from pocketleaf.web.display.rights import rights


def run(given: Namespace) -> None:
    with closing(open_library(settings_of(given), serves=False)) as library:
        tokens = Access.unrestricted(library).tokens()
        if given.action == "create":
            print(tokens.issue(given.name, _limits(given, library.state.sources)))
        elif given.action == "revoke":
            for token in tokens.revoke(given.name):
                print(f"Revoked {token.name}.")
        else:
            for token in tokens.all():
                used = f"used {datetime.fromtimestamp(token.used):%Y-%m-%d %H:%M}" if token.used else "unused"
                print(token.name, rights(token.limits), used, sep="\t")


def _limits(given: Namespace, sources: SourceRecords) -> Limits:
    return Limits(
        tuple(map(sources.reserve, given.source)) if given.source else None,
        write=not given.read_only,
        review=not (given.read_only or given.no_review),
    )
