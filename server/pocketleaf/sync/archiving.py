"""The worker copies a transcript as it reads it. These functions do the rest of the archive's upkeep."""

import time
from collections.abc import Sequence

from pocketleaf.catalog import Catalog
from pocketleaf.settings import Settings
from pocketleaf.state.sources import SourceRecords
from pocketleaf.storage.archive import QUIET_SECONDS
from pocketleaf.storage.archive_space import ArchiveSpace
from pocketleaf.storage.source import Source


def prepare_archive(settings: Settings, records: SourceRecords) -> None:
    space, ids = ArchiveSpace(settings), {each.given_name: each.id for each in settings.sources}
    for record in records.all().values():
        # Such is the record of a source that has turned out to be an earlier one.
        if record.retired and not record.address and record.name in ids:
            space.hand_over(record.name.id, ids[record.name])
    space.tidy()


def keep_copies(sources: Sequence[Source], catalog: Catalog) -> None:
    """Copy the transcripts that were still growing, or did not fit. The oldest are the next to go."""
    while True:
        for source in sources:
            if source.archive:
                for path in catalog.archived.not_yet(source.name):
                    source.archive.copy(path)
        time.sleep(QUIET_SECONDS / 2)
