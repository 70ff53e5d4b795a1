"""A `Context` holds what reading files takes. The worker has one, and so has each of its reader processes."""

import math
from collections.abc import Callable
from functools import partial

from pocketleaf.backends import open_source
from pocketleaf.catalog import Catalog
from pocketleaf.database import Database
from pocketleaf.memory.recall.added_cues import with_added_cues
from pocketleaf.memory.review.observe import SourceObserver
from pocketleaf.model import Location, SourceSet
from pocketleaf.settings import Settings
from pocketleaf.state.accounts import OWNER
from pocketleaf.state.encodings import Encodings
from pocketleaf.state.erasures import Erasures
from pocketleaf.state.grant import Grant
from pocketleaf.storage.nesting import Nesting
from pocketleaf.storage.source import Source
from pocketleaf.sync.reading import Reader
from pocketleaf.sync.recognising import OcrResults


class Context:
    """`on_alias` is called with each place at which another source shows a file that is queued again."""

    def __init__(self, settings: Settings, on_alias: Callable[[Location], object] = lambda _: None) -> None:
        Erasures(settings.data_dir).enforce()
        names = SourceSet(source.source_name for source in settings.sources)
        self.settings = settings
        self.catalog = Catalog(settings.cache_dir, names)
        # To store the listing of a huge folder can take minutes, and would begin again if a reader gave up.
        self.catalog.file.patience = math.inf
        # What a power cut takes of the worker's writes is seen again, so they need not wait for the disk.
        self.state = Database(settings.data_dir / "state.db", durable=False)
        self.grant = Grant(OWNER, names, names, self.state)
        self.nesting = Nesting(settings.sources, self.catalog.sources.identities)
        self.sources = {source.name: open_source(source, settings) for source in settings.sources}
        for source in self.sources.values():
            source.look_up_encoding = Encodings(self.state).chosen
        self._ocr = OcrResults(settings)
        self._on_alias = on_alias

    def observer(self, source: Source) -> SourceObserver:
        budget = self.settings.history_bytes
        return SourceObserver(source, self.catalog, self.grant, budget, self._reread, self.nesting.original)

    def reader(self, observer: SourceObserver, stored: Callable[[], object] = lambda: None) -> Reader:
        return Reader(observer, self.catalog, stored, partial(with_added_cues, self.grant), self._ocr.look_up)

    def _reread(self, file: Location) -> None:
        self.catalog.readings.read_again(file)
        for alias in self.nesting.aliases(file):
            if self.catalog.tree.file(alias):
                self.catalog.readings.read_again(alias)
                self._on_alias(alias)
