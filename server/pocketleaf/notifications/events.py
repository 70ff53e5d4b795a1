"""Finds what there is to tell an account. All of it is read through that account's `Access`."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from pocketleaf.catalog.memory_queries import EntryFilter
from pocketleaf.conversation_facts import Ending
from pocketleaf.library import conversations
from pocketleaf.library.access import Access
from pocketleaf.library.conversations import STOPPED, Conversation
from pocketleaf.memory.learning import proposals
from pocketleaf.memory.review import queue
from pocketleaf.model import Kind, SourceName, entry_id
from pocketleaf.notifications.schedule import Topic

# Someone who sits in front of the agent answers sooner than this, and is not told.
SETTLE_SECONDS = 120
# Nor are they told of an answer that took less than this.
MIN_WORK_SECONDS = 30
OFFLINE_SECONDS = 30 * 60
# A conversation that ended longer ago than this is no news, however late its file arrives.
NEWS_SECONDS = 24 * 3600
MAX_CONVERSATIONS = 100


@dataclass(frozen=True)
class Event:
    topic: Topic
    # It is the same for as long as this is the same piece of news.
    key: str
    conversation: Conversation | None = None
    source: SourceName | None = None


@dataclass(frozen=True)
class Situation:
    """A Situation is how things stand for one account at one moment."""

    now: float
    # The ids of the files and proposals that wait for review.
    to_review: frozenset[str]
    # Those of the last day, newest first.
    conversations: list[Conversation]
    offline: list[SourceName]

    def offline_since(self, known: Mapping[str, float]) -> dict[str, float]:
        return {name.id: known.get(name.id, self.now) for name in self.offline}

    def events(self, since: float, offline_since: Mapping[str, float]) -> Iterator[Event]:
        """Yield all that is worth telling now, whether or not it has been told."""
        for each in self.conversations:
            ended = conversations.last_active(each.entry)
            if since <= ended <= self.now - SETTLE_SECONDS and (topic := self.topic_of(each)):
                yield Event(topic, f"{each.entry.id} {each.digest.last_offset}", conversation=each)
        yield from (Event(Topic.REVIEW, file) for file in self.to_review)
        for name in self.offline:
            if self.now - offline_since[name.id] >= OFFLINE_SECONDS:
                yield Event(Topic.OFFLINE, f"{name.id} {offline_since[name.id]}", source=name)

    def topic_of(self, conversation: Conversation) -> Topic | None:
        digest, state = conversation.digest, conversations.state_of(conversation, self.now)
        if state == Ending.WAITING or (state == STOPPED and digest.pending):
            return Topic.WAITING
        asked, answered = (each and each.time for each in (digest.last_asked, digest.outcome))
        was_quick = asked and answered and answered - asked < MIN_WORK_SECONDS
        is_finished = state == Ending.FINISHED and digest.outcome and not was_quick
        return Topic.FINISHED if is_finished or state == Ending.ERROR else None


def situation_of(access: Access, now: float, *, with_subagents: bool = False) -> Situation:
    """Read how things stand. Unless asked for, subagents are read only where they may be at work."""
    found = access.catalog.conversations.latest(
        EntryFilter([Kind.TRANSCRIPT]), None, MAX_CONVERSATIONS, since=now - NEWS_SECONDS
    )
    entries = [
        each
        for each in found
        if not each.facts.conversation.subagent and not (each.project and each.project.hidden)
    ]
    to_join = (each for each in entries if with_subagents or each.facts.conversation.ending is Ending.WORKING)
    joined = {each.entry.id: each for each in conversations.with_subagents(access, to_join)}
    files = (entry_id(file.location) for file in queue.files(access, queue.QueueFilter(decidable=True)))
    return Situation(
        now,
        frozenset([*files, *(each.id for each in proposals.waiting(access))]),
        [joined.get(each.id) or conversations.alone(each) for each in entries],
        [state.name for state in access.catalog.progress.sources() if not state.online],
    )
