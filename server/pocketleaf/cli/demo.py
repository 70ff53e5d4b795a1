"""`pocketleaf demo`."""

from argparse import Namespace
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from pocketleaf import demo
from pocketleaf.bootstrap import open_library
from pocketleaf.cli.arguments import settings_of
from pocketleaf.cli.serve import serve
from pocketleaf.library import data_dir
from pocketleaf.library.access import Access
from pocketleaf.settings import SourceSettings


def run(given: Namespace) -> None:
    """Nothing outlasts it, and a real library's data directory is used only if the flag names it."""
    settings = settings_of(given)
    with TemporaryDirectory(prefix="pocketleaf-demo-") as temporary:
        folders = demo.write_library(Path(temporary, "library"))
        sources = tuple(SourceSettings(folder.name, str(folder), writable=True) for folder in folders)
        home = settings.data_dir if given.data_dir else Path(temporary, "data")
        settings = replace(settings, sources=sources, data_dir=home, demo=True)
        with data_dir.exclusive(settings.data_dir), closing(open_library(settings)) as library:
            demo.write_history(Access.unrestricted(library))
        serve(settings)
