"""The status tells how the sources stand, and how far indexing has come."""

import shutil
import time
from dataclasses import dataclass

from pocketleaf.catalog.ocr_queue import OcrState
from pocketleaf.catalog.queues import SemanticState
from pocketleaf.catalog.sources import SourceState
from pocketleaf.database import DISK_FULL
from pocketleaf.library.access import Access
from pocketleaf.storage.archive_space import ArchiveSpace

# With less, the next transaction is unlikely to fit.
MIN_FREE_BYTES = 128 * 1024


@dataclass(frozen=True)
class Status:
    sources: list[SourceState]
    # Some source has not been listed to its end since a scan was last asked for.
    scanning: bool
    # Files and entries that are found but not yet searchable.
    waiting: int
    meaning: SemanticState
    ocr: OcrState
    # What keeps everything from being brought up to date.
    problem: str | None
    # Only the owner is told.
    archive_is_full: bool = False

    @property
    def idle(self) -> bool:
        return not (self.scanning or self.waiting or self.problem)

    @property
    def settled(self) -> bool:
        """Tell whether all is idle, and search by meaning and OCR have caught up where they are on."""
        return self.idle and not (self.meaning.busy or self.ocr.busy)

    @property
    def files(self) -> int:
        return sum(source.files for source in self.sources)

    @property
    def indexed(self) -> int:
        return max(self.files - self.waiting, 0)


def status(access: Access) -> Status:
    progress = access.catalog.progress
    # In the order that work flows, so that none slips between the questions.
    sources = progress.sources()
    ocr = progress.ocr() if access.settings.ocr else OcrState()
    queued = progress.waiting_for_index()
    return Status(
        sources,
        scanning=any(map(access.is_scanning, sources)),
        waiting=queued + sum(source.unread for source in sources if source.online),
        meaning=progress.meaning() if access.settings.semantic else SemanticState(),
        ocr=ocr,
        problem=DISK_FULL if shutil.disk_usage(access.settings.data_dir).free < MIN_FREE_BYTES else None,
        archive_is_full=access.manages and ArchiveSpace(access.settings).is_full,
    )


def wait_until_idle(access: Access, seconds: float = 1.0, *, only_index: bool = False) -> bool:
    """Wait until the writes so far show in lists and in search. Return False if that takes longer.

    `only_index` is for what the catalog has already, though its file may still be read again.
    """

    def is_idle() -> bool:
        return not access.catalog.progress.waiting_for_index() if only_index else status(access).idle

    deadline = time.monotonic() + seconds
    while not (idle := is_idle()) and time.monotonic() < deadline:
        time.sleep(0.02)
    return idle
