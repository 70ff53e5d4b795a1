"""This module runs `pocketleaf reflect`. If a server holds the data directory, that does the work."""

import sys
import time
from argparse import Namespace
from collections.abc import Callable
from contextlib import closing

from pocketleaf import logs
from pocketleaf.bootstrap import hold_library, open_library
from pocketleaf.cli.arguments import settings_of
from pocketleaf.cli.index import show_progress
from pocketleaf.cli.search import printable
from pocketleaf.errors import BadInput, Refused
from pocketleaf.library import data_dir
from pocketleaf.library.access import Access
from pocketleaf.library.language_model import ModelFailed
from pocketleaf.memory.learning import proposals
from pocketleaf.memory.learning.model import overview, reflector
from pocketleaf.memory.learning.model.tables import ProgressTable
from pocketleaf.settings import Settings
from pocketleaf.web.display.text import counted

POLL_SECONDS = 0.2
# More calls than a model answers between two polls.
_LOOKED_AT = 50


def run_reflect(given: Namespace) -> None:
    settings = settings_of(given)
    settings.check_model()
    logs.to_stderr()
    if data_dir.is_held(settings.data_dir):
        _through_server(settings)
        return
    if not settings.model:
        raise BadInput(
            "No language model is named. Give --model-url and --model, or set them in the config file."
        )
    with hold_library(settings) as library:
        if not library.sources:
            raise BadInput(
                "There is nothing to reflect on. Name a folder, or give --agents or a --config file."
            )
        data_dir.use_for_temp_files(settings.data_dir)
        with library.syncing():
            show_progress(library)
            with reflector.reflecting(library):
                _follow(Access.unrestricted(library), lambda: True)


def _through_server(settings: Settings) -> None:
    with closing(open_library(settings)) as library:
        access = Access.unrestricted(library, library.catalog.sources.names())
        model = ProgressTable(access.grant).get().model
        if not model or settings.model not in ("", model):
            raise Refused(
                f"The Pocketleaf that is running on {settings.data_dir} uses {model or 'no language model'}. "
                "Start it with model_url and model, or stop it first."
            )
        _follow(access, lambda: data_dir.is_held(settings.data_dir))


def _follow(access: Access, is_running: Callable[[], bool]) -> None:
    """Ask for a run, and print each call's outcome until the run is over."""
    table = ProgressTable(access.grant)
    seen = {each.call.id for each in overview.latest_calls(access, _LOOKED_AT) if each.call.outcome}
    asked, before = reflector.ask_for_run(access), len(seen)
    while True:
        progress = table.get()
        for each in reversed(overview.latest_calls(access, _LOOKED_AT)):
            if each.call.outcome and each.call.id not in seen:
                seen.add(each.call.id)
                title = f" “{each.entry.title}”" if each.entry else ""
                print(printable(f"{each.job}{title}: {each.call.outcome}"), flush=True)
        if progress.served >= asked:
            break
        if not is_running():
            raise Refused("The server was stopped. It goes on with this at its next start.")
        time.sleep(POLL_SECONDS)
    if progress.problem:
        raise ModelFailed(printable(progress.problem))
    if len(seen) == before:
        print("There is nothing new to reflect on.", file=sys.stderr)
    if waiting := len(proposals.waiting(access)):
        print(f"Review has {counted(waiting, 'proposal')}.")
