"""These queries find conversations, their subagents, and the lists that their parts hold."""

import math
from collections.abc import Sequence

from pocketleaf.catalog import rows
from pocketleaf.catalog.memory_queries import EntryFilter, FilteredQueries
from pocketleaf.conversation_facts import ChunkFacts
from pocketleaf.database import marks
from pocketleaf.model import Entry, Location
from pocketleaf.serialization import loads

_IS_SUBAGENT = "json_type({}.facts, '$.conversation.subagent') IS NOT NULL"
# A condition on `entries` that leaves out each subagent whose parent is there to show it.
NOT_FOLDED = f"""(entries.kind != 'transcript' OR NOT {_IS_SUBAGENT.format("entries")} OR NOT EXISTS (
    SELECT 1 FROM entries AS parent
    WHERE parent.session = entries.session AND parent.session != '' AND parent.kind = 'transcript'
      AND +parent.source = entries.source AND NOT {_IS_SUBAGENT.format("parent")}))"""


class Conversations(FilteredQueries):
    def latest(
        self,
        entry_filter: EntryFilter,
        before: tuple[float, str] | None,
        limit: int,
        since: float = -math.inf,
    ) -> list[Entry]:
        """Return conversations by their last message, newest first, without the subagents that fold away."""
        condition = f"until >= ? AND key = '' AND {NOT_FOLDED}" + (
            " AND (until, id) < (?, ?)" if before else ""
        )
        return self._select(entry_filter, condition, (since, *(before or ())), limit, "until DESC, id DESC")

    def of_sessions(self, sessions: Sequence[str]) -> list[Entry]:
        """Return the conversations of these sessions and those of their subagents, oldest first."""
        return self._entries(
            f"""SELECT {rows.ENTRY} FROM entries
                WHERE session IN ({marks(sessions)}) AND session != '' AND +kind = 'transcript' AND key = ''
                ORDER BY moment, id""",
            sessions,
        )

    def chunks(self, location: Location) -> list[ChunkFacts]:
        """Return what the parts of a conversation list, in the order of the file."""
        found = self._query(
            """SELECT json_extract(facts, '$.chunk') AS listed FROM entries
               WHERE node = (SELECT node FROM entries WHERE source = ? AND path = ? AND NOT part)
                 AND listed IS NOT NULL ORDER BY json_extract(facts, '$.span[0]')""",
            self._place(location),
        )
        return [loads(ChunkFacts, row[0]) for row in found]
