"""Recall and the agents' tools ask these queries of the catalog."""

import json
from collections.abc import Sequence

from pocketleaf.catalog import rows
from pocketleaf.catalog.queries import Queries
from pocketleaf.database import marks
from pocketleaf.model import Entry, Kind, Location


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

    def within(self, ids: Sequence[str], project: str, namespace: str) -> list[str]:
        """Keep the ids of this namespace, and of this project or of none. An empty name keeps all."""
        found = self._allowed(
            """SELECT entries.id, source
               FROM json_each(:ids) AS wanted CROSS JOIN entries ON entries.id = value
               WHERE (:project = '' OR project COLLATE NOCASE IN (:project, ''))
                 AND (:namespace = '' OR json_extract(facts, '$.namespace') = :namespace COLLATE NOCASE)
               ORDER BY wanted.key""",
            {"ids": json.dumps(ids), "project": project, "namespace": namespace},
        )
        return [row[0] for row in found]

    def keywords(self, folded: str) -> list[tuple[str, Location, str]]:
        """Return links' keywords that may be in a text, each with its entry's id and its target."""
        found = self._query(
            f"""SELECT entry, source, target, value
                FROM links INDEXED BY links_with_keywords, json_each(keywords)
                WHERE keywords != '[]' AND NOT wiki AND source IN ({marks(self._sources)})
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
