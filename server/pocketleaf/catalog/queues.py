"""These queues hold the entries that wait for the index or for vectors. One leaves once that is committed."""

from collections.abc import Sequence
from dataclasses import dataclass

from pocketleaf.database import Table


@dataclass(frozen=True)
class Queued:
    # An entry that changes again gets a new ticket, and so stays in the queue.
    ticket: int
    entry_id: str
    # The entry's time in seconds, if nothing else of it has changed.
    new_time: float | None = None
    # The ids that the index may have it under, from before its folder was renamed.
    former_ids: tuple[str, ...] = ()


class _Queue(Table):
    _table: str

    def done(self, items: Sequence[Queued]) -> None:
        with self._database.transaction() as connection:
            connection.executemany(
                f"DELETE FROM {self._table} WHERE ticket = ?", [(item.ticket,) for item in items]
            )


class IndexQueue(_Queue):
    _table = "index_queue"

    def newest(self, limit: int) -> list[Queued]:
        found = self._database.query(
            """SELECT ticket, entry, iif(only_time, (SELECT moment FROM entries WHERE id = entry), NULL),
                      (SELECT group_concat(entry) FROM index_queue WHERE new_id = queued.entry)
               FROM index_queue AS queued ORDER BY priority DESC LIMIT ?""",
            (limit,),
        )
        return [
            Queued(ticket, entry, time, tuple(former.split(",")) if former else ())
            for ticket, entry, time, former in found
        ]

    def add_everything(self) -> None:
        self._database.execute(
            "REPLACE INTO index_queue (entry, priority) SELECT id, changed FROM entries WHERE digest != ''"
        )


@dataclass(frozen=True)
class SemanticState:
    # The model is being downloaded or opened.
    starting: bool = False
    waiting: int = 0
    # Why there is no model.
    problem: str | None = None

    @property
    def busy(self) -> bool:
        return self.starting or bool(self.waiting)


class VectorQueue(_Queue):
    """It fills even while search by meaning is off, so that nothing is missed when that is turned on."""

    _table = "vector_queue"

    def set_model(self, *, ready: bool, problem: str | None = None) -> None:
        self._database.execute("UPDATE meta SET model_ready = ?, model_problem = ?", (ready, problem))

    def first(self, limit: int) -> list[Queued]:
        found = self._database.query(
            "SELECT ticket, entry FROM vector_queue ORDER BY urgency DESC, changed DESC LIMIT ?", (limit,)
        )
        return [Queued(*row) for row in found]

    def add_everything(self) -> None:
        self._database.execute(
            """REPLACE INTO vector_queue (entry, urgency, changed)
               SELECT * FROM by_urgency WHERE id IN (SELECT entry FROM texts)"""
        )

    def entry_ids(self) -> set[str]:
        return {row[0] for row in self._database.query("SELECT entry FROM texts")}
