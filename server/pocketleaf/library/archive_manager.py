"""An `ArchiveManager` says how full the archive is, and deletes from it for good."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import unquote

from pocketleaf.errors import NotFound
from pocketleaf.library.core import Library
from pocketleaf.library.purging import purging
from pocketleaf.model import Location
from pocketleaf.state.grant import Grant
from pocketleaf.storage.archive_space import KEPT, ArchiveSpace, files_in, size_of


@dataclass(frozen=True)
class Orphan:
    """This is the archive of a source that is no longer served."""

    source_id: str
    name: str
    files: int
    size: int


@dataclass(frozen=True)
class ArchiveOverview:
    is_on: bool
    is_full: bool
    used: int
    budget: int
    orphans: list[Orphan]


class ArchiveManager:
    def __init__(self, library: Library, grant: Grant) -> None:
        self._library = library
        self._grant = grant
        self._space = ArchiveSpace(library.settings)

    def overview(self) -> ArchiveOverview | None:
        """Return None to all but the owner, as the figures cover every source."""
        if not self._grant.manages:
            return None
        space = self._space
        return ArchiveOverview(space.is_on, space.is_full, space.usage.used, space.budget, self._orphans())

    def delete(self, files: Sequence[Location]) -> None:
        """Delete archived files, with all that the catalog and the index have of them."""
        self._grant.require_review()
        for location in files:
            self._grant.require_right(location)
        with purging(self._library):
            for location in files:
                if archive := self._library.sources[location.source].archive:
                    archive.delete(location.path)
            self._library.catalog.purging.remove_files(files)
        self._library.state.database.checkpoint()

    def delete_orphan(self, source_id: str) -> None:
        if not self._grant.manages or source_id not in (each.source_id for each in self._orphans()):
            raise NotFound("There is no such archive, or its source is served again.")
        with self._space.lock():
            shutil.rmtree(self._space.folder_of(source_id))
        self._space.tidy()

    def _orphans(self) -> list[Orphan]:
        served, records = {name.id for name in self._library.sources}, self._library.state.sources.all()
        return [
            Orphan(
                source_id,
                records[source_id].name if source_id in records else source_id,
                len(files_in(folder / KEPT)),
                sum(map(size_of, files_in(folder))),
            )
            for folder in sorted(self._space.folder.glob("*"))
            if folder.is_dir() and (source_id := unquote(folder.name)) not in served
        ]
