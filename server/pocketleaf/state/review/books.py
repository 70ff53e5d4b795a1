"""All that review keeps, on one connection, so that it changes together or not at all."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from pocketleaf.errors import NoSpace
from pocketleaf.model import SourceSet
from pocketleaf.state.grant import GrantedTable
from pocketleaf.state.review.baselines import Baselines
from pocketleaf.state.review.decisions import Decisions
from pocketleaf.state.review.ledger import Ledger
from pocketleaf.state.review.queue import Queue
from pocketleaf.state.review.versions import Versions


class Books:
    def __init__(self, connection: sqlite3.Connection, sources: SourceSet) -> None:
        self.baselines = Baselines(connection)
        self.decisions = Decisions(connection, sources)
        self.ledger = Ledger(connection, sources)
        self.queue = Queue(connection, sources)
        self.versions = Versions(connection, sources)


class Reviews(GrantedTable):
    @contextmanager
    def reading(self) -> Iterator[Books]:
        with self._database.connection() as connection:
            yield Books(connection, self._readable)

    @contextmanager
    def writing(self) -> Iterator[Books]:
        try:
            with self._database.transaction() as connection:
                yield Books(connection, self._grant.may_write)
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_FULL:
                raise
            raise NoSpace(
                "The disk of the data directory is full, so no version or decision can be kept."
            ) from None
