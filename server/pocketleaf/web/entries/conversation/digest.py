"""This module shows the digest with which a conversation opens."""

from dataclasses import dataclass
from functools import partial

from markupsafe import Markup

from pocketleaf.content import folder_paths
from pocketleaf.content.note import plain_words
from pocketleaf.conversation_facts import ChangedFile, Quote, Sourced
from pocketleaf.formats.transcripts import pages
from pocketleaf.formats.transcripts.events import Role
from pocketleaf.formats.transcripts.transcript import Transcript
from pocketleaf.library import conversations
from pocketleaf.library.conversations import Conversation
from pocketleaf.memory import related
from pocketleaf.memory.recall import feedback
from pocketleaf.model import Entry, Kind
from pocketleaf.rendering.prose import Prose
from pocketleaf.rendering.view import View
from pocketleaf.web.display.text import counted
from pocketleaf.web.display.times import ago, duration
from pocketleaf.web.entries.conversation.blocks import ConversationLayout, message_html
from pocketleaf.web.visit import Visit

# A conversation of up to so many messages is shown whole below its digest.
SHORT_MESSAGES = 8
SHORT_BYTES = 256 * 1024
# A list shows so many rows until all are asked for.
LISTED = 100
# A prompt may be written down this much later than its hook was answered.
_HOOK_SECONDS = 5


@dataclass(frozen=True)
class Header:
    note: str
    parent: Entry | None


def conversation_of(visit: Visit, whole: Entry | None) -> Conversation | None:
    """Return None for a transcript that the worker has yet to read, or that holds no message."""
    if (
        not whole
        or whole.kind is not Kind.TRANSCRIPT
        or not (whole.facts.conversation.asked or whole.facts.conversation.outcome)
    ):
        return None
    if whole.facts.conversation.subagent:
        return conversations.alone(whole)
    return conversations.with_subagents(visit.access, [whole])[0]


def header(visit: Visit, whole: Entry | None) -> Header | None:
    if not whole:
        return None
    digest = whole.facts.conversation
    about = (
        whole.project_name,
        "subagent" if digest.subagent else whole.facts.agent,
        duration(digest.active_seconds) if digest.active_seconds else ago(whole.time, visit.now),
    )
    parent = conversations.parent_of(visit.access, whole) if digest.subagent else None
    return Header(" · ".join(filter(None, about)), parent)


def view(visit: Visit, conversation: Conversation, transcript: Transcript | None) -> View:
    """Return the digest. It comes from the catalog, so `transcript` is None while the source is offline."""
    access, entry, digest = visit.access, conversation.entry, conversation.digest
    learned = conversations.written_memories(access, conversation)
    shown = {each.entry.id for each in learned if each.entry}
    outline = conversations.outline(access, entry)
    blocks = None
    if transcript and entry.facts.messages <= SHORT_MESSAGES and transcript.lines.size <= SHORT_BYTES:
        page = pages.page_from(transcript, 0)
        blocks = None if page.later else ConversationLayout(None, None, visit.now).blocks(page.events)
    data = {
        "digest": digest,
        "state": conversations.state_of(conversation, visit.now.timestamp()),
        "subagents": conversation.subagents,
        "learned": learned,
        "given": feedback.given_in(access, entry.facts.session),
        "files": sorted(
            digest.files, key=lambda file: (_is_outside(entry, file), -file.added - file.removed)
        ),
        "outline": outline,
        "prompt_at": partial(_prompt_at, outline),
        "related": []
        if digest.subagent
        else [each for each in related.of_session(access, entry) if each.id not in shown],
        "blocks": blocks,
        "listed": None if "all" in visit.query else LISTED,
        "length": counted(entry.facts.messages, "message"),
        "link": partial(message_url, visit, conversation),
        "path_of": partial(short_path, entry),
        "markdown": _markdown,
        "plain": plain_words,
    }
    return View("conversation/digest.html", data)


def message_url(visit: Visit, conversation: Conversation, fact: Sourced, role: Role | None = None) -> str:
    """Return the address of a fact's message. `role` tells it from others that share its line."""
    return visit.urls.page(conversation.location_of(fact), show=fact.offset, role=role) + "#match"


def short_path(conversation: Entry, file: ChangedFile) -> str:
    """Return a path from the conversation's folder on, or from the home folder if it lies outside."""
    path, folder = map(folder_paths.normalise, (file.path, conversations.working_folder(conversation)))
    if folder and path.startswith(f"{folder}/"):
        return path.removeprefix(f"{folder}/")
    inside = folder_paths.below_home(path)
    return f"~/{inside.path.lstrip('/')}" if inside else path


def _prompt_at(outline: list[Quote], time: float) -> Quote | None:
    """Return the person's message that the agent was working on at a time, or their first."""
    earlier = [said for said in outline if said.time and said.time <= time + _HOOK_SECONDS]
    return earlier[-1] if earlier else next(iter(outline), None)


def _is_outside(conversation: Entry, file: ChangedFile) -> bool:
    return short_path(conversation, file).startswith(("/", "~"))


def _markdown(said: Quote) -> Markup:
    return message_html(Prose(), said.text, by_person=False)
