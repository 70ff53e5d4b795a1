"""Facts are what a format knows about an entry besides its title, time and text."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from pocketleaf.conversation_facts import ChunkFacts, ConversationFacts

# The facts that are taken from a record's or a header's field of the same name, with the type it must have.
NAMED_FACTS = {
    **dict.fromkeys(("project", "agent", "type", "status", "topic", "namespace", "origin", "session"), str),
    **dict.fromkeys(("branch", "lesson_type", "remembered_by", "journal", "place", "extent"), str),
    "starred": bool,
    "messages": int,
}


@dataclass(frozen=True, slots=True)
class Position:
    """A Position says where an entry stands in a file of many. All of it is empty if that is unknown."""

    # The first and the last, counted from 1.
    lines: tuple[int, int] | None = None
    # A JSON Pointer, within the line if there is one.
    pointer: str | None = None
    table: str = ""
    row: Any = None

    @property
    def line(self) -> int | None:
        return self.lines[0] if self.lines else None

    def within(self, step: str | int) -> "Position":
        """Return the position of a member of the JSON value that stands here."""
        escaped = str(step).replace("~", "~0").replace("/", "~1")
        return Position(self.lines, None if self.pointer is None else f"{self.pointer}/{escaped}")


@dataclass(frozen=True, slots=True)
class IndexSize:
    """An IndexSize measures an index that its agent reads only up to a limit."""

    # Without its header and comments, which the agent is not given.
    lines: int
    bytes: int
    first_unread_line: int | None
    last_line: int = 0
    # Whether the limit that it passes first is that of bytes.
    stops_at_bytes: bool = False


@dataclass(frozen=True, slots=True)
class IndexLink:
    line: int
    path: str


@dataclass(frozen=True, slots=True)
class MaskedSecret:
    line: int
    # Such as "an API key".
    what: str


@dataclass(frozen=True, slots=True)
class SuccessCount:
    successes: int = 0
    total: int = 0

    @property
    def rate(self) -> float:
        return self.successes / self.total if self.total else 0.0


@dataclass(frozen=True, slots=True)
class Facts:
    """Facts have one name whatever a format calls them. The catalog and state.db store them by name."""

    # The name that the file gives or suggests. Lists and recall go by `Entry.project` instead.
    project: str = ""
    agent: str = ""
    type: str = ""
    status: str = ""
    topic: str = ""
    namespace: str = ""
    origin: str = ""
    session: str = ""
    branch: str = ""
    lesson_type: str = ""
    # The agent that saved it with `remember`.
    remembered_by: str = ""
    journal: str = ""
    # Where a diary entry was written, or which page or sheet a part is.
    place: str = ""
    # The length of a document, such as "12 pages".
    extent: str = ""
    # Whether a photo or a video records where it was taken.
    has_place: bool = False
    starred: bool = False
    messages: int = 0

    # The project's folder, as an absolute path or as Claude Code encodes one, and its Git remote.
    project_folder: str = ""
    remote: str = ""

    # The remaining fields of a record or a header, as they were written. They are only shown.
    other: Mapping[str, Any] = field(default_factory=dict)

    # These are parsed from fields in `other`. Importance runs from 0 to 1.
    importance: float | None = None
    expires: datetime | None = None
    modified: datetime | None = None
    success_count: SuccessCount | None = None
    triggers: tuple[str, ...] = ()
    # Its cues: what a person might say, and commands and globs. Those in state.db may replace the file's.
    when: tuple[str, ...] = ()
    before: tuple[str, ...] = ()
    # Whether its header asks for it to be told at the start of every conversation.
    always: bool = False
    # Each names a decision by its number, a file by its path, or a record by its key.
    supersedes: tuple[int | str, ...] = ()
    superseded_by: tuple[int | str, ...] = ()
    user_id: str = ""
    # Whether its key is an id of its own, although it looks like one that is made from content.
    has_own_id: bool = False
    # Whether it gives an agent's reasons for an action, as a trading diary does.
    has_reasoning: bool = False

    # Which of its title, tags, project, origin and agent a record states in fields: see agent_text.py.
    stated_labels: tuple[str, ...] = ()
    position: Position | None = None
    secrets: tuple[MaskedSecret, ...] = ()
    # How much of it the agent reads at the start of every session.
    startup_bytes: int | None = None
    index_size: IndexSize | None = None
    index_links: tuple[IndexLink, ...] = ()
    # The files that instructions pull in with `@path`.
    imports: tuple[str, ...] = ()
    # Whether the agent finds it only through its folder's index.
    is_topic_file: bool = False
    decision_number: int | None = None
    # Paths beside the entry's file, or within it if that is a zip.
    photos: tuple[str, ...] = ()
    # Of an entity in a graph, the keys of those that it is related to.
    related: tuple[str, ...] | None = None
    conversation: ConversationFacts = field(default_factory=ConversationFacts)
    chunk: ChunkFacts = field(default_factory=ChunkFacts)
    # Of a conversation or a part of one, the offsets between which its text lies in the file.
    span: tuple[int, int] | None = None

    @property
    def is_in_database(self) -> bool:
        return bool(self.position and self.position.table)

    @property
    def by_name(self) -> dict[str, Any]:
        """Return the facts that people and the API are shown, under their names."""
        return {name: value for name in NAMED_FACTS if (value := getattr(self, name))} | dict(self.other)


# Most entries have none, and making them anew for each would be a tenth of the work on a photo.
NO_FACTS = Facts()
