"""A parser knows how one agent writes a conversation down."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

from pocketleaf.content.file import File
from pocketleaf.formats.reading.json_values import SkipCounts, text_in
from pocketleaf.formats.transcripts.branches import Branches
from pocketleaf.formats.transcripts.events import Event, mask_and_shorten
from pocketleaf.formats.transcripts.message_queue import MessageQueue

Record = dict[str, Any]

_MAX_METADATA_LENGTH = 1000


class TranscriptParser(ABC):
    """A TranscriptParser turns records into events, for one pass that may begin at any line."""

    agent: ClassVar[str]

    def __init__(self, *, subagent: bool = False) -> None:
        self.subagent = subagent
        # `began`, `folder`, `remote`, `branch`, `session`, `forked`, and as titles `own_title`, `given_title`
        # and `summary`. It outlasts a pass, so a parser may also note here what the next has to know.
        self.metadata: dict[str, str] = {}

    @staticmethod
    @abstractmethod
    def recognises(file: File, records: list[Record]) -> bool:
        """Return whether the file is this agent's, given the objects at its start."""

    @staticmethod
    def parent_session(file: File, records: list[Record]) -> str | None:
        """Return None for a person's conversation. For a subagent's, return its parent's session if known."""
        return None

    @abstractmethod
    def events(self, record: Record) -> list[Event] | None:
        """Return the record's events, or None if its type is unknown."""

    def follow(self, record: Record, offset: int, branches: Branches, queue: MessageQueue) -> None:
        """In the first pass, note a record that begins a turn, rewinds or changes the queue."""
        return

    @staticmethod
    def rewound_in_other_file(file: File, records: list[Record]) -> int | None:
        """Return the offset from which a later file of the same conversation takes this one back."""
        return None

    @staticmethod
    def replay(file: File, skipped: SkipCounts) -> list[Any] | None:
        """Return all the records of a file that can't be read a line at a time, else None."""
        return None

    def set_once(self, **values: Any) -> None:
        """Set what is not set yet. An agent moves about, but a conversation belongs where it began."""
        for name, value in values.items():
            if name not in self.metadata:
                self.set_latest(name, value)

    def set_latest(self, name: str, value: Any) -> None:
        if text := text_in(value):
            self.metadata[name] = mask_and_shorten(text, _MAX_METADATA_LENGTH)
