"""What has to be known about one agent's way of writing a conversation down."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

from pocketleaf.content.file import File
from pocketleaf.formats.reading.json_values import SkipCounts, text_in
from pocketleaf.formats.transcripts.events import Event, shown

Record = dict[str, Any]

_MAX_NOTE_LENGTH = 1000


class Dialect(ABC):
    """One is made for each pass over a file, and a pass may begin at any line."""

    agent: ClassVar[str]

    def __init__(self) -> None:
        # `began`, `folder`, `branch`, `session`, `subagent`; as titles `own_title`, `given_title`, `summary`.
        self.about: dict[str, str] = {}

    @staticmethod
    @abstractmethod
    def recognises(file: File, records: list[Record]) -> bool:
        """`records` are the objects in the start of the file."""

    @abstractmethod
    def events(self, record: Record) -> list[Event] | None:
        """None for a record of an unknown type."""

    @staticmethod
    def replayed(file: File, skipped: SkipCounts) -> list[Any] | None:
        """The records, for a file that can't be read a line at a time."""
        return None

    def note(self, **values: Any) -> None:
        """The first value counts: an agent moves about, but the conversation belongs where it began."""
        for name, value in values.items():
            if name not in self.about:
                self.revise(name, value)

    def revise(self, name: str, value: Any) -> None:
        if text := text_in(value):
            self.about[name] = shown(text, _MAX_NOTE_LENGTH)
