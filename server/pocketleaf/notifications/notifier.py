"""Looks at intervals for what there is to tell, and sends each target at most one message."""

import logging
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import replace
from functools import partial

from pocketleaf.library.access import Access
from pocketleaf.library.core import Library
from pocketleaf.notifications import targets, wording
from pocketleaf.notifications.delivery import Status
from pocketleaf.notifications.events import NEWS_SECONDS, Situation, situation_of
from pocketleaf.notifications.schedule import Schedule, schedule_of
from pocketleaf.notifications.tables import Progress, Target, Targets, accounts_with_targets
from pocketleaf.notifications.wording import Wording
from pocketleaf.state.accounts import Account
from pocketleaf.storage.concurrency import run_in_background

log = logging.getLogger(__name__)

INTERVAL_SECONDS = 10
# A digest that could not be sent by then is no longer the morning's.
MORNING_SECONDS = 6 * 3600
# The pause after a failure doubles from the first to the last.
RETRY_SECONDS = (60, 3600)


@contextmanager
def notifying(library: Library) -> Iterator[None]:
    stopped = threading.Event()

    def run() -> None:
        # Each account has a thread, so a service that stalls holds up no one else's messages.
        running: dict[Account, Future[None]] = {}
        while not stopped.wait(INTERVAL_SECONDS):
            running = {account: future for account, future in running.items() if not future.done()}
            with _logging_failures():
                for account in set(accounts_with_targets(library.state.database)) - running.keys():
                    running[account] = run_in_background(partial(notify_now, account))

    def notify_now(account: Account) -> None:
        with _logging_failures():
            notify(Access.of(library, account), time.time())

    run_in_background(run)
    try:
        yield
    finally:
        stopped.set()


@contextmanager
def _logging_failures() -> Iterator[None]:
    try:
        yield
    except Exception as error:  # noqa: BLE001
        log.warning("Notifications could not be sent: %s", type(error).__name__)


def notify(access: Access, now: float) -> None:
    """Send each of an account's targets the message that is due, if there is one."""
    schedule, situation = schedule_of(access), situation_of(access, now)
    for target in targets.all_of(access):
        with access.locks.hold(f"notification target {target.id}"):
            _notify_target(access, target, schedule, situation)


def _notify_target(access: Access, target: Target, schedule: Schedule, situation: Situation) -> None:
    table, now = Targets(access.grant), situation.now
    before, message, after = _plan(target, schedule, situation)
    if message:
        # Its words also count the subagents' commits and test runs.
        before, message, after = _plan(target, schedule, situation_of(access, now, with_subagents=True))
    # Stored first: if the server stops while sending, a message is lost rather than sent twice.
    if after != target.progress:
        table.record(target, after)
    if not message:
        return
    result = targets.send(access, target, message)
    if result.status is Status.GONE:
        table.remove(target)
    elif result.status is Status.FAILED:
        table.record(
            target, replace(before, failures=before.failures + 1, last_failed=now, problem=result.problem)
        )
    else:
        table.record(target, replace(after, failures=0, problem=result.problem))


def _plan(
    target: Target, schedule: Schedule, situation: Situation
) -> tuple[Progress, Wording | None, Progress]:
    """Return the target's progress without a message, the message that is due, and its progress with that."""
    progress, now = target.progress, situation.now
    offline_since = situation.offline_since(progress.offline_since)
    events = list(situation.events(target.added, offline_since))
    # While the catalog is made again, conversations are missing for a time. They must not be news afterwards.
    kept = {key: until for key, until in progress.told.items() if until > now}
    until = {event.key: now + NEWS_SECONDS if event.conversation else 0 for event in events}
    # What nobody asked to hear counts as told, so that turning a topic on brings no old news.
    known = {
        event.key for event in events if event.key in progress.told or event.topic not in schedule.topics
    }
    before = replace(progress, told={key: until[key] for key in known} | kept, offline_since=offline_since)
    after = replace(before, told=until | kept, last_sent=now)

    first, last = RETRY_SECONDS
    if progress.failures and now < progress.last_failed + min(
        first * 2 ** min(progress.failures - 1, 10), last
    ):
        return before, None, before
    due = schedule.last_morning(now)
    if due > progress.last_morning:
        is_wanted = schedule.morning and now - due < MORNING_SECONDS
        standing = list(situation.events(0, offline_since))
        if is_wanted and (digest := wording.morning(standing, situation, details=schedule.details)):
            return before, digest, replace(after, last_morning=due)
        before, after = (replace(each, last_morning=due) for each in (before, after))
    fresh = [event for event in events if event.key not in known]
    if not fresh or schedule.is_quiet(now) or 0 <= now - progress.last_sent < schedule.gap_minutes * 60:
        return before, None, before
    return before, wording.news(fresh, situation, details=schedule.details), after
