"""These tables and queries hold what projects are worked out from: repositories, and entries' clues."""

import json
import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from pocketleaf.catalog.queries import Queries
from pocketleaf.content.secrets import mask
from pocketleaf.content.text import one_line
from pocketleaf.content.vault import Vault
from pocketleaf.database import Table, marks
from pocketleaf.model import Entry, Kind, Location, SourceName
from pocketleaf.serialization import dumps, loads
from pocketleaf.storage.repositories import GitFolder, GitLog

# A table of each `clue_or_source`, as `value`. Stepping from one to the next spares reading the entries.
ALL_CLUES = """(WITH RECURSIVE found (value) AS (
    SELECT min(clue_or_source) FROM entries WHERE NOT part
    UNION ALL SELECT (SELECT min(clue_or_source) FROM entries WHERE clue_or_source > value AND NOT part)
    FROM found WHERE value NOT NULL) SELECT value FROM found)"""
# The indexes for Memory and Diary leave these kinds out, and serve only a query that says so.
PLAIN_KINDS = frozenset((Kind.FILE, Kind.NOTE))
NOT_PLAIN = "kind NOT IN ('file', 'note')"
ANY_KIND = f"kind IN ({', '.join(repr(kind.value) for kind in Kind)})"


@dataclass(frozen=True)
class Root:
    """A Root is the top folder of a repository or of a vault."""

    # Absolute, on the source's computer.
    path: str
    git: GitFolder | None = None
    has_instructions: bool = False
    # Whether it has a README, a licence or a .gitignore, which a folder of many projects seldom has.
    has_readme: bool = False
    # Also set for an agent's own workspace. Neither is a repository, whatever else it holds.
    is_vault: bool = False
    vault: Vault | None = None


class Clue(NamedTuple):
    """A Clue is all that an entry says about its project. The column `clue` holds one as a JSON array."""

    source: str
    # The innermost root above the entry, by its path in the source.
    root: str | None
    folder: str
    name: str
    remote: str
    has_branch: bool
    is_memory: bool

    @classmethod
    def parse(cls, stored: str) -> Self:
        return cls(*json.loads(stored))

    @classmethod
    def of(cls, entry: Entry, root: str | None) -> Self:
        facts = entry.facts
        return cls(
            entry.location.source.id,
            None if facts.remembered_by or entry.kind is Kind.INSTRUCTIONS else root,
            facts.project_folder,
            facts.project,
            facts.remote,
            facts.branch not in ("", "HEAD"),
            entry.kind in (Kind.MEMORY, Kind.REFLECTION, Kind.SKILL, Kind.DIARY),
        )


