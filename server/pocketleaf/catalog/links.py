"""These tables hold the links between files, and the names that notes give themselves."""

import json
import sqlite3
from collections.abc import Iterable
from functools import cache, partial
from unicodedata import normalize

from pocketleaf.catalog import rows
from pocketleaf.catalog.tree import Tree
from pocketleaf.content.link_resolver import LinkResolver, Relocation
from pocketleaf.content.obsidian_files import LINKING_SUFFIXES
from pocketleaf.content.vault import Vault, is_logseq
from pocketleaf.model import Entry, Link, Location, SourceName, fold_path
from pocketleaf.serialization import loads

MAX_BACKLINKS = 200

_LISTED = "IN (SELECT value FROM json_each(?))"
_WITH_NOTES = "links JOIN entries ON entries.id = links.entry"
_INSERT = "INSERT INTO links VALUES (?, ?, ?, ?, ?, ?, ?)"


class Links(Tree):
    def resolver(self, source: SourceName) -> LinkResolver:
        """Return a resolver for one request, as it remembers what it has looked up."""
        named, declaring = (cache(partial(each, source)) for each in (self.named, self._declaring))
        return LinkResolver(named, declaring, self.vaults(source), cache(self._may_exist))

    def vaults(self, source: SourceName) -> list[Vault]:
        sql = """SELECT json_extract(facts, '$.vault') FROM folders INDEXED BY folders_that_are_vaults
                 WHERE source = ? AND json_type(facts, '$.vault') IS NOT NULL"""
        return [loads(Vault, row[0]) for row in self._query(sql, (self._source(source),))]

    def in_repository(self, location: Location) -> bool:
        sql = f"""SELECT 1 FROM folders WHERE source = ? AND path {_LISTED}
                  AND json_type(facts, '$.git') IS NOT NULL"""
        paths = json.dumps([folder.path for folder in location.lineage])
        return bool(self._value(sql, (self._source(location.source), paths)))

    def to(self, location: Location) -> list[Entry]:
        """Return the entries that link to a file, newest first."""
        resolver = self.resolver(location.source)
        vault = resolver.vault_of(location)
        names = self._names_for(location, vault)
        paths = [location.path, *(normalize(form, location.path) for form in ("NFC", "NFD"))]
        found = self._query(
            f"""SELECT {rows.ENTRY}, written, wiki FROM {_WITH_NOTES}
                WHERE links.source = ? AND name {_LISTED} AND (wiki OR ? OR target IN (?, ?, ?)) AND path != ?
                ORDER BY changed DESC LIMIT ?""",
            (location.source, json.dumps(names), bool(vault), *paths, location.path, MAX_BACKLINKS),
        )
        linking = {}
        for row in found:
            origin = Location(location.source, row["path"])
            if resolver.resolve(row["written"], origin, by_name=row["wiki"]) == location:
                linking[row["id"]] = row
        return list(map(self._entry, linking.values()))

    def affected_by(self, source: SourceName, relocation: Relocation) -> list[tuple[Location, Link]]:
        """Return each link whose meaning a move may change, with its note. The move may be past."""
        source, vaults = self._source(source), self.vaults(source)
        files = [*relocation.files, *relocation.files.values()]
        folders = [*relocation.folders, *relocation.folders.values()]
        files += (path for folder in folders for path in self._files_below(Location(source, folder)))
        pages = [vault.page_name(Location(source, path)) for vault in vaults if vault.slash for path in files]
        names = json.dumps(list(set(map(_name_of, files + pages))))
        select = f"SELECT path, written, wiki FROM {_WITH_NOTES} WHERE"
        found = self._query(f"{select} links.source = ? AND name {_LISTED}", (source, names))
        found += self._query(
            """SELECT entries.path, written, wiki FROM json_each(?) AS moved CROSS JOIN nodes
               ON nodes.source = ? AND folder = json_extract(moved.value, '$[0]')
               AND nodes.name = json_extract(moved.value, '$[1]')
               CROSS JOIN entries ON node = nodes.id CROSS JOIN links ON entry = entries.id""",
            (json.dumps([path.rpartition("/")[::2] for path in files]), source),
        )
        # A path may also lead to a folder, or to a file that no scan lists.
        for folder in folders:
            sql = f"{select} links.source = ? AND target >= ? AND target < ? || '0'"
            found += self._query(sql, (source, folder, folder))
        distinct = dict.fromkeys(map(tuple, found))
        return [(Location(source, path), Link(written, bool(wiki))) for path, written, wiki in distinct]

    def unread(self, source: SourceName, limit: int) -> list[Location]:
        """Return the newest notes that wait to be read, whose links may thus be missing here."""
        sql = f"""SELECT folder, name FROM nodes INDEXED BY nodes_unread WHERE source = ? AND unread
                  AND ({" OR ".join(f"name LIKE '%{ending}'" for ending in LINKING_SUFFIXES)})
                  ORDER BY modified DESC LIMIT ?"""
        found = self._query(sql, (self._source(source), limit))
        return [Location(source, folder).child(name) for folder, name in found]

    def any_in(self, source: SourceName) -> bool:
        return bool(self._value("SELECT 1 FROM links WHERE source = ? LIMIT 1", (self._source(source),)))

    def _files_below(self, folder: Location) -> list[str]:
        sql = f"SELECT folder || '/' || name FROM nodes WHERE type = 'file' AND {rows.BELOW}"
        return [row[0] for row in self._query(sql, self._place(folder))]

    def _names_for(self, location: Location, vault: Vault | None) -> list[str]:
        names = [location.name]
        if vault and is_logseq(vault):
            sql = """SELECT name FROM names JOIN entries ON id = entry
                     WHERE entries.source = ? AND path = ? AND NOT part"""
            names += [vault.page_name(location), *(row[0] for row in self._query(sql, self._place(location)))]
        return list(map(_name_of, names))

    def _declaring(self, source: SourceName, name: str) -> list[Location]:
        sql = """SELECT path FROM names CROSS JOIN entries ON id = entry
                 WHERE names.source = ? AND name = ? ORDER BY path"""
        return [Location(source, row[0]) for row in self._query(sql, (self._source(source), fold_path(name)))]

    def _may_exist(self, location: Location) -> bool:
        """Tell whether a path is listed, or lies in a folder that scans pass over."""
        if not location.path or self.node(location):
            return True
        for folder in reversed(location.parent.lineage):
            if self.size(folder) is not None:
                return False
            if node := self.node(folder):
                return node.is_folder
        return False


