"""Words a message. Unless the person allows details, it holds counts and no name, title or quote."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pocketleaf.content.note import plain_words
from pocketleaf.content.text import one_line
from pocketleaf.conversation_facts import Ending
from pocketleaf.library.conversations import Conversation
from pocketleaf.notifications.events import Event, Situation
from pocketleaf.notifications.schedule import Topic

# Even in four-byte characters, these keep a message within the 3,993 bytes that Web Push takes.
MAX_DETAILS = 4
LINE_LENGTH = 140


@dataclass(frozen=True)
class Wording:
    title: str
    body: str
    # The page that it opens. An entry is named by its id, as its path would give names away.
    path: str = "/"


def news(events: Sequence[Event], situation: Situation, *, details: bool) -> Wording:
    """Word a batch of events as one message."""
    headlines = list(_headlines(events, situation))
    lines = [*headlines[1:], *(_details(events) if details else ())]
    topics = {event.topic for event in events}
    if len(events) == 1 and (only := events[0].conversation):
        path = f"/open/{only.entry.id}"
    else:
        path = "/review" if topics == {Topic.REVIEW} else "/"
    return Wording(headlines[0], "\n".join(lines), path)


def morning(events: Sequence[Event], situation: Situation, *, details: bool) -> Wording | None:
    """Word the last day, and all that still waits. Return None if there is nothing to say."""
    talks, since = situation.conversations, situation.now - 24 * 3600
    commits = sum((commit.time or situation.now) >= since for each in talks for commit in each.digest.commits)
    failing = sum(bool(each.digest.last_test and each.digest.last_test.failed) for each in talks)
    done = [
        *([_counted(len(talks), "conversation")] if talks else []),
        *([_counted(commits, "commit")] if commits else []),
        *([f"{failing} with failing tests"] if failing else []),
    ]
    waiting = [event for event in events if event.topic is not Topic.FINISHED]
    lines = [*([", ".join(done)] if done else []), *_headlines(waiting, situation)]
    if not lines:
        return None
    return Wording("Since yesterday morning", "\n".join([*lines, *(_details(events) if details else ())]))


def _headlines(events: Sequence[Event], situation: Situation) -> Iterator[str]:
    def count(topic: Topic) -> int:
        return sum(event.topic is topic for event in events)

    failed = sum(bool(each.conversation and each.conversation.digest.error) for each in events)
    if waiting := count(Topic.WAITING):
        yield f"{_counted(waiting, 'conversation')} {'waits' if waiting == 1 else 'wait'} for you"
    if failed:
        yield f"{_counted(failed, 'conversation')} ended with an error"
    if finished := count(Topic.FINISHED) - failed:
        yield f"{_counted(finished, 'conversation')} finished"
    if count(Topic.REVIEW):
        yield f"{_counted(len(situation.to_review), 'file')} to review"
    if offline := count(Topic.OFFLINE):
        yield f"{_counted(offline, 'source')} {'is' if offline == 1 else 'are'} offline"


def _details(events: Sequence[Event]) -> list[str]:
    lines = [
        _about(event.conversation) if event.conversation else f"{event.source} does not answer."
        for event in sorted(events, key=lambda event: event.topic is not Topic.WAITING)
        if event.conversation or event.source
    ]
    more = [f"And {len(lines) - MAX_DETAILS} more."] if len(lines) > MAX_DETAILS else []
    return [*(one_line(line, LINE_LENGTH) for line in lines[:MAX_DETAILS]), *more]


def _about(conversation: Conversation) -> str:
    entry, digest = conversation.entry, conversation.digest
    said = digest.question or digest.error or digest.outcome
    words = f"Stopped at {digest.pending.text}" if digest.pending else plain_words(said.text) if said else ""
    if digest.ending is Ending.FINISHED and digest.last_test and digest.last_test.failed:
        words = f"The last test run failed. {words}"
    return f"{one_line(entry.project_name or entry.title, 40)}: {words}"


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
