"""`pocketleaf token create`."""

from argparse import Namespace
from contextlib import closing
from dataclasses import replace

from pocketleaf.cli.arguments import settings_of
from pocketleaf.library.core import Library


def run(given: Namespace) -> None:
    with closing(Library(replace(settings_of(given), sources=()))) as library:
        print(library.sign_in.create_token(given.name))
