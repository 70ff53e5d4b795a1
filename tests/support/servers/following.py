"""A library with its real worker, following some sources."""

from contextlib import closing, contextmanager

from pocketleaf.backends.parsing import parse_table
from pocketleaf.bootstrap import hold_library
from pocketleaf.errors import NotFound
from pocketleaf.library import files, status
from pocketleaf.library.access import Access
from pocketleaf.model import entry_id
from pocketleaf.settings import Settings
from pocketleaf.state import State
from tests.support.server import eventually


class Following:
    def __init__(self, library):
        self.library = library

    @property
    def access(self):
        return Access.unrestricted(self.library)

    def at(self, text):
        return self.access.readable.locate(text)

    def state(self, name="remote"):
        return next(state for state in status.status(self.access).sources if state.name == name)

    def settle(self):
        eventually(lambda: status.status(self.access).idle, 60)

    def first_scan(self):
        """On a busy machine, the first contact may take longer than a short timeout."""
        eventually(lambda: self.state().scanned)
        self.settle()

    def rescan(self):
        self.access.scan()
        self.settle()

    def recover(self, name="remote"):
        """Waits for the source to come back by itself."""
        since = self.state(name).scanned
        eventually(lambda: self.state(name).online and self.state(name).scanned != since, 60)
        self.settle()

    def text(self, path, name="remote"):
        """As indexed; None if the file has no entry."""
        try:
            return files.entry(self.access, entry_id(self.at(f"{name}/{path}"))).text
        except NotFound:
            return None


@contextmanager
def following(data_dir, **tables):
    sources = tuple(parse_table(name, table, data_dir) for name, table in tables.items())
    # Ids that differ from the names, as after a rename, show up any code that takes one for the other.
    data_dir.mkdir(parents=True, exist_ok=True)
    with closing((state := State(data_dir)).database):
        for name in tables.keys() - {record.name for record in state.sources.all().values()}:
            state.sources.create(name)
            state.sources.create(name)
    with hold_library(Settings(data_dir, sources)) as library, library.syncing():
        yield Following(library)
