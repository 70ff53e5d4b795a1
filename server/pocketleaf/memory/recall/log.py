"""These tables record what agents were given, and what the person thought of it."""

import json
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from enum import StrEnum
from typing import NamedTuple

from pocketleaf.database import marks
from pocketleaf.errors import NoSpace
from pocketleaf.state.grant import GrantedTable

KEPT_DAYS = 90

# What a recall rested on: see feedback.py.
Evidence = frozenset[str]


class Occasion(StrEnum):
    # The agent called the tool `recall`.
    ASKED = "asked"
    START = "start"
    PROMPT = "prompt"
    TOOL_CALL = "tool call"
    STOP = "stop"


class RecallRecord(NamedTuple):
    entry: str
    occasion: Occasion
    # Of the statements that were given.
    digests: Sequence[str]
    evidence: Evidence = frozenset()
    asker: str = ""
    time: float = 0.0


class RecallLog(GrantedTable):
    def add(
        self, records: Sequence[RecallRecord], asker: str, conversation: str = "", session: str = ""
    ) -> None:
        now = time.time()
        rows = [
            (each.entry, each.occasion, " ".join(each.digests), json.dumps(sorted(each.evidence)))
            for each in records
        ]
        with suppress(NoSpace), self._database.transaction() as connection:
            connection.execute("DELETE FROM recalls WHERE time < ?", (now - KEPT_DAYS * 24 * 3600,))
            connection.executemany(
                """INSERT INTO recalls (entry, occasion, digests, evidence, account, asker, conversation,
                                        session, time) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)""",
                [(*row, self._account.id, asker, conversation, session, now) for row in rows],
            )

    def is_in_use(self) -> bool:
        """Tell whether the hook has lately given any account's agents anything."""
        return bool(
            self._database.value("SELECT 1 FROM recalls WHERE occasion != ? LIMIT 1", [Occasion.ASKED])
        )

    def in_conversation(self, conversation: str) -> list[RecallRecord]:
        """Return what a conversation was given since it last started afresh."""
        return self._records("conversation = ? AND conversation != ''", conversation)

    def reset_conversation(self, conversation: str) -> None:
        self._database.note(
            """UPDATE recalls SET conversation = ''
               WHERE conversation = ? AND conversation != '' AND account = ?""",
            (conversation, self._account.id),
        )

    def given_to(self, session: str) -> list[RecallRecord]:
        """Return all that a conversation and its subagents were given, oldest first."""
        return self._records("session = ? AND session != ''", session)

    def latest(self, entry: str, limit: int) -> list[RecallRecord]:
        return self._records("entry = ?", entry, f"time DESC LIMIT {limit}")

    def counts(self, entries: Sequence[str]) -> dict[str, int]:
        found = self._database.query(
            f"""SELECT entry, count(*) FROM recalls WHERE entry IN ({marks(entries)}) AND account = ?
                GROUP BY entry""",
            (*entries, self._account.id),
        )
        return {row[0]: row[1] for row in found}

    def _records(self, condition: str, value: str, order: str = "rowid") -> list[RecallRecord]:
        found = self._database.query(
            f"""SELECT entry, occasion, digests, evidence, asker, time FROM recalls
                WHERE {condition} AND account = ? ORDER BY {order}""",
            (value, self._account.id),
        )
        return [
            RecallRecord(entry, Occasion(occasion), digests.split(), frozenset(json.loads(evidence)), *rest)
            for entry, occasion, digests, evidence, *rest in found
        ]


class Verdicts(GrantedTable):
    """A verdict changes only what its own account's agents are given."""

    def set(self, entry: str, session: str, evidence: Evidence, helped: bool | None) -> None:
        self._grant.require_review()
        key = (self._account.id, entry, session)
        if helped is None:
            self._database.execute(
                "DELETE FROM recall_verdicts WHERE (account, entry, session) = (?, ?, ?)", key
            )
        else:
            row = (*key, json.dumps(sorted(evidence)), helped, time.time())
            self._database.execute("REPLACE INTO recall_verdicts VALUES (?, ?, ?, ?, ?, ?)", row)

    def of(self, entries: Sequence[str]) -> list[tuple[str, Evidence, bool]]:
        """Return the entry, the evidence and whether it helped, of each verdict, oldest first."""
        found = self._database.query(
            f"""SELECT entry, evidence, helped FROM recall_verdicts
                WHERE account = ? AND entry IN ({marks(entries)}) ORDER BY time""",
            (self._account.id, *entries),
        )
        return [(entry, frozenset(json.loads(evidence)), bool(helped)) for entry, evidence, helped in found]

    def in_session(self, session: str) -> Mapping[str, bool]:
        found = self._database.query(
            "SELECT entry, helped FROM recall_verdicts WHERE account = ? AND session = ?",
            (self._account.id, session),
        )
        return {entry: bool(helped) for entry, helped in found}

    def clear(self, entry: str) -> None:
        self._grant.require_review()
        self._database.execute(
            "DELETE FROM recall_verdicts WHERE account = ? AND entry = ?", (self._account.id, entry)
        )
