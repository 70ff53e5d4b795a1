"""These types make up a conversation's digest. All of it is from the transcript, with secrets masked."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum


class Ending(StrEnum):
    """An Ending says how a transcript stands at its last line."""

    FINISHED = "finished"
    # The agent asked a question, or put a plan up for approval.
    WAITING = "waiting"
    # The agent's turn is not over. After a long silence, that means it was stopped or is held up.
    WORKING = "working"
    INTERRUPTED = "interrupted"
    # The agent's own service failed, as when a usage limit is reached.
    ERROR = "error"


@dataclass(frozen=True, slots=True, kw_only=True)
class Sourced:
    """A Sourced fact knows the message that it was taken from."""

    # Where the message's line starts in the transcript.
    offset: int = 0
    # In seconds since the epoch.
    time: float | None = None
    # The path of the transcript, if the fact was folded in from a subagent's.
    transcript: str = ""


@dataclass(frozen=True, slots=True)
class Quote(Sourced):
    text: str


@dataclass(frozen=True, slots=True)
class Commit(Sourced):
    # As Git printed it. It is empty if Git was told to be quiet.
    hash: str
    subject: str


@dataclass(frozen=True, slots=True)
class PullRequest(Sourced):
    url: str
    title: str = ""

    @property
    def number(self) -> str:
        return self.url.rpartition("/")[2]


@dataclass(frozen=True, slots=True)
class ChangedFile(Sourced):
    """A ChangedFile sums up the edits to one file. Its offset and time are those of the last."""

    # As the agent wrote it, on its own machine.
    path: str
    added: int = 0
    removed: int = 0
    # Whether agents keep memory or instructions in it.
    is_memory: bool = False


@dataclass(frozen=True, slots=True)
class SavedMemory(Sourced):
    """A SavedMemory is an entry that the agent made with the tool `remember`."""

    id: str


@dataclass(frozen=True, slots=True)
class Run(Sourced):
    command: str
    # None if neither its exit status nor its output tells.
    failed: bool | None = None


@dataclass(frozen=True, slots=True)
class ActivePeriod:
    """An ActivePeriod is a time in which a conversation went on without a long pause."""

    # In seconds since the epoch.
    start: float
    end: float
    # Where its first message starts in the file.
    offset: int
    active_seconds: float = 0.0
    # The start of the person's first message in it.
    asked: str = ""


@dataclass(frozen=True, slots=True)
class LineMarks:
    """LineMarks hold what only later lines tell about a transcript's earlier ones."""

    # The offsets at which each branch that the person rewound starts and ends.
    rewound: tuple[tuple[int, int], ...] = ()
    # The offsets of the queue's records that are the only record of a message.
    queued: tuple[int, ...] = ()

    def is_rewound(self, offset: int) -> bool:
        return any(start <= offset < end for start, end in self.rewound)


@dataclass(frozen=True, slots=True)
class ConversationFacts:
    """ConversationFacts are the digest of a whole conversation. Lists are in the order of time."""

    periods: tuple[ActivePeriod, ...] = ()
    # Whether it is between two agents. Its `session` is then that of its parent.
    subagent: bool = False
    asked: Quote | None = None
    last_asked: Quote | None = None
    # The agent's last message, in Markdown.
    outcome: Quote | None = None
    ending: Ending = Ending.FINISHED
    # What the agent waits to be told, or the error with which it ended.
    question: Quote | None = None
    error: Quote | None = None
    # The call that has no result yet, while the agent's turn is not over.
    pending: Quote | None = None
    # Where the last thing that happened stands in the file.
    last_offset: int = 0
    active_seconds: float = 0.0
    # How many messages the person wrote.
    prompts: int = 0
    commits: tuple[Commit, ...] = ()
    pull_requests: tuple[PullRequest, ...] = ()
    files: tuple[ChangedFile, ...] = ()
    saved: tuple[SavedMemory, ...] = ()
    # Whether one of these lists grew too long, and lost its oldest items.
    shortened: bool = False
    last_test: Run | None = None
    last_command: Run | None = None
    marks: LineMarks = field(default_factory=LineMarks)

    @property
    def written_files(self) -> dict[str, int]:
        """Return the offset of the last change to each file, by the `folder/name` that ends its path."""
        return {"/".join(file.path.replace("\\", "/").split("/")[-2:]): file.offset for file in self.files}


@dataclass(frozen=True, slots=True)
class ChunkFacts:
    """ChunkFacts hold the lists that grow with a conversation, for one part of it."""

    # The start of each of the person's messages.
    prompts: tuple[Quote, ...] = ()
    # For each changed file, the offsets of the lines that hold its edits.
    edits: Mapping[str, tuple[int, ...]] = field(default_factory=dict)
    # Whether the part lies in a branch that the person rewound. Its lists are then empty.
    rewound: bool = False
