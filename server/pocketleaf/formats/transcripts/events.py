"""Events are what happens in a conversation, whichever agent wrote it down."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from pocketleaf.content.secrets import mask

# Longer than any private key, so that one which is cut in two lies in the part that is dropped.
_MARGIN = 20_000


class Role(StrEnum):
    PERSON = "person"
    AGENT = "agent"
    THINKING = "thinking"
    CALL = "call"
    RESULT = "result"
    # Neither side's words: an interruption, an error, the summary that replaces earlier messages.
    ASIDE = "aside"


class Action(StrEnum):
    READ = "read"
    RUN = "run"
    EDIT = "edit"
    SEARCH = "search"
    OTHER = "other"


@dataclass(frozen=True, slots=True)
class FileEdit:
    path: str
    before: str
    after: str


@dataclass(slots=True)
class Event:
    """An Event holds texts as they were written. Use `mask_and_shorten` before anyone sees them."""

    role: Role
    text: str = ""
    # A tool's name, or what an aside is.
    name: str = ""
    # What a call is about: a path, a command, a query.
    subject: str = ""
    action: Action = Action.OTHER
    edits: tuple[FileEdit, ...] = ()
    # Pairs a result with its call.
    call: str = ""
    failed: bool = False
    time: datetime | None = None
    # Where its line starts in the file.
    offset: int = 0

    @property
    def is_speech(self) -> bool:
        return self.role in (Role.PERSON, Role.AGENT)

    @property
    def words(self) -> str:
        return "\n".join(filter(None, [self.text, *(f"{edit.path}\n{edit.after}" for edit in self.edits)]))


def mask_and_shorten(text: str, limit: int) -> str:
    """Return the text with its secrets masked, and without its middle if it is too long."""
    if len(text) > limit + 2 * _MARGIN:
        text = f"{text[: limit * 3 // 4 + _MARGIN]}\n{text[-limit // 4 - _MARGIN :]}"
    text = mask(text)
    return text if len(text) <= limit else f"{text[: limit * 3 // 4]}\n[…]\n{text[-limit // 4 :]}"
