"""This module joins the library to the two parts above it that it calls back: the worker and review."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from multiprocessing.connection import Connection

from pocketleaf.library import data_dir
from pocketleaf.library.core import Library
from pocketleaf.library.erasing.eraser import Eraser
from pocketleaf.memory.review import observe
from pocketleaf.model import SourceName, SourceSet
from pocketleaf.settings.server import Settings
from pocketleaf.state.accounts import OWNER
from pocketleaf.state.erasures import Erasures
from pocketleaf.state.grant import Grant


def open_library(settings: Settings) -> Library:
    """Open the data directory without any source, which is safe beside a running server."""
    library = Library(settings, _run_worker, observe.observe_write)
    Erasures(settings.data_dir).enforce()
    names = SourceSet(map(SourceName, library.state.sources.all()))
    observe.finish_migration(Grant(OWNER, names, names, library.state.database))
    return library


@contextmanager
def hold_library(settings: Settings) -> Iterator[Library]:
    """Open the data directory for this process alone, with its sources."""
    with closing(open_library(settings)) as library, data_dir.exclusive(settings.data_dir):
        library.open_sources(settings)
        Eraser(library).finish()
        yield library


def _run_worker(settings: Settings, tickets: dict[str, str], channel: Connection) -> None:
    from pocketleaf.sync import worker  # The server has no need of what the worker imports.

    worker.main(settings, tickets, channel)
