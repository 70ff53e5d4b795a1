"""A library with its real worker, following some sources."""

from contextlib import closing, contextmanager

from pocketleaf.backends.parsing import parse_table
from pocketleaf.errors import NotFound
from pocketleaf.library import files, status
from pocketleaf.library.access import Access
from pocketleaf.library.core import Library
from pocketleaf.model import Location, entry_id
from pocketleaf.settings import Settings
from tests.support.server import eventually


class Following:
    def __init__(self, library):
        self.library = library

    @property
    def access(self):
        return Access.of(self.library)

    def state(self, name="remote"):
        return next(state for state in status.status(self.access).sources if state.name == name)

    def settle(self):
        eventually(lambda: status.status(self.access).idle, 60)

    def first_scan(self):
        """On a busy machine, the first contact may take longer than a short timeout."""
        eventually(lambda: self.state().scanned)
        self.settle()

    def rescan(self):
        status.scan_now(self.access)
        self.settle()

    def recover(self, name="remote"):
        """Waits for the source to come back by itself."""
        since = self.state(name).scanned
        eventually(lambda: self.state(name).online and self.state(name).scanned != since, 60)
        self.settle()

    def text(self, path, name="remote"):
        """As indexed; None if the file has no entry."""
        try:
            return files.entry(self.access, entry_id(Location(name, path))).text
        except NotFound:
            return None


@contextmanager
def following(data_dir, **tables):
    sources = tuple(parse_table(name, table, data_dir) for name, table in tables.items())
    with closing(Library(Settings(data_dir, sources))) as library, library.syncing():
        yield Following(library)