class ProjectQueries(Queries):
    def version(self) -> str:
        """Return a text that changes whenever the answers below may."""
        return str(self._value("SELECT generation || ' ' || projects FROM meta"))

    def roots(self) -> dict[Location, Root]:
        found = self._allowed("SELECT source, path, facts FROM folders WHERE facts IS NOT NULL ORDER BY path")
        return {self._sources.stored(source, path): loads(Root, facts) for source, path, facts in found}

    def clues(self) -> dict[str, Clue]:
        """Return the distinct clues, by their stored form."""
        found = self._query(f"SELECT value FROM {ALL_CLUES} WHERE json_array_length(value) > 1")
        clues = {stored: Clue.parse(stored) for (stored,) in found}
        return {stored: clue for stored, clue in clues.items() if self._sources.with_id(clue.source)}

    def folders_encoded_as(self, source: SourceName, encoded: str) -> list[str]:
        """Return the folders whose path in the source gives this name when Claude Code encodes it."""
        sql = "SELECT path FROM folders WHERE source = ? AND path GLOB ?"
        return [row[0] for row in self._query(sql, (source, encoded.replace("-", "[^A-Za-z0-9]")))]

    def entry_ids(self, clues: Collection[str]) -> list[str]:
        sql = "SELECT id FROM entries WHERE clue_or_source IN (SELECT value FROM json_each(?)) AND NOT part"
        return [row[0] for row in self._query(sql, [json.dumps(list(clues))])]

    def clues_of(self, ids: Collection[str]) -> dict[str, str]:
        sql = "SELECT id, clue, source FROM entries WHERE id IN (SELECT value FROM json_each(?))"
        return {entry: clue for entry, clue, _ in self._allowed(sql, [json.dumps(list(ids))])}

    def last_changes(self, clues: Collection[str]) -> dict[str, float]:
        found = self._query(
            f"""SELECT value, (SELECT changed FROM entries INDEXED BY entries_by_change
                               WHERE clue_or_source = value AND {ANY_KIND} AND NOT part
                               ORDER BY changed DESC LIMIT 1) FROM json_each(?)""",
            [json.dumps(list(clues))],
        )
        return {clue: changed or 0.0 for clue, changed in found}

    def last_commits(self) -> dict[Location, float]:
        found = self._allowed(
            """SELECT source, path, (SELECT max(time) FROM commits WHERE source = folders.source
                                     AND path = folders.path)
               FROM folders WHERE facts IS NOT NULL"""
        )
        return {self._sources.stored(source, path): last or 0.0 for source, path, last in found}

    def counts(self, kinds: Sequence[Kind], clues: Collection[str]) -> dict[str, int]:
        """Count the entries of these kinds for each clue that has any, but no indexes, notes or files."""
        found = self._query(
            f"""SELECT clue, count(*) FROM entries INDEXED BY entries_on_shelf
                WHERE kind IN ({marks(kinds)}) AND clue IN (SELECT value FROM json_each(?))
                AND NOT part AND {NOT_PLAIN} AND sort != 'index' GROUP BY clue""",
            (*kinds, json.dumps(list(clues))),
        )
        return dict(map(tuple, found))


class Roots(Table):
    def log_versions(self, source: SourceName) -> dict[str, str]:
        """Return the version of each Git repository's stored commits. A worktree's are its repository's."""
        found = self._database.query(
            """SELECT path, log_version FROM folders INDEXED BY folders_that_are_roots
               WHERE facts IS NOT NULL AND source = ? AND json_type(facts, '$.git') = 'object'
               AND json_type(facts, '$.git.main') IS NULL""",
            (source,),
        )
        return dict(map(tuple, found))

    def set_log(self, folder: Location, log: GitLog) -> None:
        where, now = (folder.source, folder.path), time.time()
        with self._database.transaction() as connection:
            sql = "UPDATE folders SET log_version = ? WHERE source = ? AND path = ?"
            if connection.execute(sql, (log.version, *where)).rowcount:
                connection.execute("DELETE FROM commits WHERE source = ? AND path = ?", where)
                # A clock that runs ahead would otherwise hold its commits at the top of the feed.
                connection.executemany(
                    "REPLACE INTO commits VALUES (?, ?, ?, ?, ?)",
                    [
                        (*where, min(max(each.time, 1), now), each.id, one_line(mask(each.subject)))
                        for each in log.commits
                    ],
                )

    def set(self, folder: Location, root: Root | None) -> bool:
        """Record whether a listed folder is a root, and with that the root of all that lies below it.

        Return whether it has become or ceased to be a vault, or a vault's settings have changed.
        """
        facts = dumps(root) if root else None
        values = {"source": folder.source, "path": folder.path, "facts": facts}
        here = "source = :source AND path = :path"
        before = self._database.query(f"SELECT facts, root FROM folders WHERE {here}", values)
        if not before or before[0]["facts"] == facts:
            return False
        with self._database.transaction() as connection:
            connection.execute(f"UPDATE folders SET facts = :facts WHERE {here}", values)
            above = connection.execute(
                "SELECT root FROM folders WHERE source = ? AND path = ? AND path != ?",
                (folder.source, folder.parent.path, folder.path),
            ).fetchone()
            values |= {"old": before[0]["root"], "new": folder.path if root else above and above["root"]}
            for table in ("folders", "entries") if values["old"] != values["new"] else ():
                connection.execute(
                    f"""UPDATE {table} SET root = :new WHERE source = :source AND root IS :old
                        AND (:path IN ('', path) OR substr(path, 1, length(:path) + 1) = :path || '/')""",
                    values,
                )
        return loads(Root, before[0]["facts"] or '{"path": ""}').vault != (root.vault if root else None)
