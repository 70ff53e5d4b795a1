"""This base class confines each of the catalog's queries to the sources that its caller may read."""

import re
import sqlite3
from collections.abc import Callable
from typing import Any

from pocketleaf.catalog import rows
from pocketleaf.catalog.file import CatalogDamaged, CatalogFile
from pocketleaf.database import Parameters, in_folders, shadowed
from pocketleaf.model import Entry, Location, Project, SourceName, SourceSet

# Gives the project of a value of the column `clue`.
ProjectOf = Callable[[str], Project | None]


class Queries:
    """No row of a source outside `sources`, or of a folder that they exclude, is ever returned.

    A damaged catalog reads as empty, as it will be a moment later while it is rebuilt. With `strict`, as in
    the worker, it raises `CatalogDamaged`.
    """

    def __init__(
        self, file: CatalogFile, sources: SourceSet, *, strict: bool, project_of: ProjectOf = lambda _: None
    ) -> None:
        self._file = file
        self._sources = sources
        self._strict = strict
        self._project_of = project_of

    def _query(self, sql: str, parameters: Parameters = ()) -> list[sqlite3.Row]:
        # A view has no index to name, and SQLite finds no plan that uses one with an empty list.
        if self._sources.excluded or "IN ()" in sql:
            sql = re.sub(r" INDEXED BY \w+", "", sql)
        try:
            if not self._sources.excluded:
                return self._file.query(sql, parameters)
            with self._file.connection() as connection, shadowed(connection, _views(self._sources)):
                return connection.execute(sql, parameters).fetchall()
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
        return [self._entry(row) for row in self._allowed(sql, parameters)]

    def _entry(self, row: sqlite3.Row, **more: Any) -> Entry:
        project = self._project_of(row["clue"]) if row["clue"] and not row["part"] else None
        return rows.entry(row, self._sources, project=project, **more)

    def _source(self, name: str) -> SourceName:
        return self._sources.named(name)

    def _place(self, location: Location) -> tuple[str, str]:
        return self._source(location.source), location.path

    def _node_key(self, location: Location) -> tuple[str, str, str]:
        self._source(location.source)
        return rows.place(location)


def _views(sources: SourceSet) -> dict[str, str]:
    """Return a view of each table that tells of files, without the excluded folders."""
    hidden = in_folders(sources.excluded)
    hidden_node = in_folders(sources.excluded, "ltrim(folder || '/' || name, '/')")
    hidden_files = f"""SELECT count(*) FROM main.nodes
                       WHERE source = sources.id AND type = 'file' AND NOT ignored
                       AND folder IN (SELECT path FROM main.folders WHERE source = sources.id AND {hidden})"""
    return {
        "entries": f"SELECT rowid AS rowid, * FROM main.entries WHERE NOT {hidden}",
        # The scanner ignores a link into another source.
        "nodes": f"SELECT * FROM main.nodes WHERE NOT {hidden_node} AND NOT (link AND ignored)",
        "links": "SELECT * FROM main.links WHERE EXISTS (SELECT 1 FROM entries WHERE id = entry)",
        "names": "SELECT * FROM main.names WHERE EXISTS (SELECT 1 FROM entries WHERE id = entry)",
        "folders": f"""SELECT source, path, hidden, root, facts, removals, (
                           SELECT count(*) FROM nodes WHERE source = folders.source AND folder = path) AS size
                       FROM main.folders WHERE NOT {hidden}""",
        # A warning can name a hidden folder.
        "sources": f"""SELECT id, identity, error, NULL AS warning, is_confirmed_empty, scanned, ticket,
                              files - ({hidden_files}) AS files,
                              unread - ({hidden_files} AND unread) AS unread FROM main.sources""",
    }
