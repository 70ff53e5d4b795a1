"""What is known about files and their entries. Disposable: it is made again from the sources."""

from pathlib import Path

from pocketleaf.catalog.calendar import Calendar
from pocketleaf.catalog.entries import Entries
from pocketleaf.catalog.file import CatalogFile
from pocketleaf.catalog.index_queue import IndexQueue
from pocketleaf.catalog.knowledge import Knowledge
from pocketleaf.catalog.links import Links
from pocketleaf.catalog.meaning_queue import MeaningQueue
from pocketleaf.catalog.readings import Readings
from pocketleaf.catalog.recollection import Recollection
from pocketleaf.catalog.sources import Sources
from pocketleaf.catalog.timeline import Timeline
from pocketleaf.catalog.tree import Tree
from pocketleaf.catalog.unindexed import Unindexed


class Catalog:
    def __init__(self, cache_dir: Path) -> None:
        self.file = CatalogFile(cache_dir / "catalog" / "catalog.db")
        self.sources = Sources(self.file)
        self.tree = Tree(self.file)
        self.readings = Readings(self.file)
        self.entries = Entries(self.file)
        self.links = Links(self.file)
        self.timeline = Timeline(self.file)
        self.knowledge = Knowledge(self.file)
        self.recollection = Recollection(self.file)
        self.calendar = Calendar(self.file)
        self.index_queue = IndexQueue(self.file)
        self.meaning_queue = MeaningQueue(self.file)
        self.unindexed = Unindexed(self.file)
