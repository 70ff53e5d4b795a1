"""A `Backoff` holds back the changes of files that keep changing, as each costs a reading."""

from collections.abc import Iterable
from dataclasses import dataclass

# A file that has not changed for so long is reported, and starts afresh.
QUIET_SECONDS = 3.0
# Programs save in several steps, none of which is to wait.
GRACE_SECONDS = 2.0
LONGEST_PAUSE = 30.0


@dataclass
class _Run:
    began: float
    changed: float
    due: float
    is_held: bool = False


class Backoff:
    """The pause between a file's reports is about as long as it has been changing. Times are in seconds."""

    def __init__(self) -> None:
        self._runs: dict[str, _Run] = {}

    def due(self, changed: Iterable[str], now: float) -> set[str]:
        """Take the paths that have just changed, if any, and return those to report now."""
        for path in changed:
            run = self._runs.setdefault(path, _Run(now, now, now))
            run.changed, run.is_held = now, True
        found = set()
        for path, run in list(self._runs.items()):
            is_quiet = now - run.changed >= QUIET_SECONDS
            if run.is_held and (is_quiet or now >= run.due):
                found.add(path)
                run.is_held, run.due = False, now + min(now - run.began - GRACE_SECONDS, LONGEST_PAUSE)
            if is_quiet:
                del self._runs[path]
        return found

    def held(self) -> set[str]:
        return {path for path, run in self._runs.items() if run.is_held}
