"""A `Reader` reads a source's changed files through their formats into the catalog."""

import logging
import math
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import replace
from hashlib import blake2b
from queue import SimpleQueue

from pocketleaf import formats
from pocketleaf.catalog import Catalog
from pocketleaf.catalog.file import CatalogDamaged
from pocketleaf.catalog.readings import Reading, ReadResult
from pocketleaf.catalog.rows import name_only
from pocketleaf.catalog.tree import SECRET, FileState
from pocketleaf.content.file import HEAD_BYTES, MAX_TEXT_BYTES, File
from pocketleaf.content.vault import Vault, innermost
from pocketleaf.errors import NoSpace, NotFound, Offline, Refused, Unreadable
from pocketleaf.formats import transcripts
from pocketleaf.formats.format import Bookmark, Notice
from pocketleaf.memory.review.observe import FileObservation, SourceObserver
from pocketleaf.model import CLOCK_STEP_SECONDS, Entry, Kind
from pocketleaf.storage.secret_files import SecretFile, refuse_own_data
from pocketleaf.storage.sync_conflicts import is_conflict_copy
from pocketleaf.sync.recognising import Recognised

log = logging.getLogger(__name__)

# Readings wait so long for others to be stored with.
GATHER_SECONDS = 0.25
# No file is begun after so long, so that one which was saved meanwhile comes next.
TURN_SECONDS = 1.0
MAX_CLOCK_SKEW = 600
HALF_WRITTEN_SECONDS = 60
ENTRIES_PER_COMMIT = 100
CHARACTERS_PER_COMMIT = 2_000_000


