"""Review's tables share one connection, so that they change together or not at all."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from pocketleaf.database import in_folders, shadowed
from pocketleaf.memory.review.tables.baselines import BaselineTable
from pocketleaf.memory.review.tables.changes import ChangeTable
from pocketleaf.memory.review.tables.decisions import DecisionTable
from pocketleaf.memory.review.tables.entries import EntryTable
from pocketleaf.memory.review.tables.passes import PassTable
from pocketleaf.memory.review.tables.versions import VersionTable
from pocketleaf.model import SourceSet
from pocketleaf.state.grant import GrantedTable


class ReviewTables:
    def __init__(self, connection: sqlite3.Connection, sources: SourceSet) -> None:
        self.baselines = BaselineTable(connection)
        self.decisions = DecisionTable(connection, sources)
        self.entries = EntryTable(connection, sources)
        self.changes = ChangeTable(connection, sources)
        self.passes = PassTable(connection, sources)
        self.versions = VersionTable(connection, sources)


class ReviewStore(GrantedTable):
    """Opens the tables to read the asker's sources, or to write where the asker may decide."""

    @contextmanager
    def read(self) -> Iterator[ReviewTables]:
        excluded = self._readable.excluded
        views = {
            table: f"SELECT * FROM main.{table} WHERE NOT {in_folders(excluded)}"
            for table in ("tracked", "versioned_files")
            if excluded
        }
        with self._database.connection() as connection, shadowed(connection, views):
            yield ReviewTables(connection, self._readable)

    @contextmanager
    def write(self) -> Iterator[ReviewTables]:
        with self._database.transaction() as connection:
            yield ReviewTables(connection, self._grant.may_write)
