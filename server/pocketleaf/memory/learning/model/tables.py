"""These tables hold what the model may read, what it has done, and how its work stands."""

import json
import time
from collections.abc import Iterable
from dataclasses import astuple, dataclass, fields
from enum import StrEnum

from pocketleaf.state.grant import GrantedTable

MAX_ATTEMPTS = 3
KEPT_SECONDS = 30 * 24 * 3600


class Job(StrEnum):
    CONVERSATION = "conversation"
    DIARY = "diary"
    WEEK = "week"
    CUES = "cues"
    PAIR = "pair"
    QUESTION = "question"


@dataclass(frozen=True)
class Progress:
    model: str
    asked: float
    served: float
    # The job of the call that is under way.
    doing: str
    # Why work has stopped, how often in a row it has, and when it goes on.
    problem: str
    failures: int
    retry_at: float

    @property
    def is_asked_for(self) -> bool:
        return self.asked > self.served


@dataclass(frozen=True)
class Call:
    id: int
    time: float
    job: str
    entry: str
    tokens: int
    # It is empty while the call is under way.
    outcome: str
    failed: bool


@dataclass(frozen=True)
class Judgement:
    model: str
    # "disagree", "both hold" or "unsure".
    verdict: str
    reason: str

    @property
    def sees_no_conflict(self) -> bool:
        return self.verdict == "both hold"


class ProgressTable(GrantedTable):
    def get(self) -> Progress:
        columns = ", ".join(each.name for each in fields(Progress))
        return Progress(*self._database.query(f"SELECT {columns} FROM model_progress")[0])

    def update(self, **changes: str | float) -> None:
        columns = ", ".join(f"{name} = :{name}" for name in changes)
        self._database.note(f"UPDATE model_progress SET {columns}", changes)


class ChosenSources(GrantedTable):
    def of(self, server: str) -> list[str] | None:
        stored = self._database.value("SELECT sources FROM model_sources WHERE server = ?", (server,))
        return None if stored is None else list(json.loads(stored))

    def set(self, server: str, ids: Iterable[str]) -> None:
        self._database.execute("REPLACE INTO model_sources VALUES (?, ?)", (server, json.dumps(list(ids))))


class Judgements(GrantedTable):
    """A pair's key can only be worked out from both texts, so a row is found only by one who reads both."""

    def of(self, pair: str) -> Judgement | None:
        sql = "SELECT model, verdict, reason FROM model_judgements WHERE pair = ?"
        return next((Judgement(*row) for row in self._database.query(sql, (pair,))), None)

    def set(self, pair: str, judgement: Judgement) -> None:
        self._database.execute(
            "REPLACE INTO model_judgements VALUES (?, ?, ?, ?)", (pair, *astuple(judgement))
        )


class Tasks(GrantedTable):
    def is_open(self, key: str) -> bool:
        """Tell whether a task is neither done nor set aside."""
        return not self._database.value(
            "SELECT done OR attempts >= ? FROM model_tasks WHERE key = ?", (MAX_ATTEMPTS, key)
        )

    def done_below(self, prefix: str) -> list[str]:
        """Return the rest of each key that starts with `prefix/`, of the tasks that are done."""
        found = self._database.query(
            "SELECT key FROM model_tasks WHERE done AND key > ? AND key < ?", (f"{prefix}/", f"{prefix}0")
        )
        return [row[0].removeprefix(f"{prefix}/") for row in found]

    def set_aside(self) -> list[str]:
        found = self._database.query("SELECT key FROM model_tasks WHERE attempts >= ?", (MAX_ATTEMPTS,))
        return [row[0] for row in found]

    def reply(self, key: str) -> str | None:
        reply: str | None = self._database.value("SELECT reply FROM model_tasks WHERE key = ?", (key,))
        return reply

    def store_reply(self, key: str, reply: str) -> None:
        self._database.execute(
            "INSERT INTO model_tasks (key, reply) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET reply = ?2",
            (key, reply),
        )

    def fail(self, key: str) -> None:
        self._database.execute(
            """INSERT INTO model_tasks (key, attempts) VALUES (?, 1)
               ON CONFLICT DO UPDATE SET attempts = attempts + 1""",
            (key,),
        )

    def finish(self, key: str) -> None:
        self._database.execute("REPLACE INTO model_tasks (key, done) VALUES (?, 1)", (key,))

    def reopen(self) -> None:
        """Give what was set aside one more try."""
        self._database.execute(
            "UPDATE model_tasks SET attempts = ?1 - 1 WHERE attempts >= ?1", (MAX_ATTEMPTS,)
        )


class Calls(GrantedTable):
    """Its rows name entries only by their ids, and hold none of the text that was sent."""

    def start(self, job: Job, entry: str, tokens: int) -> int:
        now = time.time()
        self._database.execute("DELETE FROM model_calls WHERE time < ?", (now - KEPT_SECONDS,))
        sql = "INSERT INTO model_calls (time, job, entry, tokens) VALUES (?, ?, ?, ?) RETURNING id"
        return int(self._database.execute(sql, (now, job, entry, tokens))[0][0])

    def update(self, call: int, **changes: str | int) -> None:
        columns = ", ".join(f"{name} = :{name}" for name in changes)
        self._database.note(f"UPDATE model_calls SET {columns} WHERE id = :id", changes | {"id": call})

    def end_unfinished(self, outcome: str) -> None:
        self._database.note("UPDATE model_calls SET outcome = ?, failed = 1 WHERE outcome = ''", (outcome,))

    def tokens_since(self, start: float) -> int:
        return int(self._database.value("SELECT total(tokens) FROM model_calls WHERE time >= ?", (start,)))

    def latest(self, each_job: int) -> list[Call]:
        """Return the latest calls of each job, so that a hundred cues hide no conversation."""
        found = self._database.query(
            """SELECT * FROM model_calls WHERE id IN (
                   SELECT id FROM (
                       SELECT id, row_number() OVER (PARTITION BY job ORDER BY id DESC) AS place
                       FROM model_calls
                   ) WHERE place <= ?
               ) ORDER BY id DESC""",
            (each_job,),
        )
        return [Call(*row) for row in found]
