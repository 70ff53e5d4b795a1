"""This base class confines each of the catalog's queries to the sources that its caller may read."""

import sqlite3
from typing import Any

from pocketleaf.catalog import rows
from pocketleaf.catalog.file import CatalogDamaged, CatalogFile
from pocketleaf.database import Parameters
from pocketleaf.model import Entry, Location, SourceName, SourceSet


class Queries:
    """No row of a source outside `sources` is ever returned.

    A damaged catalog reads as empty, as it will be a moment later while it is rebuilt. With `strict`, as in
    the worker, it raises `CatalogDamaged`.
    """

    def __init__(self, file: CatalogFile, sources: SourceSet, *, strict: bool) -> None:
        self._file = file
        self._sources = sources
        self._strict = strict

    def _query(self, sql: str, parameters: Parameters = ()) -> list[sqlite3.Row]:
        try:
            return self._file.query(sql, parameters)
        except CatalogDamaged:
            if self._strict:
                raise
            return []

    def _value(self, sql: str, parameters: Parameters = ()) -> Any:
        return next((row[0] for row in self._query(sql, parameters)), None)

    def _allowed(self, sql: str, parameters: Parameters = ()) -> list[sqlite3.Row]:
        """Run a query that selects `source`, and drop the rows of other sources."""
        return [row for row in self._query(sql, parameters) if self._sources.with_id(row["source"])]

    def _entries(self, sql: str, parameters: Parameters = ()) -> list[Entry]:
        return [rows.entry(row, self._sources) for row in self._allowed(sql, parameters)]

    def _source(self, name: str) -> SourceName:
        return self._sources.named(name)

    def _place(self, location: Location) -> tuple[str, str]:
        return self._source(location.source), location.path
