"""`state.db`: what can't be made again from the sources."""

from pathlib import Path

from pocketleaf.database import Database
from pocketleaf.state.accounts import Accounts
from pocketleaf.state.added_sources import AddedSources
from pocketleaf.state.captures import Captures
from pocketleaf.state.credentials import Credentials
from pocketleaf.state.migrate import migrate
from pocketleaf.state.pins import Pins
from pocketleaf.state.preferences import Preferences
from pocketleaf.state.recall import RecallState
from pocketleaf.state.review.books import Reviews
from pocketleaf.state.rights import Rights
from pocketleaf.state.shares import Shares
from pocketleaf.state.tokens import Tokens
from pocketleaf.state.trash import Trash


class State:
    def __init__(self, data_dir: Path) -> None:
        self.database = Database(data_dir / "state.db", durable=True)
        migrate(self.database)
        self.accounts = Accounts(self.database)
        self.added_sources = AddedSources(self.database)
        self.credentials = Credentials(self.database)
        self.preferences = Preferences(self.database)
        self.recall = RecallState(self.database)
        self.tokens = Tokens(self.database)
        self.reviews = Reviews(self.database)
        if self.database.value("SELECT 1 FROM tracked WHERE digest IS NULL"):
            with self.reviews.writing() as books:
                books.ledger.refresh()
        self.rights = Rights(self.database)
        self.shares = Shares(self.database)
        self.trash = Trash(self.database)
        self.pins = Pins(self.database)
        self.captures = Captures(self.database)