def put(connection: sqlite3.Connection, entry: Entry, *, is_new: bool) -> None:
    source = entry.location.source
    for table in () if is_new else ("links", "names"):
        connection.execute(f"DELETE FROM {table} WHERE entry = ?", (entry.id,))
    if entry.links:
        connection.executemany(_INSERT, _rows(entry))
    if entry.names:
        names = [(entry.id, source, fold_path(name), name) for name in entry.names]
        connection.executemany("INSERT OR IGNORE INTO names VALUES (?, ?, ?, ?)", names)


def resolve_again(connection: sqlite3.Connection, source: SourceName, entries: list[str]) -> None:
    """Work out anew where the paths lead that are written in these entries, which have moved."""
    found = connection.execute(
        f"SELECT links.rowid, links.*, path FROM {_WITH_NOTES} WHERE entry {_LISTED} AND NOT wiki",
        (json.dumps(entries),),
    )
    for rowid, entry, _, written, target, *rest, path in found.fetchall():
        location = Location(source, path).resolve(written)
        if (now := location and location.path) != target:
            # Not an update, as the triggers are to queue what has lost or gained keywords.
            connection.execute("DELETE FROM links WHERE rowid = ?", (rowid,))
            connection.execute(_INSERT, (entry, source, written, now, *rest))


def _rows(entry: Entry) -> Iterable[tuple[object, ...]]:
    for link in entry.links:
        location = None if link.wiki else entry.location.resolve(link.target)
        names = (link.target, location and location.path, _name_of(link.target))
        yield entry.id, entry.location.source, *names, link.wiki, json.dumps(link.keywords)


def _name_of(path: str) -> str:
    """Return what a link and the file that it may mean have in common: a folded name without `.md`."""
    return fold_path(path.rstrip("/").rpartition("/")[2]).removesuffix(".md")
