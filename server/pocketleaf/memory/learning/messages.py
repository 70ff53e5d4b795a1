"""These functions read what a person typed in a conversation. Nothing else there is evidence."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from pocketleaf.content.secrets import mask
from pocketleaf.content.text import one_line
from pocketleaf.errors import BadInput, NotFound
from pocketleaf.formats.transcripts.events import Role
from pocketleaf.formats.transcripts.transcript import Transcript
from pocketleaf.library import conversations, files
from pocketleaf.library.access import Access
from pocketleaf.memory.learning.tables import Evidence
from pocketleaf.model import Entry, Kind

MIN_QUOTE_WORDS = 2
MAX_PICKED_LENGTH = 20_000

# The agent's last words are looked for this far before a message.
_CONTEXT_BYTES = 64 * 1024
# What Pocketleaf recalled or prompted, and the files and hook output that agents append to a message.
_NOT_TYPED = re.compile(
    r"<(pocketleaf-data|hook_context|system-reminder)>.*?(?:</\1>|\Z)"
    r"|--- Content from referenced files ---.*|\AReflect on my recent conversations with Pocketleaf.*",
    re.DOTALL,
)
_UNSPACED = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff]")


@dataclass(frozen=True)
class Message:
    offset: int
    # With secrets masked.
    text: str
    time: float
    # What the agent had said just before, if that was asked for.
    after: str = ""


def find_conversation(access: Access, wanted: str) -> Entry:
    """Return a conversation by its id, or by the one that its agent gave the session."""
    try:
        entry = files.entry(access, wanted)
    except NotFound:
        own = (
            each
            for each in access.catalog.conversations.of_sessions([wanted])
            if not each.facts.conversation.subagent
        )
        if not (found := next(own, None)):
            raise BadInput(f"There is no conversation with the id {one_line(wanted, 60)}.") from None
        return found
    if entry.kind is not Kind.TRANSCRIPT or (entry.key and not entry.part):
        raise BadInput(
            f"{entry.title} is no agent's transcript, so nothing in it is a message of the user's."
        )
    return files.entry_by_key(access, entry.location, "") if entry.part else entry


def messages_in(
    access: Access, conversation: Entry, start: int = 0, *, with_context: bool = False
) -> Iterator[Message]:
    """Yield the person's messages from an offset on. Only their lines are read, however long the file."""
    offsets = sorted(
        {each.offset for each in conversations.outline(access, conversation) if each.offset >= start}
    )
    if not offsets or not (transcript := conversations.transcript_of(access, conversation)):
        return
    earliest = 0
    for offset in offsets:
        events = [each for each in transcript.events(offset, offset + 1) if each.role is Role.PERSON]
        if text := mask(_NOT_TYPED.sub("", "\n".join(each.text for each in events))).strip():
            moment = events[0].time.timestamp() if events[0].time else conversation.changed
            after = (
                _agents_words(transcript, max(offset - _CONTEXT_BYTES, earliest), offset)
                if with_context
                else ""
            )
            yield Message(offset, text, moment, after)
        earliest = offset + 1


def text_at(access: Access, conversation: Entry, offset: int) -> str:
    """Return what the person or the agent said in the line that starts at an offset."""
    transcript = conversations.transcript_of(access, conversation)
    events = transcript.events(offset, offset + 1) if transcript else ()
    said = "\n".join(
        each.text for each in events if each.role in (Role.PERSON, Role.AGENT) and not each.rewound
    )
    return mask(_NOT_TYPED.sub("", said)).strip()[:MAX_PICKED_LENGTH]


def evidence_of(access: Access, conversation: Entry, quote: str) -> Evidence:
    """Find a quote in a message that the person typed, or raise `BadInput`. Only its spacing may differ."""
    words = " ".join(mask(quote).split())
    if len(words.split()) + len(_UNSPACED.findall(words)) // 2 < MIN_QUOTE_WORDS:
        raise BadInput(
            f"The quote “{one_line(words, 60)}” is too short to show anything. Quote a whole sentence."
        )
    # Half a word is not what was said: "push" is no quote of "repush".
    edges = ["" if _UNSPACED.match(edge) or not edge.isalnum() else r"\b" for edge in (words[0], words[-1])]
    pattern = re.compile(edges[0] + re.escape(words) + edges[1])
    for message in messages_in(access, conversation):
        if pattern.search(" ".join(message.text.split())):
            return Evidence(conversation.location, message.offset, words, message.time)
    raise BadInput(
        f"The quote “{one_line(words, 60)}” does not stand word for word in a message that the user typed in "
        "that conversation. The agent's words, tool output and recalled memories are no evidence."
    )


def _agents_words(transcript: Transcript, start: int, end: int) -> str:
    said = [
        each.text for each in transcript.events(start, end) if each.role is Role.AGENT and not each.rewound
    ]
    return mask(said[-1]).strip() if said else ""
