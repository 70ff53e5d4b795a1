"""This table holds the links between files."""

import json
import sqlite3

from pocketleaf.catalog import rows
from pocketleaf.catalog.queries import Queries
from pocketleaf.model import Entry, Link, Location

MAX_BACKLINKS = 200


class Links(Queries):
    def to(self, location: Location) -> list[tuple[Entry, Link]]:
        """Return what may point at a file. A wiki link matches by name alone, so it may mean a namesake."""
        found = self._query(
            f"""SELECT {rows.ENTRY}, written, wiki FROM links JOIN entries ON entries.id = links.entry
                WHERE links.source = ? AND target IN (?, ?) AND path != ? ORDER BY changed DESC LIMIT ?""",
            (*self._place(location), _wiki_target(location.name), location.path, MAX_BACKLINKS),
        )
        return [(self._entry(row), Link(row["written"], bool(row["wiki"]))) for row in found]


def put(connection: sqlite3.Connection, entry: Entry) -> None:
    connection.execute("DELETE FROM links WHERE entry = ?", (entry.id,))
    for link in entry.links:
        if target := _target(entry.location, link):
            connection.execute(
                "INSERT INTO links VALUES (?, ?, ?, ?, ?, ?)",
                (entry.id, entry.location.source, link.target, target, link.wiki, json.dumps(link.keywords)),
            )


def _target(origin: Location, link: Link) -> str | None:
    if link.wiki:
        return _wiki_target(link.target)
    location = origin.resolve(link.target)
    return location.path if location else None


def _wiki_target(name: str) -> str:
    """Return the key of a wiki link, which starts with a slash so that no path equals it."""
    return "/" + name.rpartition("/")[2].casefold().removesuffix(".md")
