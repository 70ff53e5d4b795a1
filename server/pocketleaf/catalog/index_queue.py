"""What the index still has to learn. An item leaves only after the index has committed it."""

from collections.abc import Sequence
from dataclasses import dataclass

from pocketleaf.database import Database, marks


@dataclass(frozen=True)
class Queued:
    # An entry that changes again gets a new ticket, and so stays in the queue.
    ticket: int
    entry_id: str


class IndexQueue:
    def __init__(self, database: Database) -> None:
        self._database = database

    def __len__(self) -> int:
        return self.waiting(None)

    def waiting(self, sources: Sequence[str] | None) -> int:
        return count_queued(self._database, "index_queue", sources)

    def newest(self, limit: int) -> list[Queued]:
        found = self._database.query(
            "SELECT ticket, entry FROM index_queue ORDER BY priority DESC LIMIT ?", (limit,)
        )
        return [Queued(*row) for row in found]

    def done(self, items: Sequence[Queued]) -> None:
        with self._database.transaction() as connection:
            connection.executemany(
                "DELETE FROM index_queue WHERE ticket = ?", [(item.ticket,) for item in items]
            )

    def add_everything(self) -> None:
        self._database.execute(
            "REPLACE INTO index_queue (entry, priority) SELECT id, changed FROM entries WHERE digest != ''"
        )


def count_queued(database: Database, queue: str, sources: Sequence[str] | None) -> int:
    """In these sources, or in all."""
    if sources is None:
        return int(database.value(f"SELECT count(*) FROM {queue}"))
    # CROSS starts from the queue, which is mostly empty.
    sql = f"SELECT count(*) FROM {queue} CROSS JOIN entries ON id = entry WHERE source IN ({marks(sources)})"
    return int(database.value(sql, sources))
