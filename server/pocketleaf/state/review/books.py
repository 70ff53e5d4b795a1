"""All that review keeps, on one connection, so that it changes together or not at all."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from pocketleaf.database import Database
from pocketleaf.errors import NoSpace
from pocketleaf.state.review.baselines import Baselines
from pocketleaf.state.review.decisions import Decisions
from pocketleaf.state.review.ledger import Ledger
from pocketleaf.state.review.queue import Queue
from pocketleaf.state.review.versions import Versions


class Books:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self.baselines = Baselines(connection)
        self.decisions = Decisions(connection)
        self.ledger = Ledger(connection)
        self.queue = Queue(connection)
        self.versions = Versions(connection)


class Reviews:
    def __init__(self, database: Database) -> None:
        self._database = database

    @contextmanager
    def reading(self) -> Iterator[Books]:
        with self._database.connection() as connection:
            yield Books(connection)

    @contextmanager
    def writing(self) -> Iterator[Books]:
        try:
            with self._database.transaction() as connection:
                yield Books(connection)
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_FULL:
                raise
            raise NoSpace(
                "The disk of the data directory is full, so no version or decision can be kept."
            ) from None
