"""The worker's three steps, each taken only when a test says so."""

from contextlib import closing, contextmanager
from datetime import UTC, datetime

from pocketleaf.backends.parsing import parse_table
from pocketleaf.bootstrap import hold_library
from pocketleaf.library.access import Access
from pocketleaf.memory.review.tables import ReviewStore
from pocketleaf.model import Location
from pocketleaf.search import parse_query
from pocketleaf.settings import Settings
from pocketleaf.state.sources import SourceRecords
from pocketleaf.sync.context import Context
from pocketleaf.sync.indexing import Indexer
from pocketleaf.sync.moves import MoveFollower
from pocketleaf.sync.sampling import Sampler
from pocketleaf.sync.scanning import Scanner


class Steps:
    def __init__(self, library, context):
        self.library, self.catalog = library, context.catalog
        (self.source,) = context.sources.values()
        self.catalog.sources.keep_only({self.source.name: self.source.settings.url})
        observer = context.observer(self.source)
        sampler = Sampler(self.source, self.catalog, SourceRecords(context.state))
        moves = MoveFollower(observer, self.catalog, context.grant)
        self.scanner = Scanner(observer, self.catalog, sampler, context.nesting, moves, "", tuple)
        self.scanner._watcher = None
        self._reader = context.reader(observer)
        self._indexer = Indexer(self.catalog, library.settings.index_dir, tuple)

    @property
    def access(self):
        return Access.unrestricted(self.library)

    def scan(self):
        self.scanner._scan(True, "")
        return self

    def scan_only(self, *folders):
        """Scan as when the watcher has reported these folders."""
        self.scanner.touch(folders)
        self.scanner._scan(False, "")

    def read(self):
        """Return the paths that were read."""
        paths = set()
        while files := self.catalog.readings.unread(self.source.name, 100):
            self._reader.read_in_turn(files)
            paths |= {file.location.path for file in files}
        return sorted(paths)

    def index(self):
        self._indexer._catch_up()

    def all(self):
        paths = self.scan().read()
        self.index()
        return paths

    def history(self, path):
        """Return whether the file is there and its versions, newest first, or None if it has none."""
        with ReviewStore(self.access.grant).read() as tables:
            versions = tables.versions
            file = versions.file(Location(self.source.name, path))
            return file and (file.present, [versions.content(each.content) for each in versions.of(file.id)])

    def found(self, text):
        query = parse_query(text, datetime.now(UTC))
        results = self.access.index.search(query, (), 0, 200, newest=False, with_facets=False)
        assert results.total == len(results.hits)
        return sorted(hit.entry.location.path for hit in results.hits)


@contextmanager
def stepping(data_dir, root):
    settings = Settings(data_dir, (parse_table("notes", {"url": str(root)}, data_dir),))
    with hold_library(settings) as library:
        if library.catalog.file.problem():
            library.catalog.file.recreate()
        context = Context(library.settings)
        with closing(context.state), closing(context.catalog.file):
            yield Steps(library, context)
