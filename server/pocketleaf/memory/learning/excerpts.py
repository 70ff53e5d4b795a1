"""An excerpt is the part of a conversation that an agent or a model is given to reflect on."""

import re
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from pocketleaf.catalog.memory_queries import EntryFilter
from pocketleaf.content.text import one_line
from pocketleaf.errors import NotFound, Offline, Rebuilding, Refused, Unreadable
from pocketleaf.library import conversations
from pocketleaf.library.access import Access
from pocketleaf.memory.learning import messages
from pocketleaf.memory.learning.messages import Message
from pocketleaf.memory.learning.tables import Reflections
from pocketleaf.memory.recall import selection
from pocketleaf.memory.recall.candidates import RecallFilter
from pocketleaf.model import Entry, Kind

MAX_MESSAGE_LENGTH = 1500
MAX_CONTEXT_LENGTH = 300
MAX_RELATED = 8

_PAGE = 200
_BARE_COMMAND = re.compile(r"/\S+|!.*")


@dataclass(frozen=True)
class Excerpt:
    conversation: Entry
    messages: Sequence[Message]
    # Memories on the same subjects.
    related: Sequence[Entry]
    # Where the next excerpt starts.
    end: int
    is_last: bool

    @property
    def text(self) -> str:
        return "\n".join(map(_quoted, self.messages))


def pending(
    access: Access,
    *,
    characters: int,
    quiet_seconds: float = 0,
    limit: int = 1,
    project: tuple[str, ...] | None = None,
    reader: str = "",
    without: Collection[str] = (),
) -> list[Excerpt]:
    """Return the next excerpt of each conversation that is not wholly reflected on, newest first."""
    found = []
    for conversation, start in _unreflected(access, quiet_seconds, project):
        if conversation.id in without:
            continue
        # One that can't be read now is tried again later.
        with suppress(NotFound, Offline, Refused, Unreadable):
            excerpt = _excerpt(access, conversation, start, characters)
            if excerpt.messages:
                found.append(excerpt)
            else:
                mark_reflected(access, excerpt, reader)
        if len(found) >= limit:
            break
    return found


def count_pending(access: Access, project: tuple[str, ...] | None = None) -> int:
    return sum(1 for _ in _unreflected(access, 0, project))


def mark_reflected(access: Access, excerpt: Excerpt, reader: str) -> None:
    Reflections(access.grant).advance(excerpt.conversation, excerpt.end, reader)


def _unreflected(
    access: Access, quiet_seconds: float, project: tuple[str, ...] | None
) -> Iterator[tuple[Entry, int]]:
    queries, only = (
        access.within(access.may_write).catalog.conversations,
        EntryFilter([Kind.TRANSCRIPT], project),
    )
    before: tuple[float, str] | None = (time.time() - quiet_seconds, "") if quiet_seconds else None
    while page := queries.latest(only, before, _PAGE):
        offsets = Reflections(access.grant).offsets([each.id for each in page])
        for each in page:
            if _last_offset(each) >= (start := offsets.get(each.id, 0)) and not (
                each.project and each.project.hidden
            ):
                yield each, start
        before = conversations.last_active(page[-1]), page[-1].id


def _last_offset(conversation: Entry) -> int:
    """Return where the person's last message starts, or -1 if they wrote none."""
    digest = conversation.facts.conversation
    last = None if digest.subagent else digest.last_asked or digest.asked
    return last.offset if last else -1


def _excerpt(access: Access, conversation: Entry, start: int, characters: int) -> Excerpt:
    taken: list[Message] = []
    end, is_last = _last_offset(conversation) + 1, True
    for message in messages.messages_in(access, conversation, start, with_context=True):
        if _BARE_COMMAND.fullmatch(message.text):
            continue
        characters -= len(_quoted(message)) + 1
        if characters < 0 and taken:
            end, is_last = message.offset, False
            break
        taken.append(message)
        end = max(end, message.offset + 1)
    return Excerpt(conversation, taken, _related(access, conversation, taken), end, is_last)


def _related(access: Access, conversation: Entry, said: Sequence[Message]) -> list[Entry]:
    only = RecallFilter.named(access, conversation.project.id if conversation.project else "")
    found = []
    with suppress(Rebuilding):
        for message in said:
            request = selection.RecallRequest(message.text[:MAX_MESSAGE_LENGTH], only, limit=2)
            found += selection.recall(access, request).memories
    best = sorted(found, key=lambda memory: -memory.score)
    return list({memory.entry.id: memory.entry for memory in best}.values())[:MAX_RELATED]


def _quoted(message: Message) -> str:
    """Quote line by line, so that nothing in a message can pose as another speaker."""
    text = message.text
    if len(text) > MAX_MESSAGE_LENGTH:
        # What a person says of a long paste stands before or after it.
        text = f"{text[: MAX_MESSAGE_LENGTH * 2 // 3]}\n[…]\n{text[-MAX_MESSAGE_LENGTH // 3 :]}"
    context = one_line(message.after[-MAX_CONTEXT_LENGTH:], MAX_CONTEXT_LENGTH)
    lines = [f"The agent had ended with:\n> {context}"] if context else []
    return "\n".join([*lines, "The user typed:", *(f"> {line}" for line in text.splitlines())])
