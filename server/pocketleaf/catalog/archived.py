"""These queries tell archived conversations from those that their agent still has."""

from pocketleaf.catalog import rows
from pocketleaf.catalog.conversations import NOT_FOLDED
from pocketleaf.catalog.queries import Queries
from pocketleaf.database import marks
from pocketleaf.model import ARCHIVED, Entry, Location, SourceName

_PATH = "ltrim(folder || '/' || name, '/')"
_IS_ARCHIVED = f"type = 'file' AND version GLOB '{ARCHIVED}*'"


class Archived(Queries):
    def latest(self, before: tuple[float, str] | None, limit: int) -> list[Entry]:
        """Return archived conversations, by their last message, without the subagents that fold away."""
        return self._entries(
            f"""SELECT {rows.ENTRY} FROM entries WHERE {self._condition()}
                {"AND (until, id) < (?, ?)" if before else ""} ORDER BY until DESC, id DESC LIMIT ?""",
            (*self._sources, *(before or ()), limit),
        )

    def count(self) -> int:
        return int(
            self._value(f"SELECT count(*) FROM entries WHERE {self._condition()}", [*self._sources]) or 0
        )

    def ended_before(self, moment: float) -> list[Entry]:
        sql = f"SELECT {rows.ENTRY} FROM entries WHERE {self._condition()} AND until < ?"
        return self._entries(sql, (*self._sources, moment))

    def holds(self, location: Location) -> bool:
        self._source(location.source)
        sql = f"SELECT 1 FROM nodes WHERE source = ? AND folder = ? AND name = ? AND {_IS_ARCHIVED}"
        return bool(self._value(sql, rows.place(location)))

    def not_yet(self, source: SourceName) -> list[str]:
        """Return the paths of a source's transcripts that are not archived, oldest first."""
        sql = f"""SELECT {_PATH} FROM nodes WHERE source = ? AND format = 'transcript'
                  AND NOT ({_IS_ARCHIVED}) ORDER BY modified"""
        return [row[0] for row in self._query(sql, (self._source(source),))]

    def _condition(self) -> str:
        return f"""key = '' AND {NOT_FOLDED} AND node IN (
                       SELECT id FROM nodes INDEXED BY nodes_archived
                       WHERE source IN ({marks(self._sources)}) AND {_IS_ARCHIVED})"""
