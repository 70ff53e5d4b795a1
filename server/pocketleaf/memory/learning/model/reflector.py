"""This module starts the model's runs, on a thread that nothing else waits for."""

import logging
import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from pocketleaf.library.access import Access
from pocketleaf.library.core import Library
from pocketleaf.memory.learning.model.tables import Calls, ProgressTable, Tasks
from pocketleaf.state.accounts import OWNER
from pocketleaf.storage.concurrency import run_in_background

log = logging.getLogger(__name__)

POLL_SECONDS = 0.5


def ask_for_run(access: Access) -> float:
    """Have the model work now, also on conversations that are not quiet yet. Return the request's time."""
    access.require_owner()
    table = ProgressTable(access.grant)
    asked = max(time.time(), table.get().served + 0.001)
    table.update(asked=asked)
    return asked


@contextmanager
def reflecting(library: Library) -> Iterator[None]:
    """Work in the background, if a model is named. Only the holder of the data directory may do this."""
    access, stopped = Access.of(library, OWNER), threading.Event()
    table, model = ProgressTable(access.grant), access.language_model
    if table.get().model != (name := model.name if model else ""):
        Tasks(access.grant).reopen()
    # The settings may have been mended since the last failure.
    table.update(model=name, doing="", problem="", failures=0, retry_at=0)
    Calls(access.grant).end_unfinished("Pocketleaf was stopped meanwhile.")

    def keep_working() -> None:
        # A server without a model is spared the memory that pydantic takes.
        from pocketleaf.memory.learning.model.runs import INTERVAL_SECONDS, run

        last_run = -math.inf
        while not stopped.wait(POLL_SECONDS):
            try:
                progress = table.get()
                is_due = time.monotonic() - last_run > INTERVAL_SECONDS and time.time() >= progress.retry_at
                if progress.is_asked_for or is_due:
                    run(library, stopped)
                    last_run = time.monotonic()
            except Exception as error:  # noqa: BLE001
                log.warning("The model's work could not be recorded: %s", type(error).__name__)
                stopped.wait(INTERVAL_SECONDS)

    if model:
        run_in_background(keep_working)
    try:
        yield
    finally:
        stopped.set()
