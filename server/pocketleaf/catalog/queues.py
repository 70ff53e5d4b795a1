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


@dataclass(frozen=True)
class MeaningState:
    # The model is being downloaded or opened.
    starting: bool = False
    waiting: int = 0
    # Why there is no model.
    problem: str | None = None

    @property
    def busy(self) -> bool:
        return self.starting or bool(self.waiting)


class MeaningQueue:
    """It fills even while search by meaning is off, so that nothing is missed when that is turned on."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def set_model(self, *, ready: bool, problem: str | None = None) -> None:
        self._database.execute("UPDATE meta SET model_ready = ?, model_problem = ?", (ready, problem))

    def first(self, limit: int) -> list[Queued]:
        found = self._database.query(
            "SELECT ticket, entry FROM meaning_queue ORDER BY urgency DESC, changed DESC LIMIT ?", (limit,)
        )
        return [Queued(*row) for row in found]

    def done(self, items: Sequence[Queued]) -> None:
        with self._database.transaction() as connection:
            connection.executemany(
                "DELETE FROM meaning_queue WHERE ticket = ?", [(one.ticket,) for one in items]
            )

    def add_everything(self) -> None:
        self._database.execute(
            """REPLACE INTO meaning_queue (entry, urgency, changed)
               SELECT * FROM by_urgency WHERE id IN (SELECT entry FROM texts)"""
        )

    def entry_ids(self) -> set[str]:
        return {row[0] for row in self._database.query("SELECT entry FROM texts")}