class Reader:
    """`stored` is called when the index has new work. `with_cues` adds the cues that no file holds."""

    def __init__(
        self,
        observer: SourceObserver,
        catalog: Catalog,
        stored: Callable[[], object],
        with_cues: Callable[[list[Entry]], list[Entry]] = list,
        look_up_ocr: Callable[[File], Recognised] = Recognised,
    ) -> None:
        self._observer = observer
        self._source = observer.source
        self._readings = catalog.readings
        self._links = catalog.links
        self._tree = catalog.tree
        self._vaults: list[Vault] = []
        self._stored = stored
        self._with_cues = with_cues
        self._look_up_ocr = look_up_ocr
        self._source_lost = False
        self._pool = ThreadPoolExecutor(self._source.store.concurrency)
        self._gathered: SimpleQueue[tuple[Reading, FileObservation | None]] = SimpleQueue()
        # When a version was first read, for as long as an edit may have escaped that reading.
        self._first_readings: dict[int, tuple[str, float]] = {}

    def read(self, files: Sequence[FileState]) -> bool:
        """Read as many of the files as a turn has time for, and tell whether the source still answers."""
        ends = self._begin_turn()
        running = {self._pool.submit(self._try, file, ends) for file in files}
        while running:
            done, running = wait(running, GATHER_SECONDS)
            self._store_gathered()
            for each in done:
                each.result()
        return not self._source_lost

    def read_in_turn(self, files: Sequence[FileState]) -> bool:
        """Do the same without threads, which takes less of the processor but stores only at the end."""
        ends = self._begin_turn()
        for file in files:
            self._try(file, ends)
        self._store_gathered()
        return not self._source_lost

    def _begin_turn(self) -> float:
        self._source_lost = False
        # After the files were chosen, as those are queued again if their vault changes later.
        self._vaults = self._links.vaults(self._source.name)
        return time.monotonic() + TURN_SECONDS

    def _store_gathered(self) -> None:
        if gathered := [self._gathered.get() for _ in range(self._gathered.qsize())]:
            self._store_together(gathered)

    def _store_together(self, gathered: Sequence[tuple[Reading, FileObservation | None]]) -> None:
        try:
            if observations := [observation for _, observation in gathered if observation]:
                FileObservation.finish(*observations)
            self._readings.add(*(reading for reading, _ in gathered))
        except (ValueError, OverflowError) as error:
            # One reading with a value that can't be stored must not stop the rest.
            if len(gathered) == 1:
                self._broke(gathered[0][0].file, error)
                return
            for each in gathered:
                self._store_together([each])
        self._stored()

    def _try(self, file: FileState, until: float, again: bool = True) -> None:
        """Read a file, and record a failure so that one bad file never stops the rest."""
        if self._source_lost or time.monotonic() > until:
            return
        try:
            self._read(file)
        except (Offline, NotFound) as error:
            if not self._source_answers():
                self._source_lost = True
            elif again and isinstance(error, Offline):
                self._try(file, math.inf, again=False)
            else:
                self._failed(file, ReadResult(file.format, None, [str(error)], file.bookmark, retry=True))
        except SecretFile as error:
            self._store(Reading(file, [], ReadResult(SECRET, (), [str(error)], withheld=True)))
        except Refused as error:
            self._failed(file, ReadResult(None, (), [str(error)], retry=True))
        except Unreadable as error:
            self._failed(file, replace(_unreadable(file, str(error)), cut=file.node.size > MAX_TEXT_BYTES))
        except (CatalogDamaged, NoSpace):
            raise
        except Exception as error:  # noqa: BLE001
            self._broke(file, error)

    def _broke(self, file: FileState, error: Exception) -> None:
        log.warning("%r could not be read: %s", str(file.location), type(error).__name__)
        notice = f"This file could not be read for search ({type(error).__name__})."
        self._failed(file, _unreadable(file, notice))

    def _store(self, reading: Reading) -> None:
        self._readings.add(reading)
        self._stored()

    def _failed(self, file: FileState, outcome: ReadResult) -> None:
        # Its name would stand in for it in lists.
        if (not file.format or outcome.keys is not None) and self._is_excluded(file):
            name = _excluded(name_only(file.location, file.node))
            self._store(Reading(file, [name], replace(outcome, keys=[name.key])))
        else:
            self._store(Reading(file, [], outcome))

    def _is_excluded(self, file: FileState) -> bool:
        vault = innermost(self._vaults, file.location.path)
        return vault is not None and vault.excludes(file.location.path)

    def _read(self, unread: FileState) -> None:
        _let_second_pass(unread.node.modified)
        racy = self._may_miss_an_edit(unread)
        file, observation = self._begin(self._source.file(unread.location.path, unread.node))
        if self._source.may_be_packed(file):
            file, observation = self._begin(self._source.open(unread.location.path))
        refuse_own_data(file)  # No format would open a backup that is named like a photo.
        if unread.formats_to_ask and not formats.any_recognises(unread.formats_to_ask, file):
            self._readings.keep_last_reading(unread)
            return
        digest = _digest(file) if not racy else None
        if digest and digest == unread.read_digest and observation.has_nothing_new():
            self._gathered.put((Reading(unread, is_same=True), None))
            return
        file, ocr_languages, ocr_notice = self._look_up_ocr(file)
        file_format = formats.format_of(file)
        if self._source.archive and file_format is transcripts.FORMAT and not file.node.is_archived:
            self._source.archive.copy(file.location.path)
        resumed = None
        if file_format.resume and unread.bookmark is not None and unread.format == file_format.name:
            resumed = file_format.resume(file, Bookmark(unread.bookmark))

        is_excluded = self._is_excluded(unread)

        def decided(found: list[Entry]) -> list[Entry]:
            left = observation.observe(found)
            keys.update(entry.key for entry in left)
            if is_conflict_copy(unread.location.name):  # Search shows the original first.
                left = [replace(entry, weight=entry.weight / 2) for entry in left]
            return list(map(_excluded, self._with_cues(left))) if is_excluded else self._with_cues(left)

        entries: list[Entry] = []
        keys: set[str] = set()
        notices = [Notice(ocr_notice, cut=True)] if ocr_notice else []
        characters = 0
        bookmark = None if resumed is None else unread.bookmark
        for item in file_format.read(file) if resumed is None else resumed:
            if isinstance(item, Notice):
                notices.append(item)
            elif isinstance(item, Bookmark):
                bookmark = item.state
            else:
                entries.append(item)
                characters += len(item.text) if item.part else 0
                if len(entries) == ENTRIES_PER_COMMIT or characters > CHARACTERS_PER_COMMIT:
                    self._store(Reading(unread, decided(entries)))
                    entries, characters = [], 0
        entries = decided(entries)
        can_wait = not observation.is_under_review and bookmark is None
        outcome = ReadResult(
            file_format.name,
            keys if resumed is None else None,
            [notice.text for notice in notices],
            bookmark,
            retry=racy,
            withheld=observation.withheld,
            cut=any(notice.cut for notice in notices),
            ocr=ocr_languages,
            digest=digest if can_wait and ocr_languages is None and keys == {""} else None,
        )
        # What a decision can change is stored at once, so that an older reading seldom overtakes that.
        if can_wait:
            self._gathered.put(
                (Reading(unread, entries, outcome), observation if observation.conclude() else None)
            )
            return
        observation.finish()
        self._store(Reading(unread, entries, outcome))

    def _begin(self, file: File) -> tuple[File, FileObservation]:
        """Call this before the first byte is read, or a write in between would not outdate the reading."""
        file = replace(file, listing=self._tree, vault=innermost(self._vaults, file.location.path))
        return file, FileObservation(self._observer, file)

    def _may_miss_an_edit(self, file: FileState) -> bool:
        """Tell whether a reading that starts now has to be repeated at the next scan.

        The server's clock may differ from ours, so a file's second is surely over only after a reading.
        """
        now = time.monotonic()
        version, first = self._first_readings.pop(file.id, ("", now))
        first = first if version == file.node.version else now
        if racy := may_change_unseen(file) and now - first < CLOCK_STEP_SECONDS:
            self._first_readings[file.id] = file.node.version, first
        return racy

    def _source_answers(self) -> bool:
        try:
            return bool(self._source.store.list(""))
        except (Offline, NotFound, Refused):
            return False


def may_change_unseen(file: FileState) -> bool:
    return file.node.is_racy(MAX_CLOCK_SKEW)


def _digest(file: File) -> str | None:
    """Return a digest of a file that is so small that any reading takes all of it."""
    return blake2b(file.head, digest_size=12).hexdigest() if file.size <= HEAD_BYTES else None


def _unreadable(file: FileState, cause: str) -> ReadResult:
    """Drop what was read from a file before. A store's entries stay while it may be only half written."""
    is_store = file.format is not None and not file.format.startswith("document")
    if is_store and abs(time.time() - file.node.modified) < HALF_WRITTEN_SECONDS:
        return ReadResult(file.format, None, [cause], retry=True)
    return ReadResult(file.format, (), [cause])


def _excluded(entry: Entry) -> Entry:
    """Keep what a vault excludes out of lists and search, unless it is memory. Its links still count."""
    return replace(entry, part=True, weight=0) if entry.kind in (Kind.FILE, Kind.NOTE, Kind.DIARY) else entry


def _let_second_pass(modified: float) -> None:
    """Wait out a file's second where times are whole seconds, or a later edit in it would be missed."""
    if modified % 1 == 0 and 0 < (rest := modified + 1 - time.time()) <= 1:
        time.sleep(rest)
