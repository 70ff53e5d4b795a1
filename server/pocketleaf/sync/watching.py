"""A `Watcher` tells the scanner at once which local folders changed. Polling catches what it misses."""

import logging
import os
import sys
import threading
import time
from collections.abc import Callable, Iterable
from pathlib import Path

import watchfiles

from pocketleaf.storage import names
from pocketleaf.sync.backoff import Backoff

log = logging.getLogger(__name__)
logging.getLogger("watchfiles").setLevel(logging.WARNING)

# Linux needs a watch for each folder anyway. Naming them keeps the limited watches off `.git` and
# `node_modules`, and off links that lead out of the source.
_FOLDER_BY_FOLDER = sys.platform == "linux"
_SETTLE_MS = 50
_LONGEST_WAIT_MS = 300
_HANDOVER_SECONDS = 5


class _Watch:
    def __init__(self) -> None:
        self.stop = threading.Event()
        self.ended = threading.Event()


class Watcher:
    """`touch` gets the folders that have changed, and `check` those whose watch has just begun."""

    def __init__(
        self,
        name: str,
        root: Path,
        touch: Callable[[Iterable[str]], None],
        check: Callable[[Iterable[str]], None],
        failed: Callable[[], None],
    ) -> None:
        self.working = True
        self._name = name
        self._root = root
        self._touch = touch
        self._check = check
        self._failed = failed
        self._folders: set[str] = set()
        self._identity = ""
        self._watch: _Watch | None = None

    def follow(self, folders: set[str], identity: str) -> None:
        """Watch these folders from now on. This is called after every scan."""
        if not _FOLDER_BY_FOLDER:
            folders = {""}
        unwatched = folders if identity != self._identity else folders - self._folders
        if self.working and unwatched:
            earlier, self._watch = self._watch, _Watch()
            self._folders, self._identity = set(folders), identity
            threading.Thread(
                target=self._run, args=(folders, unwatched, earlier, self._watch), daemon=True
            ).start()

    def _run(self, folders: set[str], unwatched: set[str], earlier: _Watch | None, watch: _Watch) -> None:
        """Watch until the next watch has begun, so that no change falls between the two."""
        try:
            limit = self._report_changes(folders, unwatched, earlier, watch)
            if earlier:
                earlier.stop.set()
            # The system's limits may leave room for only one of the two.
            if limit and earlier and earlier.ended.wait(_HANDOVER_SECONDS):
                limit = self._report_changes(folders, folders, None, watch)
            if limit and self.working:
                self.working = False
                log.warning("%s can't be watched for changes, so it is polled instead. %s", self._name, limit)
                self._failed()
        finally:
            watch.ended.set()

    def _report_changes(
        self, folders: set[str], unwatched: set[str], earlier: _Watch | None, watch: _Watch
    ) -> str | None:
        """Report changes until the watch is stopped. Return the reason if the system refuses it."""
        root = os.path.realpath(self._root)
        backoff = Backoff()
        paths = [os.path.join(root, names.to_disk(folder)) for folder in folders]
        try:
            for changes in watchfiles.watch(
                *(path for path in paths if _can_watch(path)),
                watch_filter=None,
                debounce=_LONGEST_WAIT_MS,
                step=_SETTLE_MS,
                rust_timeout=_LONGEST_WAIT_MS,
                yield_on_timeout=True,
                recursive=not _FOLDER_BY_FOLDER,
                # It would also swallow the error of the limit on watches.
                ignore_permission_denied=False,
            ):
                if earlier:
                    earlier.stop.set()
                changed = {names.from_disk(path.removeprefix(root).strip("/")) for _, path in changes}
                # A watch belongs to the folder, not to its name, so one that moved has to be watched anew.
                moved = {path for change, path in changes if change is not watchfiles.Change.modified}
                self._folders -= {names.from_disk(path.removeprefix(root).strip("/")) for path in moved}
                is_last = watch.stop.is_set()
                due = backoff.due(changed, time.monotonic()) | (backoff.held() if is_last else set())
                if due:
                    self._touch({path.rpartition("/")[0] for path in due})
                if unwatched:
                    self._check(unwatched)
                    unwatched = set()
                if is_last:
                    break
        except (OSError, watchfiles._rust_notify.WatchfilesRustInternalError) as error:  # noqa: SLF001
            if reason := _refusal(error):
                return reason
            self._folders = set()
            self._touch(folders)
        return None


def _refusal(error: Exception) -> str | None:
    """Say why no watch can be had. Return None if a folder just went, or an event's name is not UTF-8."""
    if str(error).startswith("Error creating"):
        return "Raise fs.inotify.max_user_instances with sysctl, and restart."
    if "watch limit" in str(error):
        return "Raise fs.inotify.max_user_watches with sysctl, and restart."
    return str(error) if isinstance(error, OSError) and not isinstance(error, FileNotFoundError) else None


def _can_watch(path: str) -> bool:
    return os.path.isdir(path) and os.access(path, os.R_OK) and names.from_disk(path) == path
