"""`state.db` holds all that can't be made again from the sources."""

from pathlib import Path

from pocketleaf.database import Database
from pocketleaf.state.accounts import Accounts
from pocketleaf.state.computers import Computers
from pocketleaf.state.credentials import Credentials
from pocketleaf.state.encodings import Encodings
from pocketleaf.state.migrate import migrate
from pocketleaf.state.rights import Rights
from pocketleaf.state.sources import SourceRecords


class State:
    """It holds the tables that decide who may do what, and how files are read. The others need a `Grant`."""

    def __init__(self, data_dir: Path) -> None:
        self.database = Database(data_dir / "state.db", durable=True)
        migrate(self.database)
        self.accounts = Accounts(self.database)
        self.computers = Computers(self.database)
        self.credentials = Credentials(self.database)
        self.encodings = Encodings(self.database)
        self.rights = Rights(self.database)
        self.sources = SourceRecords(self.database)
