"""Events are what happens in a conversation, whichever agent wrote it down."""

import re
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from pocketleaf.content.secrets import mask

# The `call` of a command that the person runs themselves, and of its result.
OWN_COMMAND = "!"

# Longer than any private key, so that one which is cut in two lies in the part that is dropped.
_MARGIN = 20_000
_COLOURS = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
_MEMORY_FILE = re.compile(
    r"(?:^|[/\\])(?:(?:agent-)?memor(?:y|ies|y-bank)[/\\].*|(?:CLAUDE|AGENTS|GEMINI|MEMORY)(?:\.local)?)\.md$"
    r"|\.(?:claude|cursor)[/\\]rules[/\\]"
)


class Role(StrEnum):
    PERSON = "person"
    AGENT = "agent"
    # What an agent tells its subagent to do. In the file it stands in the person's place.
    TASK = "task"
    THINKING = "thinking"
    CALL = "call"
    RESULT = "result"
    # Neither side's words: an interruption, an error, the summary that replaces earlier messages.
    ASIDE = "aside"


class Aside(StrEnum):
    """These are the names of the asides that a digest takes note of."""

    INTERRUPTED = "Interrupted"
    ERROR = "Error"
    PULL_REQUEST = "Pull request"


class Action(StrEnum):
    READ = "read"
    RUN = "run"
    EDIT = "edit"
    SEARCH = "search"
    # The agent puts a question or a plan to the person, and waits.
    ASK = "ask"
    OTHER = "other"


@dataclass(frozen=True, slots=True)
class FileEdit:
    path: str
    before: str
    after: str

    @property
    def is_to_memory(self) -> bool:
        return _MEMORY_FILE.search(self.path[-300:]) is not None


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
    # The call was never carried out, as the person or a rule did not allow it.
    declined: bool = False
    # The edits as a result reports them. Unlike the call's, they show what a file held before.
    applied: tuple[FileEdit, ...] = ()
    # Of a result, the process that goes on running. Of a call, the process that it looks at.
    process: str = ""
    # The agent says this in passing, and its turn goes on.
    interim: bool = False
    # In Base64.
    pictures: tuple[str, ...] = ()
    # It is read from the agent's queue, and counts only if it has no record of its own.
    queued: bool = False
    # The person went back to before it, so it is no part of what the conversation came to.
    rewound: bool = False
    time: datetime | None = None
    # Where its line starts in the file.
    offset: int = 0

    @property
    def is_speech(self) -> bool:
        return self.role in (Role.PERSON, Role.AGENT, Role.TASK)

    @property
    def is_link(self) -> bool:
        """Tell whether it only notes a pull request, which Claude Code does again and again."""
        return self.role is Role.ASIDE and self.name == Aside.PULL_REQUEST

    @property
    def words(self) -> str:
        return "\n".join(filter(None, [self.text, *(f"{edit.path}\n{edit.after}" for edit in self.edits)]))


def without_colours(text: str) -> str:
    return _COLOURS.sub("", text)


def mask_and_shorten(text: str, limit: int) -> str:
    """Return the text with its secrets masked, and without its middle if it is too long."""
    if len(text) > limit + 2 * _MARGIN:
        text = f"{text[: limit * 3 // 4 + _MARGIN]}\n{text[-limit // 4 - _MARGIN :]}"
    text = mask(text)
    return text if len(text) <= limit else f"{text[: limit * 3 // 4]}\n[…]\n{text[-limit // 4 :]}"
