"""This table holds the files and the types of memory whose changes a person lets pass without review."""

import sqlite3
from dataclasses import dataclass

from pocketleaf.model import Entry, Location, SourceSet


@dataclass(frozen=True)
class PassRule:
    # A file, or with `type` the root of the source in which memories of that type pass.
    location: Location
    type: str = ""

    @classmethod
    def for_type_of(cls, entry: Entry) -> "PassRule":
        return cls(Location(entry.location.source), entry.facts.type.lower())


class PassTable:
    def __init__(self, connection: sqlite3.Connection, sources: SourceSet) -> None:
        self._sources = sources
        self._run = connection.execute

    def all(self) -> list[PassRule]:
        rows = self._run("SELECT source, path, type FROM pass_rules ORDER BY rowid DESC")
        rules = (
            PassRule(self._sources.stored(source, path), name)
            for source, path, name in rows
            if self._sources.with_id(source)
        )
        return [rule for rule in rules if rule.location in self._sources]

    def covers(self, *versions: Entry) -> bool:
        """Tell whether a change passes. An entry can't get past review by taking on another type."""
        sql = "SELECT 1 FROM pass_rules WHERE source = ?1 AND (path = ?2 OR (type = ?3 AND type != ''))"
        return all(
            self._run(sql, (each.location.source, each.location.path, each.facts.type.lower())).fetchone()
            for each in versions
        )

    def add(self, rule: PassRule) -> None:
        self._run("INSERT OR IGNORE INTO pass_rules VALUES (?, ?, ?)", self._row(rule))

    def remove(self, rule: PassRule) -> None:
        self._run("DELETE FROM pass_rules WHERE (source, path, type) = (?, ?, ?)", self._row(rule))

    def _row(self, rule: PassRule) -> tuple[str, str, str]:
        return self._sources.named(rule.location.source), rule.location.path, rule.type
