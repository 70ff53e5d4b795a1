"""These tables hold the proposals with their quotes, and how far each conversation has been reflected on."""

import json
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import NamedTuple

from pocketleaf.content.blanking import without_erased
from pocketleaf.content.text import one_line
from pocketleaf.database import marks
from pocketleaf.formats.reading.markdown import title_and_rest
from pocketleaf.model import Entry, Kind, Location, Project
from pocketleaf.serialization import dumps, loads
from pocketleaf.state.grant import GrantedTable

KINDS = (Kind.MEMORY, Kind.DECISION, Kind.SKILL)
DESCRIPTION_LENGTH = 150


class Status(StrEnum):
    WAITING = "waiting"
    KEPT = "kept"
    CORRECTED = "corrected"
    REJECTED = "rejected"


@dataclass(frozen=True)
class Evidence:
    """This is a passage of a message that the person typed."""

    location: Location
    # Where the message's line starts in the transcript.
    offset: int
    text: str
    time: float


@dataclass(frozen=True)
class Suggestion:
    """This is what a proposal would have the memory say, and where."""

    text: str
    kind: Kind = Kind.MEMORY
    # The id and the name of the project in which alone it holds.
    project: str = ""
    project_name: str = ""
    when: tuple[str, ...] = ()
    before: tuple[str, ...] = ()
    # The ids of the memories that it changes or merges.
    replaces: tuple[str, ...] = ()
    # The id of a memory that says this already. Then only a cue is proposed.
    repeats: str = ""
    # The cues that keeping it gave that memory.
    added_cues: tuple[str, ...] = ()

    @property
    def title(self) -> str:
        return title_and_rest(self.text)[0].removesuffix(".")

    @property
    def description(self) -> str:
        return one_line(" ".join(title_and_rest(self.text)), DESCRIPTION_LENGTH)

    def within(self, project: Project | None) -> "Suggestion":
        """Return it for one project, or for all."""
        return replace(
            self, project=project.id if project else "", project_name=project.name if project else ""
        )


@dataclass(frozen=True)
class Proposal:
    id: str
    # Its first conversation, or the patch that it was read from. Whoever may write there decides on it.
    location: Location
    # The agent or the model that made it.
    origin: str
    created: float
    suggestion: Suggestion
    quotes: Sequence[Evidence] = ()
    status: Status = Status.WAITING

    @property
    def conversations(self) -> int:
        return len({quote.location for quote in self.quotes})

    @property
    def changed(self) -> float:
        return max((quote.time for quote in self.quotes), default=self.created)


class Share(NamedTuple):
    kept: int
    decided: int


class Proposals(GrantedTable):
    def with_status(self, *statuses: Status) -> list[Proposal]:
        return self._select(f"status IN ({marks(statuses)})", statuses)

    def get(self, wanted: str) -> Proposal | None:
        return next(iter(self._select("id = ?", [wanted])), None)

    def of_decision(self, number: int) -> Proposal | None:
        return next(iter(self._select("decision = ?", [number])), None)

    def put(self, proposal: Proposal, decision: int | None = None) -> None:
        """Store a proposal. Its quotes are added to those that it has, which may be hidden from the asker."""
        place = proposal.location
        self._grant.require_right(place)
        with self._database.transaction() as connection:
            connection.execute(
                """INSERT INTO proposals VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE
                   SET suggestion = excluded.suggestion, status = excluded.status,
                       decision = excluded.decision""",
                (proposal.id, place.source, place.path, proposal.origin, proposal.created,
                 without_erased(dumps(proposal.suggestion)), proposal.status, decision),
            )  # fmt: skip
            connection.executemany(
                "INSERT OR IGNORE INTO proposal_quotes VALUES (?, ?, ?, ?, ?, ?)",
                [
                    (proposal.id, each.location.source, each.location.path, each.offset, each.text, each.time)
                    for each in proposal.quotes
                ],
            )

    def forget_conversation(self, location: Location) -> None:
        """Delete a conversation's quotes, and the waiting proposals that rested on them alone."""
        self._grant.require_right(location)
        with self._database.transaction() as connection:
            sql = "DELETE FROM proposal_quotes WHERE source = ? AND path = ? RETURNING proposal"
            connection.executemany(
                """DELETE FROM proposals WHERE id = ? AND status = 'waiting'
                   AND NOT EXISTS (SELECT 1 FROM proposal_quotes WHERE proposal = id)""",
                connection.execute(sql, (location.source, location.path)).fetchall(),
            )

    def shares(self) -> dict[str, Share]:
        """Count, for each origin, how many of its proposals were kept, and how many decided on."""
        found: dict[str, Share] = defaultdict(lambda: Share(0, 0))
        for _, row in self._readable_rows(
            "SELECT source, path, origin, status FROM proposals WHERE status != 'waiting'"
        ):
            kept, decided = found[row["origin"]]
            found[row["origin"]] = Share(kept + (row["status"] != Status.REJECTED), decided + 1)
        return dict(found)

    def _select(self, condition: str, values: Sequence[object]) -> list[Proposal]:
        found = [
            Proposal(
                row["id"],
                place,
                row["origin"],
                row["created"],
                loads(Suggestion, row["suggestion"]),
                (),
                Status(row["status"]),
            )
            for place, row in self._readable_rows(f"SELECT * FROM proposals WHERE {condition}", values)
        ]
        quotes = defaultdict(list)
        sql = "SELECT * FROM proposal_quotes WHERE proposal IN (SELECT value FROM json_each(?)) ORDER BY time"
        for place, row in (
            self._readable_rows(sql, [json.dumps([each.id for each in found])]) if found else ()
        ):
            quotes[row["proposal"]].append(Evidence(place, row["offset"], row["text"], row["time"]))
        return [replace(each, quotes=quotes[each.id]) for each in found]


class Reflections(GrantedTable):
    """Its rows are only ids, which lead nowhere without the asker's catalog."""

    def offsets(self, conversations: Sequence[str]) -> dict[str, int]:
        """Return the offset from which each conversation has yet to be reflected on."""
        sql = "SELECT conversation, offset FROM reflections JOIN json_each(?) ON conversation = value"
        return dict(map(tuple, self._database.query(sql, [json.dumps(conversations)])))

    def advance(self, conversation: Entry, offset: int, reader: str) -> None:
        self._grant.require_right(conversation.location)
        self._database.execute(
            """INSERT INTO reflections VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE
               SET (offset, reader, time) = (max(offset, excluded.offset), excluded.reader, excluded.time)""",
            (conversation.id, offset, reader, time.time()),
        )
