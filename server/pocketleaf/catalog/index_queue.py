"""What the index still has to learn. An item leaves only after the index has committed it."""

from collections.abc import Sequence
from dataclasses import dataclass

from pocketleaf.database import Database


@dataclass(frozen=True)
class Queued:
    # An entry that changes again gets a new ticket, and so stays in the queue.
    ticket: int
    entry_id: str


class IndexQueue:
    def __init__(self, database: Database) -> None:
        self._database = database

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
