"""The catalog holds what is known about files and their entries. It can be made again from the sources."""

from collections.abc import Iterable
from pathlib import Path

from pocketleaf.catalog.archived import Archived
from pocketleaf.catalog.calendar import Calendar
from pocketleaf.catalog.commits import Commits
from pocketleaf.catalog.completions import Completions
from pocketleaf.catalog.conversations import Conversations
from pocketleaf.catalog.entries import Entries
from pocketleaf.catalog.file import CatalogFile
from pocketleaf.catalog.links import Links
from pocketleaf.catalog.listings import Listings
from pocketleaf.catalog.memory_queries import MemoryQueries
from pocketleaf.catalog.ocr_queue import OcrQueue
from pocketleaf.catalog.photos import Photos
from pocketleaf.catalog.projects import Roots
from pocketleaf.catalog.purging import Purging
from pocketleaf.catalog.queries import ProjectOf
from pocketleaf.catalog.queues import IndexQueue, VectorQueue
from pocketleaf.catalog.readings import Readings
from pocketleaf.catalog.recall_queries import RecallQueries
from pocketleaf.catalog.renames import Renames
from pocketleaf.catalog.sources import Progress, Sources
from pocketleaf.catalog.timeline import Timeline
from pocketleaf.catalog.tree import Tree
from pocketleaf.model import SourceName, SourceSet


class CatalogView:
    """It holds every query of the catalog, confined to some sources, and can change nothing."""

    def __init__(
        self,
        file: CatalogFile,
        sources: SourceSet,
        *,
        strict: bool = False,
        project_of: ProjectOf = lambda _: None,
    ) -> None:
        self.progress = Progress(file, sources, strict=strict, project_of=project_of)
        self.tree = Tree(file, sources, strict=strict, project_of=project_of)
        self.entries = Entries(file, sources, strict=strict, project_of=project_of)
        self.conversations = Conversations(file, sources, strict=strict, project_of=project_of)
        self.archived = Archived(file, sources, strict=strict, project_of=project_of)
        self.links = Links(file, sources, strict=strict, project_of=project_of)
        self.completions = Completions(file, sources, strict=strict)
        self.photos = Photos(file, sources, strict=strict)
        self.commits = Commits(file, sources, strict=strict)
        self.timeline = Timeline(file, sources, strict=strict, project_of=project_of)
        self.memory_queries = MemoryQueries(file, sources, strict=strict, project_of=project_of)
        self.recall_queries = RecallQueries(file, sources, strict=strict, project_of=project_of)
        self.calendar = Calendar(file, sources, strict=strict, project_of=project_of)


class Catalog(CatalogView):
    """This is the whole catalog, with the means to change it."""

    def __init__(self, cache_dir: Path, sources: Iterable[SourceName] = ()) -> None:
        self.file = CatalogFile(cache_dir / "catalog" / "catalog.db")
        super().__init__(self.file, SourceSet(sources), strict=True)
        self.sources = Sources(self.file)
        self.listings = Listings(self.file)
        self.roots = Roots(self.file)
        self.readings = Readings(self.file)
        self.renames = Renames(self.file)
        self.purging = Purging(self.file)
        self.index_queue = IndexQueue(self.file)
        self.ocr_queue = OcrQueue(self.file)
        self.vector_queue = VectorQueue(self.file)
