"""This module joins the library to the two parts above it that it calls back: the worker and review."""

from multiprocessing.connection import Connection

from pocketleaf.library.core import Library
from pocketleaf.memory.review import observe
from pocketleaf.model import SourceName, SourceSet
from pocketleaf.settings.server import Settings
from pocketleaf.state.accounts import OWNER
from pocketleaf.state.grant import Grant


def open_library(settings: Settings, *, serves: bool = True) -> Library:
    library = Library(settings, _run_worker, observe.observe_write, serves=serves)
    names = SourceSet(map(SourceName, library.state.sources.all()))
    observe.finish_migration(Grant(OWNER, names, names, library.state.database))
    return library


def _run_worker(settings: Settings, tickets: dict[str, str], channel: Connection) -> None:
    from pocketleaf.sync import worker  # The server has no need of what the worker imports.

    worker.main(settings, tickets, channel)
