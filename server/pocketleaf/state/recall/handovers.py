"""When entries were handed to an account's agents."""

import time
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from pocketleaf.database import marks
from pocketleaf.state.grant import GrantedTable

KEPT_DAYS = 90


class Handover(NamedTuple):
    asker: str
    by_hook: bool
    time: float


class Handovers(GrantedTable):
    def add(
        self,
        digests: Mapping[str, Iterable[str]],
        asker: str,
        hook_conversation: str | None,
    ) -> None:
        """`digests` are those of the statements, by entry."""
        now, conversation, by_hook = time.time(), hook_conversation or "", hook_conversation is not None
        with self._database.transaction() as connection:
            connection.execute("DELETE FROM recalls WHERE time < ?", (now - KEPT_DAYS * 24 * 3600,))
            connection.executemany(
                "INSERT INTO recalls VALUES (?, ?, ?, ?, ?, ?, ?)",
                [
                    (self._account.id, entry, " ".join(said), conversation, asker, by_hook, now)
                    for entry, said in digests.items()
                ],
            )

    def in_conversation(self, conversation: str) -> frozenset[str]:
        """The digests of the statements that it was given."""
        found = self._database.query(
            "SELECT digests FROM recalls WHERE conversation = ? AND conversation != '' AND account = ?",
            (conversation, self._account.id),
        )
        return frozenset(digest for row in found for digest in row[0].split())

    def start_afresh(self, conversation: str) -> None:
        self._database.execute(
            """UPDATE recalls SET conversation = ''
               WHERE conversation = ? AND conversation != '' AND account = ?""",
            (conversation, self._account.id),
        )

    def latest(self, entry: str, limit: int) -> list[Handover]:
        found = self._database.query(
            """SELECT asker, by_hook, time FROM recalls WHERE entry = ? AND account = ?
               ORDER BY time DESC LIMIT ?""",
            (entry, self._account.id, limit),
        )
        return [Handover(asker, bool(by_hook), when) for asker, by_hook, when in found]

    def counts(self, entries: Sequence[str]) -> dict[str, int]:
        found = self._database.query(
            f"""SELECT entry, count(*) FROM recalls WHERE entry IN ({marks(entries)}) AND account = ?
                GROUP BY entry""",
            (*entries, self._account.id),
        )
        return {row[0]: row[1] for row in found}
