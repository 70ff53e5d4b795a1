"""A `Scanner` lists one source and compares it with the catalog."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait

from pocketleaf import formats
from pocketleaf.catalog import Catalog
from pocketleaf.catalog.listings import ListingChanges
from pocketleaf.catalog.sources import SUDDENLY_EMPTY
from pocketleaf.errors import BadInput, NotFound, Offline, PocketleafError, Refused
from pocketleaf.formats.diaries import daily_note
from pocketleaf.memory.review.observe import SourceObserver
from pocketleaf.model import CLOCK_STEP_SECONDS, Location, Node, NodeType, is_within
from pocketleaf.storage.failures import Rejected
from pocketleaf.storage.nesting import Nesting
from pocketleaf.storage.remote import RemoteStore
from pocketleaf.storage.source import Listing
from pocketleaf.storage.visibility import TRASH
from pocketleaf.sync.commits import CommitReader, folder_to_list
from pocketleaf.sync.moves import MoveFollower
from pocketleaf.sync.renames import RenameFinder
from pocketleaf.sync.roots import root_at
from pocketleaf.sync.sampling import Sampler
from pocketleaf.sync.unchanged import FolderFingerprints
from pocketleaf.sync.watching import Watcher

log = logging.getLogger(__name__)

REMOTE_POLL = 300.0
WATCHED_POLL = 60.0
UNWATCHED_POLL = 1.0
# However long a scan takes, scanning of its own accord takes no more than this share of the time.
SHARE_OF_TIME = {True: 0.002, False: 0.05}
RETRY_DELAYS = (1.0, 2.0, 4.0, 8.0, 15.0, 30.0, 60.0)
# Servers ban an address that keeps trying a wrong login.
REJECTED_DELAYS = (15.0, 60.0, 300.0, 900.0)
ROOT_CHECK = 1.0
# A few folders that fail are skipped. More than this is an outage, and the scan gives up.
MAX_FAILED_FOLDERS = 3
# For so long a scan has its server to itself: names show sooner, and reading starts with the newest of all.
HEAD_START = 60.0
# On a disk, the first scan gets time to show whether there is work for reader processes.
LOCAL_HEAD_START = 0.5

# The folders that could not be listed, and why.
Skipped = dict[str, PocketleafError]


class Scanner:
    """`found` is called whenever there may be new work for the readers or the index."""

    def __init__(
        self,
        observer: SourceObserver,
        catalog: Catalog,
        sampler: Sampler,
        nesting: Nesting,
        moves: MoveFollower,
        ticket: str,
        found: Callable[[], None],
    ) -> None:
        self.online = threading.Event()
        self._observer = observer
        self._source = source = observer.source
        self._catalog = catalog
        self._sampler = sampler
        self._nesting = nesting
        self._moves = moves
        self._found = found
        self._ticket = self._begun = ticket
        self._wake = threading.Event()
        self._walked = threading.Event()
        self._head_start_ends = 0.0
        self._scan_asked = True
        # Each with whether it is to be listed whatever its fingerprint.
        self._touched: deque[tuple[str, bool]] = deque()
        # True at first: a catalog that is made anew does not miss what went while nothing was running.
        self._removals = True
        self._failures = 0
        self._partial_scans = 0
        self._failed_halfway = False
        self._identity = ""
        self._absent_at = 0.0
        self._changed_folders: set[str] = set()
        self._commits = CommitReader(source, catalog)
        self._renames = RenameFinder(source, catalog)
        # New folders are listed last, when it is known which folders are gone.
        self._new_folders: list[str] = []
        self._unchanged = FolderFingerprints(source.store)
        self._pool = ThreadPoolExecutor(source.store.concurrency)
        root = source.store.local_root
        self._watcher = Watcher(source.name, root, self.touch, self._check, self.scan_soon) if root else None

    def scan_soon(self, ticket: str | None = None) -> None:
        self._ticket = ticket or self._ticket
        self._scan_asked = True
        self._wake.set()

    def touch(self, folders: Iterable[str]) -> None:
        """Have these folders listed, as they may have changed."""
        self._touched.extend((folder, True) for folder in folders)
        self._wake.set()

    def _check(self, folders: Iterable[str]) -> None:
        """Have those of these folders listed whose fingerprint has changed."""
        # No fingerprint covers what lies in `.git`.
        self._touched.extend((folder, folder_to_list(folder) != folder) for folder in folders)
        self._wake.set()

    def written(self, folders: Iterable[str], ticket: str) -> None:
        """Have these folders listed, as Pocketleaf itself has changed them."""
        self._touched.extend((folder, True) for folder in folders)
        self._scan_asked = self._scan_asked or not self.online.is_set()
        self._ticket = ticket
        self._wake.set()

    def await_turn(self) -> None:
        """Wait until files may be read."""
        self.online.wait()
        self._walked.wait(self._head_start_ends - time.monotonic())
        self.online.wait()

    def run(self) -> None:
        due = 0.0
        while True:
            self._wake.clear()
            full = self._scan_asked or time.monotonic() >= due or self._root_changed()
            if full or ((self._touched or self._ticket != self._begun) and self.online.is_set()):
                started = time.monotonic()
                ticket = self._begin(full)
                try:
                    self._scan(full, ticket)
                except Offline as error:
                    due = time.monotonic() + self._give_up(error, ticket)
                else:
                    if full:
                        due = time.monotonic() + self._pause(time.monotonic() - started)
                self._walked.set()
            self._wake.wait(min(due - time.monotonic(), ROOT_CHECK if self._watcher else REMOTE_POLL))

    def _begin(self, full: bool) -> str:
        if full:
            self._scan_asked = False
            self._touched.clear()
            if not self._watcher:
                self._walked.clear()
            if not self._walked.is_set():
                self._head_start_ends = time.monotonic() + (LOCAL_HEAD_START if self._watcher else HEAD_START)
        self._begun = self._ticket
        return self._begun

    def _scan(self, full: bool, ticket: str) -> None:
        name = self._source.name
        if full:
            self._source.store.refresh()
        self._absent_at = self._last_whole_listing(full)
        self._moves.begin()
        try:
            skipped = self._walk(full)
        finally:
            self._new_folders.clear()
            self._renames.clear()
            self._catalog.listings.drop_gone(name)
        self._commits.refresh(None if full else self._changed_folders)
        self._changed_folders.clear()
        if self._removals:
            self._removals = False
            self._observer.notice_deletions()
        self._moves.finish(full=full)
        # A folder that never answers must not keep everything else from being reviewed.
        if full and (self._partial_scans or not _failed(skipped)):
            self._observer.close_baseline()
        if self._watcher:
            self._watcher.follow(
                self._catalog.listings.folders(name) | self._commits.watched(), self._identity
            )
        self._sampler.refresh()
        if full:
            if self._failures:
                log.info("%s is online again", name)
            self._failures, self._failed_halfway = 0, False
            self._partial_scans = self._partial_scans + 1 if _failed(skipped) else 0
            self._catalog.readings.retry_failed(name)
            self._catalog.sources.scanned(name, ticket, _warning(skipped))
            self._found()
        elif not self._scan_asked:
            self._catalog.sources.caught_up(name, ticket)
            self._found()

    def _last_whole_listing(self, full: bool) -> float:
        """Return a time at which no file was there that the catalog lacks, or 0 if there is none."""
        state = self._catalog.progress.source(self._source.name)
        if not state.scanned or state.warning:
            return 0.0
        # The watcher tells of a change at once.
        return state.scanned if full else time.time() - CLOCK_STEP_SECONDS

    def _give_up(self, error: Offline, ticket: str) -> float:
        """Mark the source as offline, and return the seconds until the next attempt."""
        if not self._failures:
            log.warning("%s is offline and keeps its entries: %s", self._source.name, error)
        self._failures += 1
        self.online.clear()
        self._catalog.sources.failed(self._source.name, ticket, str(error))
        delays = REJECTED_DELAYS if isinstance(error, Rejected) else RETRY_DELAYS
        delay = delays[min(self._failures, len(delays)) - 1]
        return min(delay, self._source.settings.poll or delay)

    def _walk(self, full: bool) -> Skipped:
        """List every folder if `full`, and otherwise only those that were touched or look changed."""
        waiting = deque([""] if full else [])
        listing: dict[Future[Listing], str] = {}
        skipped: Skipped = {}
        certain: set[str] = set()
        while waiting or listing or self._touched or self._new_folders:
            # What a person has just saved goes before the rest of a long walk.
            told = [self._touched.popleft() for _ in range(len(self._touched))]
            touched = {folder_to_list(path) for path, _ in told}
            certain |= {folder_to_list(path) for path, is_certain in told if is_certain and not full}
            self._changed_folders |= touched
            waiting.extendleft(path for path in touched if self._is_scanned(path))
            if not (waiting or listing):
                waiting, self._new_folders = deque(self._new_folders), []
            # Twice the pool's size, so that no thread idles while a listing is being stored.
            while waiting and len(listing) < 2 * self._source.store.concurrency:
                path = waiting.popleft()
                may_pass = path not in certain and (path or self.online.is_set())
                if (subfolders := self._unchanged.subfolders(path) if may_pass else None) is None:
                    listing[self._pool.submit(self._source.list, path)] = path
                elif full:
                    waiting.extend(subfolders)
            for done in wait(listing, return_when=FIRST_COMPLETED).done:
                path = listing.pop(done)
                try:
                    waiting.extend(self._compare(path, done.result(), full))
                except (Offline, NotFound, Refused, BadInput) as error:
                    if not isinstance(error, NotFound):
                        skipped[path] = error
                    if not path or isinstance(error, Rejected) or _failed(skipped) > MAX_FAILED_FOLDERS:
                        self._failed_halfway = bool(path)
                        for queued in listing:
                            queued.cancel()
                        raise error if isinstance(error, Offline) else Offline(str(error)) from None
        if _failed(skipped):
            self._source.store.stat("")  # Raises if they failed because the whole source is gone.
        return skipped

    def _is_scanned(self, path: str) -> bool:
        return self._catalog.tree.size(Location(self._source.name, path)) is not None

    def _compare(self, path: str, nodes: Listing, full: bool) -> list[str]:
        """Store a folder's whole listing, and return the folders to list next."""
        folder = Location(self._source.name, path)
        if not path:
            self._accept_root(nodes)
        elif self._catalog.tree.node(folder) is None:
            return []  # Its parent was listed again meanwhile, without it.
        root = root_at(self._source, folder, nodes)
        files = (
            node
            for node in nodes
            if node.type is NodeType.FILE and not self._ignores(folder.child(node.name).path, node)
        )
        former, unchanged = self._renames.find(folder, files, root) or (None, [])
        if former and unchanged:
            self._observer.move_history(former.location, folder, unchanged)
        differences = self._catalog.listings.compare(folder, nodes, self._ignores, self._absent_at, former)
        self._moves.note(differences)
        self._renames.note(folder, differences.former)
        if self._catalog.roots.set(folder, root):
            self._catalog.readings.read_folder_again(folder)
            self._found()
        if unchanged:
            self._catalog.renames.keep_readings(folder, unchanged)
        if root and root.vault:
            self._unchanged.distrust(path)  # Its settings lie in a folder that no fingerprint covers.
        self._unchanged.compared(path, differences.folders, differences.removed)
        self._read_related_again(folder, differences)
        self._removals = self._removals or bool(differences.removed)
        if differences.changed_files or differences.removed:
            self._found()
        # What a person has just saved does not wait for the end of a long walk.
        later = set() if full and path in self._changed_folders else differences.new_folders
        self._new_folders += later
        return [
            each
            for each in (differences.folders if full else differences.changed_folders)
            if each not in later
        ]

    def _read_related_again(self, folder: Location, differences: ListingChanges) -> None:
        """Queue the files that have not changed, but read differently because others have."""
        related = [
            folder.child(owner)
            for owner in map(formats.file_to_read_with, differences.changed_files)
            if owner
        ]
        for pattern in filter(None, map(formats.names_outdated_by, differences.added_files)):
            paths = self._catalog.tree.paths_matching(folder.source, pattern)
            related += [Location(folder.source, path) for path in paths]
        for location in related:
            self._catalog.readings.read_again(location)
        if differences.changed_files or differences.removed:
            # Another note may prove which of two days their names mean.
            self._catalog.readings.read_noticed_again(folder, daily_note.FORMAT.name)

    def _ignores(self, path: str, node: Node) -> bool:
        return self._source.visibility.ignores(path, node) or (node.link and self._enters_other_source(path))

    def _enters_other_source(self, link: str) -> bool:
        """Tell whether a link leads into a source inside this one, whose words must not be found under it."""
        folders = [each.folder.path for each in self._nesting.within(self._source.name)]
        outside = [folder for folder in folders if not is_within(link, folder)]
        try:
            return any(is_within(self._source.store.real_path(link), folder) for folder in outside)
        except (NotFound, Refused):
            return False

    def _accept_root(self, nodes: list[Node]) -> None:
        store = self._source.store
        self._identity = store.ask_identity() if isinstance(store, RemoteStore) else store.identity()
        before = self._catalog.progress.source(self._source.name)
        # Deleting the last file empties a folder too, but leaves it the same folder.
        emptied = not nodes and before.files and (before.files > 1 or before.identity != self._identity)
        if before.is_confirmed_empty and nodes:
            self._catalog.sources.confirm_empty(self._source.name, holds=False)
        elif (
            emptied and not before.is_confirmed_empty and TRASH not in (node.name for node in store.list(""))
        ):
            raise Offline(SUDDENLY_EMPTY)
        # A root that answers is no news from a source whose folders did not.
        if (not before.online and not self._failed_halfway) or before.identity != self._identity:
            self._catalog.sources.reached(self._source.name, self._identity)
        self.online.set()

    def _root_changed(self) -> bool:
        """Tell whether a disk was mounted or unmounted over the root, which no watcher reports."""
        if not self._watcher:
            return False
        try:
            identity = self._source.store.identity()
        except Offline:
            identity = ""
        changed, self._identity = identity != self._identity, identity
        return changed

    def _pause(self, scan_seconds: float) -> float:
        interval = self._interval(scan_seconds)
        if self._partial_scans:
            return min(interval, max(scan_seconds, 1.0) * 2.0 ** min(self._partial_scans, 20))
        return interval

    def _interval(self, scan_seconds: float) -> float:
        if self._source.settings.poll:
            return self._source.settings.poll
        if not self._watcher:
            return REMOTE_POLL
        watched = self._watcher.working
        return max(WATCHED_POLL if watched else UNWATCHED_POLL, scan_seconds / SHARE_OF_TIME[watched])


def _failed(skipped: Skipped) -> int:
    """Count the folders that were skipped for a reason that may pass."""
    return sum(isinstance(error, Offline) for error in skipped.values())


def _warning(skipped: Skipped) -> str | None:
    if not skipped:
        return None
    first = min(skipped)
    others = f" and {len(skipped) - 1} more" if len(skipped) > 1 else ""
    return f"The last scan skipped the folder {first}{others}. {skipped[first]}"
