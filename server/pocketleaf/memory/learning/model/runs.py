"""A run gives the model one task after another, until none is left or something is in the way."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from typing import Any

from pocketleaf.errors import PocketleafError
from pocketleaf.library.access import Access
from pocketleaf.library.core import Library
from pocketleaf.library.language_model import ModelFailed, ModelTooSlow, ModelUnavailable
from pocketleaf.library.status import status
from pocketleaf.memory.learning.model import calls, conversations, cues, diary, pairs, sources
from pocketleaf.memory.learning.model.tables import Calls, ProgressTable, Tasks
from pocketleaf.memory.learning.model.task import Scope, Task
from pocketleaf.state.accounts import OWNER

log = logging.getLogger(__name__)

QUIET_SECONDS = 30 * 60
# How often the jobs look for work.
INTERVAL_SECONDS = 60
# The pause after a failure doubles from the first to the last.
RETRY_SECONDS = (60, 3600)
FAILURES_IN_A_ROW = 3
# A run waits this long for what is being indexed, so that it sees what was just said.
_INDEX_SECONDS = 30
_INDEX_POLL_SECONDS = 0.2
NO_SOURCES = "No source is chosen, so nothing is sent. Choose some under Language model, in the menu."

# The jobs of a group take turns, so that a long backlog of one holds up no other.
# A week comes after its entries, and cues last, as there may be hundreds to write at first.
_JOBS: tuple[tuple[Callable[[Scope], Task[Any] | None], ...], ...] = (
    (conversations.next_task, diary.next_entry),
    (diary.next_week, pairs.next_task, cues.next_task),
)


def run(library: Library, stopped: threading.Event) -> None:
    """Work until nothing is left, or something is in the way, and record which."""
    access = Access.of(library, OWNER)
    deadline = time.monotonic() + _INDEX_SECONDS
    while not status(access).idle and time.monotonic() < deadline and not stopped.wait(_INDEX_POLL_SECONDS):
        pass
    table = ProgressTable(access.grant)
    before = table.get()
    if before.is_asked_for:
        Tasks(access.grant).reopen()

    def is_over() -> bool:
        # A request makes way for a run of its own, which does not wait for quiet.
        return stopped.is_set() or table.get().asked != before.asked

    problem, pause = "", 0.0
    try:
        _work(library, 0 if before.is_asked_for else QUIET_SECONDS, is_over)
    except Exception as error:
        problem, pause = _in_words(error), error.retry_after if isinstance(error, ModelUnavailable) else 0
        if not isinstance(error, PocketleafError):
            log.exception("The model's work failed")
    if stopped.is_set():
        return
    failures, (first, last) = before.failures + 1 if problem else 0, RETRY_SECONDS
    pause = pause if pause > 0 else min(first * 2 ** min(before.failures, 10), last)
    retry_at = time.time() + max(pause, first) if problem else 0
    table.update(served=before.asked, doing="", problem=problem, failures=failures, retry_at=retry_at)


def _work(library: Library, quiet_seconds: float, is_over: Callable[[], bool]) -> None:
    failed: set[str] = set()
    errors: list[Exception] = []
    in_a_row = 0
    for task, scope in _tasks(library, quiet_seconds, failed):
        if is_over():
            return
        try:
            _carry_out(scope.access, task)
            in_a_row = 0
        except ModelUnavailable:
            raise
        except Exception as error:
            # Whatever the cause, one task must not stand in the others' way for ever.
            Tasks(scope.access.grant).fail(task.key)
            failed.add(task.key)
            errors.append(error)
            in_a_row += 1
            if in_a_row == FAILURES_IN_A_ROW or isinstance(error, ModelTooSlow):
                raise
    if errors:
        raise errors[-1]


def _tasks(library: Library, quiet_seconds: float, failed: set[str]) -> Iterator[tuple[Task[Any], Scope]]:
    groups, began = list(map(list, _JOBS)), time.monotonic()
    while jobs := next(filter(None, groups), None):
        job = jobs.pop(0)
        # Made anew, so that a source which the person takes away is not sent once more.
        access = Access.of(library, OWNER)
        scope = Scope(access, sources.readable_by_model(access), quiet_seconds, failed)
        if not scope.sendable.readable:
            raise ModelFailed(NO_SOURCES)
        if task := job(scope):
            jobs.append(job)
            yield task, scope
            if jobs is not groups[0] and time.monotonic() - began > INTERVAL_SECONDS:
                # Hours of cues must not hold up a conversation that ends meanwhile.
                groups[0], began, quiet_seconds = list(_JOBS[0]), time.monotonic(), QUIET_SECONDS


def _carry_out(access: Access, task: Task[Any]) -> None:
    tasks, logged, prompt = Tasks(access.grant), Calls(access.grant), task.prompt
    if stored := tasks.reply(task.key):
        row, reply = logged.start(prompt.job, prompt.entry, 0), task.shape.model_validate_json(stored)
    else:
        ProgressTable(access.grant).update(doing=prompt.job)
        row, reply = calls.call(access, prompt, task.shape)
        # Stored first, so that the model is not asked again if the next step fails.
        tasks.store_reply(task.key, reply.model_dump_json())
    try:
        done = task.apply(reply)
    except Exception as error:
        logged.update(row, outcome=_in_words(error), failed=True)
        raise
    tasks.finish(task.key)
    logged.update(row, outcome=done.outcome, entry=done.entry or prompt.entry)


def _in_words(error: Exception) -> str:
    if isinstance(error, PocketleafError):
        return str(error)
    return f"Pocketleaf itself failed ({type(error).__name__}). Its log has the details."
