"""This table holds how each source stood when it was last tried."""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from hashlib import sha256

from pocketleaf.catalog.file import CatalogDamaged
from pocketleaf.catalog.ocr_queue import OcrState
from pocketleaf.catalog.queries import Queries
from pocketleaf.catalog.queues import SemanticState
from pocketleaf.content.text import clean
from pocketleaf.database import Table, marks
from pocketleaf.model import SourceName, SourceSet

SUDDENLY_EMPTY = (
    "The folder is suddenly empty, as a disk that is not mounted would be. Its entries are kept until it "
    "holds something again, or the owner confirms under Sources that it is empty."
)


@dataclass(frozen=True)
class SourceState:
    name: SourceName
    identity: str = ""
    error: str | None = None
    scanned: float | None = None
    ticket: str | None = None
    files: int = 0
    unread: int = 0
    warning: str | None = None
    # The owner has said so, and the root has held nothing since.
    is_confirmed_empty: bool = False

    @property
    def online(self) -> bool:
        return self.error is None

    @property
    def is_suddenly_empty(self) -> bool:
        return self.error == SUDDENLY_EMPTY


class Progress(Queries):
    """These queries tell how far scanning and indexing have come."""

    def sources(self) -> list[SourceState]:
        sql = """SELECT id, identity, error, scanned, ticket, files, unread, warning, is_confirmed_empty
                 FROM sources"""
        known = {row[0]: row[1:] for row in self._query(sql)}
        return [SourceState(name, *known.get(name.id, ())) for name in self._sources]

    def source(self, name: str) -> SourceState:
        wanted = self._source(name)
        return next(state for state in self.sources() if state.name == wanted)

    def waiting_for_index(self) -> int:
        return self._queued("index_queue")

    def meaning(self) -> SemanticState:
        ready, problem = next(iter(self._query("SELECT model_ready, model_problem FROM meta")), (False, None))
        return (
            SemanticState(problem=problem)
            if problem
            else SemanticState(not ready, self._queued("vector_queue"))
        )

    def ocr(self) -> OcrState:
        sql = f"""SELECT count(*) FROM nodes INDEXED BY nodes_for_ocr WHERE ocr = '' AND source IN (
                      SELECT id FROM sources WHERE error IS NULL AND id IN ({marks(self._sources)}))"""
        return OcrState(self._value(sql, [*self._sources]) or 0, self._value("SELECT ocr_problem FROM meta"))

    def _queued(self, queue: str) -> int:
        """Count a queue's entries. Even a count would tell that someone is writing in a hidden source."""
        sources = f"({marks(self._sources)})"
        others = f"SELECT 1 FROM sources WHERE id NOT IN {sources}"
        if self._sources.excluded or self._value(others, [*self._sources]):
            # CROSS starts from the queue, which is mostly empty.
            sql = f"SELECT count(*) FROM {queue} CROSS JOIN entries ON id = entry WHERE source IN {sources}"
            return int(self._value(sql, [*self._sources]) or 0)
        return int(self._value(f"SELECT count(*) FROM {queue}") or 0)


class Sources(Table):
    def keep_only(self, urls: Mapping[SourceName, str]) -> None:
        """Forget the sources that are no longer configured, were renamed, or lie at another address."""
        wanted = {(name.id, str(name), sha256(clean(url).encode()).hexdigest()) for name, url in urls.items()}
        with self._database.transaction() as connection:
            known = set(map(tuple, connection.execute("SELECT id, name, address FROM sources")))
            connection.executemany("DELETE FROM sources WHERE id = ?", [row[:1] for row in known - wanted])
            connection.executemany("INSERT INTO sources (id, name, address) VALUES (?, ?, ?)", wanted - known)

    def names(self) -> SourceSet:
        """Return the sources that were last indexed, for a command that does not know the configuration."""
        return SourceSet(SourceName(*row) for row in self._database.query("SELECT name, id FROM sources"))

    def identities(self) -> dict[str, str]:
        """Return each source's identity by its id, or none while the catalog is being made again."""
        try:
            return dict(map(tuple, self._database.query("SELECT id, identity FROM sources")))
        except CatalogDamaged:
            return {}

    def offline(self) -> set[str]:
        """Return the ids of the sources whose last scan failed."""
        try:
            return {row[0] for row in self._database.query("SELECT id FROM sources WHERE error IS NOT NULL")}
        except CatalogDamaged:
            return set()

    def reached(self, name: SourceName, identity: str) -> None:
        self._database.execute("UPDATE sources SET error = NULL, identity = ? WHERE id = ?", (identity, name))

    def scanned(self, name: SourceName, ticket: str, warning: str | None = None) -> None:
        self._database.execute(
            "UPDATE sources SET error = NULL, scanned = ?, ticket = ?, warning = ? WHERE id = ?",
            (time.time(), ticket, warning, name),
        )

    def confirm_empty(self, name: SourceName, *, holds: bool = True) -> None:
        sql = "UPDATE sources SET is_confirmed_empty = ? AND error IS ? WHERE id = ?"
        self._database.execute(sql, (holds, SUDDENLY_EMPTY, name))

    def caught_up(self, name: SourceName, ticket: str) -> None:
        self._database.execute("UPDATE sources SET ticket = ? WHERE id = ?", (ticket, name))

    def failed(self, name: SourceName, ticket: str, error: str) -> None:
        self._database.execute("UPDATE sources SET error = ?, ticket = ? WHERE id = ?", (error, ticket, name))
