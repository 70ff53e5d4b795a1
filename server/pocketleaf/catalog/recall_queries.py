"""Recall and the agents' tools ask these queries of the catalog."""

import json
from collections.abc import Collection, Sequence
from typing import NamedTuple

from pocketleaf.catalog import rows
from pocketleaf.catalog.memory_queries import EntryFilter
from pocketleaf.catalog.projects import PLAIN_KINDS
from pocketleaf.catalog.queries import Queries
from pocketleaf.content.cues import Strength
from pocketleaf.database import marks
from pocketleaf.model import Entry, Kind, Location

# As `is_recalled` in memory/recall/ has it.
_NO_OWN_DIARY = (
    "(kind != 'diary' OR agent != '' OR sort != '' OR json_type(facts, '$.has_reasoning') IS NOT NULL)"
)
# What so many memories of all projects quote in passing says nothing about any of them.
_COMMONPLACE = 40


class CueRow(NamedTuple):
    entry: str
    cue: str
    strength: Strength
    # Of the entry's content.
    digest: str


class RecallQueries(Queries):
    def unindexed(self, kinds: Sequence[Kind], limit: int) -> list[str]:
        """Return the ids of what changed so lately that the index may not have it yet."""
        found = self._query(
            f"""SELECT id FROM entries WHERE id IN (
                    SELECT entry FROM (SELECT entry FROM index_queue ORDER BY priority DESC LIMIT ?)
                    UNION SELECT entry FROM (SELECT entry FROM index_queue ORDER BY ticket DESC LIMIT ?)
                ) AND NOT part
                  AND +source IN ({marks(self._sources)}) AND +kind IN ({marks(kinds)})""",
            (limit, limit, *self._sources, *kinds),
        )
        return [row[0] for row in found]

    def recalled(
        self, kinds: Sequence[Kind], clues: Sequence[str] | None, namespace: str, *, own_diary: bool
    ) -> list[str]:
        """Return the ids of the entries of these kinds and projects, and of the namespace if one is named."""
        where, parameters = _filter(kinds, clues).where(self._sources)
        where += "" if own_diary else f" AND {_NO_OWN_DIARY}"
        where += " AND json_extract(facts, '$.namespace') = ? COLLATE NOCASE" if namespace else ""
        index = "entries_on_shelf" if PLAIN_KINDS.isdisjoint(kinds) else "entries_of_kind"
        found = self._value(
            f"SELECT group_concat(id, ' ') FROM entries INDEXED BY {index} WHERE {where}",
            [*parameters, namespace] if namespace else parameters,
        )
        return str(found or "").split()

    def within(self, ids: Sequence[str], clues: Sequence[str] | None, namespace: str = "") -> list[str]:
        """Keep the ids of these projects, and of this namespace if one is named."""
        found = self._allowed(
            """SELECT entries.id, source, clue
               FROM json_each(:ids) AS wanted CROSS JOIN entries ON entries.id = value
               WHERE :namespace = '' OR json_extract(facts, '$.namespace') = :namespace COLLATE NOCASE
               ORDER BY wanted.key""",
            {"ids": json.dumps(ids), "namespace": namespace},
        )
        return [row["id"] for row in found if clues is None or row["clue"] in clues]

    def cues(self, keys: Collection[str]) -> list[tuple[str, str]]:
        """Return the distinct cues under these keys, also of hidden entries. `with_cue` leaves those out."""
        # Stepping from one cue to the next spares reading the rows of all that quote `git status`.
        found = self._query(
            """WITH RECURSIVE found(key, cue) AS (
                   SELECT value, '' FROM json_each(?)
                   UNION ALL
                   SELECT key, (SELECT min(cue) FROM cues WHERE key = found.key AND cue > found.cue)
                   FROM found WHERE cue IS NOT NULL
               ) SELECT key, cue FROM found WHERE cue != ''""",
            [json.dumps(list(keys))],
        )
        return [(key, cue) for key, cue in found]

    def with_cue(self, key: str, cue: str, clues: Sequence[str] | None) -> list[CueRow]:
        """Return these projects' entries that have a cue, but none that only quote a commonplace one."""
        select = f"""SELECT entry, strength, digest, clue FROM cues CROSS JOIN entries ON id = entry
                     WHERE cues.key = ? AND cue = ? AND +source IN ({marks(self._sources)})"""
        found = self._query(
            f"""{select} AND strength > {Strength.QUOTED}
                UNION ALL SELECT * FROM ({select} AND strength = {Strength.QUOTED} LIMIT {_COMMONPLACE})""",
            [key, cue, *self._sources] * 2,
        )
        is_commonplace = sum(row["strength"] == Strength.QUOTED for row in found) == _COMMONPLACE
        return [
            CueRow(entry, cue, Strength(strength), digest)
            for entry, strength, digest, clue in found
            if (clues is None or clue in clues) and not (is_commonplace and strength == Strength.QUOTED)
        ]

    def quoted_by(self, entry_id: str) -> list[str]:
        found = self._allowed(
            """SELECT DISTINCT cue, source FROM cues JOIN entries ON id = entry
               WHERE entry = ? AND strength < ? ORDER BY strength DESC, cue""",
            (entry_id, Strength.STATED),
        )
        return [row[0] for row in found]

    def without_cues(self, clues: Sequence[str] | None) -> list[str]:
        """Return the ids of the memories and decisions that have one subject and no cues, newest first."""
        where, parameters = _filter([Kind.MEMORY, Kind.DECISION], clues).where(self._sources)
        found = self._query(
            f"""SELECT id FROM entries WHERE {where} AND json_type(facts, '$.startup_bytes') IS NULL
                AND json_type(facts, '$.when') IS NULL AND json_type(facts, '$.before') IS NULL
                ORDER BY kind DESC, moment DESC, id""",
            parameters,
        )
        return [row[0] for row in found]

    def read_at_startup(self, agents: Sequence[str], clues: Sequence[str]) -> list[str]:
        found = self._allowed(
            f"""SELECT id, source, clue FROM entries INDEXED BY entries_at_startup
                WHERE json_type(facts, '$.startup_bytes') IS NOT NULL AND agent IN ({marks(agents)})""",
            agents,
        )
        return [row["id"] for row in found if row["clue"] in clues]

    def keywords(self, folded: str) -> list[tuple[str, Location, str]]:
        """Return links' keywords that may be in a text, each with its entry's id and its target."""
        found = self._query(
            f"""SELECT entry, source, target, value
                FROM links INDEXED BY links_with_keywords, json_each(keywords)
                WHERE keywords != '[]' AND target IS NOT NULL AND source IN ({marks(self._sources)})
                AND (instr(?, lower(substr(value, 1, 3))) OR substr(value, 1, 3) GLOB '*[^a-zA-Z]*')""",
            (*self._sources, folded),
        )
        return [
            (entry, self._sources.stored(source, target), keyword) for entry, source, target, keyword in found
        ]

    def superseding(self, source: str) -> list[Entry]:
        """Return the entries that name what they replace. What `remember` replaced is in state.db."""
        return self._entries(
            f"""SELECT {rows.ENTRY} FROM entries INDEXED BY entries_superseding
                WHERE source = ? AND json_type(facts, '$.supersedes') IS NOT NULL
                AND json_type(facts, '$.remembered_by') IS NULL""",
            (self._source(source),),
        )

    def parts(self, entry: Entry) -> list[Entry]:
        """Return the parts of an entry's file in order, without tools' output."""
        return self._entries(
            f"""SELECT {rows.ENTRY} FROM entries WHERE part AND weight >= 1
                AND node = (SELECT node FROM entries WHERE id = ?) ORDER BY rowid""",
            (entry.id,),
        )

    def around(self, entry: Entry, kinds: Sequence[Kind], each_way: int) -> list[Entry]:
        """Return the entry with those nearest in time before and after it, oldest first."""
        found = [
            row
            for kind in kinds
            for relation, order in (("<", "DESC"), (">", "ASC"))
            for row in self._query(
                f"""SELECT {rows.ENTRY}, '{relation}' AS side FROM entries
                    WHERE kind = ? AND NOT part AND +source IN ({marks(self._sources)})
                    AND (moment, id) {relation} (SELECT moment, id FROM entries WHERE id = ?)
                    ORDER BY moment {order}, id {order} LIMIT ?""",
                (kind, *self._sources, entry.id, each_way),
            )
        ]
        found.sort(key=lambda row: (row["moment"], row["id"]))
        before, after = ([self._entry(row) for row in found if row["side"] == side] for side in "<>")
        return [*before[-each_way:], entry, *after[:each_way]]


def _filter(kinds: Sequence[Kind], clues: Sequence[str] | None) -> EntryFilter:
    return EntryFilter(kinds, project=None if clues is None else tuple(clues))
