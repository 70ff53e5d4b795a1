"""A `Watcher` tells the scanner at once which local folders changed. Polling catches what it misses."""

import logging
import os
import sys
import threading
from collections.abc import Callable, Iterable
from pathlib import Path

import watchfiles

from pocketleaf.storage import names

log = logging.getLogger(__name__)
logging.getLogger("watchfiles").setLevel(logging.WARNING)

# Linux needs a watch for each folder anyway. Naming them keeps the limited watches off `.git` and
# `node_modules`, and off links that lead out of the source.
_FOLDER_BY_FOLDER = sys.platform == "linux"
_SETTLE_MS = 50
_LONGEST_WAIT_MS = 300


class Watcher:
    def __init__(
        self, name: str, root: Path, touch: Callable[[Iterable[str]], None], failed: Callable[[], None]
    ) -> None:
        self.working = True
        self._name = name
        self._root = root
        self._touch = touch
        self._failed = failed
        self._folders: set[str] = set()
        self._identity = ""
        self._stop = threading.Event()

    def follow(self, folders: set[str], identity: str) -> None:
        """Watch these folders from now on. This is called after every scan."""
        if not _FOLDER_BY_FOLDER:
            folders = {""}
        # Folders that were just listed may have changed before their watch began.
        unwatched = folders if identity != self._identity else folders - self._folders
        if self.working and unwatched:
            earlier, self._stop = self._stop, threading.Event()
            self._folders, self._identity = set(folders), identity
            threading.Thread(
                target=self._watch, args=(folders, unwatched, earlier, self._stop), daemon=True
            ).start()

    def _watch(
        self, folders: set[str], unwatched: set[str], earlier: threading.Event, stop: threading.Event
    ) -> None:
        root = os.path.realpath(self._root)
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
                ignore_permission_denied=True,
            ):
                earlier.set()
                changed = {names.from_disk(path.removeprefix(root).strip("/")) for _, path in changes}
                # A watch belongs to the folder, not to its name, so one that moved has to be watched anew.
                moved = {path for change, path in changes if change is not watchfiles.Change.modified}
                self._folders -= {names.from_disk(path.removeprefix(root).strip("/")) for path in moved}
                if changed or unwatched:
                    self._touch(unwatched | {path.rpartition("/")[0] for path in changed})
                    unwatched = set()
                if stop.is_set():
                    return
        except (FileNotFoundError, watchfiles._rust_notify.WatchfilesRustInternalError):  # noqa: SLF001
            # A folder went away as its watch was set, or an event named a file that isn't valid UTF-8.
            earlier.set()
            self._folders = set()
            self._touch(folders)
        except OSError as error:
            earlier.set()
            if self.working:
                self.working = False
                log.warning(
                    "%s can't be watched for changes (%s), so it is polled instead", self._name, error
                )
                self._failed()


def _can_watch(path: str) -> bool:
    return os.path.isdir(path) and names.from_disk(path) == path
