"""The diary of why: an entry for each finished conversation, and a reflection on each week's entries."""

import re
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date, datetime, timedelta
from functools import partial
from hashlib import blake2b
from urllib.parse import quote

from pocketleaf.catalog.memory_queries import EntryFilter
from pocketleaf.content import front_matter
from pocketleaf.content.secrets import mask
from pocketleaf.conversation_facts import Ending
from pocketleaf.errors import NotFound, Offline, Refused, Unreadable
from pocketleaf.formats.transcripts.events import Role, mask_and_shorten
from pocketleaf.library import conversations, writing
from pocketleaf.library.access import Access
from pocketleaf.memory.learning.model.calls import Prompt, Reply, list_field, text_field, tidy
from pocketleaf.memory.learning.model.tables import Job, Tasks
from pocketleaf.memory.learning.model.task import Done, Scope, Task
from pocketleaf.memory.recall import passages
from pocketleaf.memory.recall.budget import is_by_model
from pocketleaf.memory.recall.remembering import destination
from pocketleaf.model import Entry, Kind, Location, SourceName, entry_id

FOLDER = "reflections"
# Older conversations get no entry, so that turning the model on does not flood Review.
DAYS_BACK = 7
WEEKS_BACK = 4
TEXT_LENGTH = 9000
MAX_POINTS, POINT_LENGTH, TITLE_LENGTH = 4, 240, 80
_MAX_LOOKED_AT = 1000
_MESSAGE_LENGTHS = (200, 2000)
_MARKUP = re.compile(r"`[^`]+`|([\\\[\]<>`])")

_ENTRY_GUIDE = """\
Write a short diary entry about a conversation between a person and a coding agent, so that in a month the \
person can tell why things are as they are.
title: what the work was about, in a few words.
tried: the approaches that were attempted, each with how it went.
decided: the choices that were made, each with its reason.
rejected: what was considered or tried and then dropped, each with its reason.
One plain sentence for each point, in the language that the person writes. State only what the conversation \
says, and give no reason that it does not give. Leave a list empty if there is nothing for it."""
_WEEK_GUIDE = """\
Reflect on a week of a person's diary entries about their work with coding agents.
summary: two or three sentences on what the week was about.
recurring: problems or choices that came up in more than one entry.
lessons: what the entries show to be worth doing again, or worth avoiding.
unsettled: what was left open.
One plain sentence for each point, in the language of the entries. State only what the entries say. Leave a \
list empty if there is nothing for it."""


class EntryReply(Reply):
    title: str = text_field(TITLE_LENGTH)
    tried: list[str] = list_field(MAX_POINTS, length=POINT_LENGTH)
    decided: list[str] = list_field(MAX_POINTS, length=POINT_LENGTH)
    rejected: list[str] = list_field(MAX_POINTS, length=POINT_LENGTH)


class WeekReply(Reply):
    summary: str = text_field(3 * POINT_LENGTH)
    recurring: list[str] = list_field(MAX_POINTS, length=POINT_LENGTH)
    lessons: list[str] = list_field(MAX_POINTS, length=POINT_LENGTH)
    unsettled: list[str] = list_field(MAX_POINTS, length=POINT_LENGTH)


def source_for(access: Access, origin: SourceName) -> SourceName | None:
    """Return where to write about a source's conversations. Nobody reads there who can't read those."""
    usable = access.open_to_new_files.where(lambda name: name == origin or not access.is_shared(name))
    return destination(access.within(usable))


def next_entry(scope: Scope) -> Task[EntryReply] | None:
    sendable, now = scope.sendable, time.time()
    recent = sendable.catalog.conversations.latest(
        EntryFilter([Kind.TRANSCRIPT]), None, _MAX_LOOKED_AT, since=now - DAYS_BACK * 24 * 3600
    )
    for talk in recent:
        key = f"diary/{talk.id}/{talk.facts.conversation.last_offset}"
        if not (scope.is_open(key) and _is_due(scope, talk, now)):
            continue
        if not (source := source_for(scope.access, talk.location.source)):
            continue
        # A conversation that is taken up again gets another entry, on what came after the last.
        start = max(map(int, Tasks(sendable.grant).done_below(f"diary/{talk.id}")), default=-1) + 1
        with suppress(NotFound, Offline, Refused, Unreadable):
            if text := _dialogue(sendable, talk, start):
                prompt = Prompt(Job.DIARY, _ENTRY_GUIDE, text, talk.id)
                return Task(key, prompt, EntryReply, partial(_write_entry, scope, source, talk, key))
        scope.failed.add(key)
    return None


def next_week(scope: Scope) -> Task[WeekReply] | None:
    """Find a week that is over and has several entries. Each source's entries are reflected on apart."""
    this_week = _monday(date.today())
    weeks: defaultdict[tuple[date, SourceName], list[Entry]] = defaultdict(list)
    for entry in _entries(scope):
        monday = _monday(entry.time.astimezone().date())
        if this_week - timedelta(weeks=WEEKS_BACK) <= monday < this_week:
            weeks[monday, entry.location.source].append(entry)
    for (monday, source), heads in sorted(weeks.items(), reverse=True):
        key = f"week/{source.id}/{monday}"
        if len(heads) > 1 and scope.is_open(key):
            loaded = scope.access.catalog.entries.load([each.id for each in heads])
            entries = sorted(loaded.values(), key=lambda each: each.time)
            texts = [f"{each.project_name}\n{passages.body_of(each)}".strip() for each in entries]
            prompt = Prompt(Job.WEEK, _WEEK_GUIDE, _fitted(texts))
            return Task(key, prompt, WeekReply, partial(_write_week, scope, source, monday, entries))
    return None


def _is_due(scope: Scope, talk: Entry, now: float) -> bool:
    digest = talk.facts.conversation
    # One question and its answer, with nothing changed, leave nothing to explain.
    if digest.subagent or not (digest.prompts > 1 or digest.files or digest.commits):
        return False
    if (talk.project and talk.project.hidden) or now - conversations.last_active(talk) < scope.quiet_seconds:
        return False
    [conversation] = conversations.with_subagents(scope.sendable, [talk])
    return conversations.state_of(conversation, now) not in (Ending.WORKING, Ending.WAITING)


def _dialogue(access: Access, talk: Entry, start: int) -> str:
    """Return what both sides said from an offset on, without tools' output. It is empty if one was silent."""
    transcript = conversations.transcript_of(access, talk)
    end = talk.facts.conversation.last_offset + 1
    said: list[tuple[Role, str]] = []
    for event in transcript.events(start, end) if transcript else ():
        if event.role in (Role.PERSON, Role.AGENT) and not event.rewound:
            said.append((event.role, event.text))
    if len({role for role, _ in said}) < 2:
        return ""
    least, most = _MESSAGE_LENGTHS
    if len(said) * least > TEXT_LENGTH:
        # The last message of an agent's turn sums up those before it.
        following = [role for role, _ in said[1:]] + [Role.PERSON]
        said = [each for each, after in zip(said, following, strict=True) if Role.PERSON in (each[0], after)]
    return _fitted(
        [
            f"{'Person' if role is Role.PERSON else 'Agent'}: {mask_and_shorten(text, most)}"
            for role, text in said
        ]
    )


def _fitted(texts: Sequence[str]) -> str:
    """Join texts within the budget. The longest are cut first, and of too many the middle ones go."""
    if len(texts) > (count := TEXT_LENGTH // _MESSAGE_LENGTHS[0]):
        texts = [*texts[: count // 3], "[…]", *texts[-(count - count // 3) :]]
    room, limit = TEXT_LENGTH, TEXT_LENGTH
    for number, length in enumerate(sorted(map(len, texts))):
        if length > (limit := room // (len(texts) - number)):
            break
        room -= length
    return "\n\n".join(text if len(text) <= limit else f"{text[:limit]}…" for text in texts)


def _entries(scope: Scope) -> Iterator[Entry]:
    """Yield the model's entries on those conversations that may still be sent to it."""
    queries = scope.access.catalog.memory_queries
    for source in scope.access.open_to_new_files:
        found = queries.below(EntryFilter([Kind.DIARY]), Location(source, FOLDER), _MAX_LOOKED_AT)
        about = {each.id: str(each.facts.other.get("conversation")) for each in found}
        sendable = scope.sendable.catalog.entries.heads(list(about.values()))
        yield from (each for each in found if is_by_model(each) and about[each.id] in sendable)


def _write_entry(scope: Scope, source: SourceName, talk: Entry, key: str, reply: EntryReply) -> Done:
    sections = _sections(Tried=reply.tried, Decided=reply.decided, Rejected=reply.rejected)
    if not sections:
        return Done("Found nothing to note.")
    ended = datetime.fromtimestamp(conversations.last_active(talk)).astimezone()
    title = tidy(reply.title, TITLE_LENGTH) or talk.title
    words = [word[:20] for word in passages.plain_words_of(title)[:3]]
    name = "-".join([str(ended.date()), *words])
    project = talk.project
    fields = {
        "kind": Kind.DIARY.value,
        "project": talk.project_name,
        "folder": project.paths[0] if project and project.paths else "",
        "created": ended.isoformat(timespec="seconds"),
        "session": talk.facts.session,
        "conversation": talk.id,
    }
    # A link can't lead out of its source. The entry's page finds the conversation by its session.
    link = f"the conversation “{_as_text(talk.title)}”"
    link = f"[{link}]({quote(f'../{talk.location.path}')})" if talk.location.source == source else link
    body = [f"# {_as_text(title)}", *sections, f"*Written by {_as_text(scope.model)} from {link}.*"]
    return Done("Wrote an entry.", _write(scope, _location(source, name, key), fields, body))


def _write_week(
    scope: Scope, source: SourceName, monday: date, entries: Sequence[Entry], reply: WeekReply
) -> Done:
    summary = _as_text(tidy(reply.summary, 3 * POINT_LENGTH))
    sections = _sections(Recurring=reply.recurring, Lessons=reply.lessons, Unsettled=reply.unsettled)
    if not summary and not sections:
        return Done("Found nothing to note.")
    ended = datetime.fromisoformat(f"{monday + timedelta(days=6)}T23:59").astimezone()
    links = [f"- [{_as_text(each.title)}]({quote(each.location.name)})" for each in entries]
    body = [
        f"# The week of {monday.day} {monday:%B %Y}",
        summary,
        *sections,
        f"*Written by {_as_text(scope.model)} from these entries:*",
        "\n".join(links),
    ]
    fields = {"kind": Kind.REFLECTION.value, "created": ended.isoformat(timespec="seconds")}
    location = _location(source, f"{monday:%G-W%V}", source.id)
    return Done("Wrote a reflection.", _write(scope, location, fields, body))


def _location(source: SourceName, name: str, key: str) -> Location:
    """Return a place that is the same at a second try, and that no file of the person's own has."""
    return Location(source, f"{FOLDER}/{name}-{blake2b(key.encode(), digest_size=3).hexdigest()}.md")


def _write(scope: Scope, location: Location, fields: dict[str, str], blocks: Sequence[str]) -> str:
    given: dict[str, object] = {name: value for name, value in fields.items() if value}
    given |= {"remembered_by": scope.model, "written_by_model": True}
    header = mask(front_matter.dump(given))
    text = f"---\n{header}---\n\n" + "\n\n".join(filter(None, blocks)) + "\n"
    # It is there already if the server stopped just after writing it.
    if not writing.exists(scope.access, location):
        writing.write(scope.access, location, text.encode(), replacing=None, own=False)
    return entry_id(location)


def _sections(**lists: list[str]) -> list[str]:
    sections = []
    for heading, given in lists.items():
        points = [tidy(point, POINT_LENGTH) for point in given if any(map(str.isalnum, point))]
        if lines := [f"- {_as_text(point)}" for point in dict.fromkeys(points)][:MAX_POINTS]:
            sections.append(f"## {heading}\n\n" + "\n".join(lines))
    return sections


def _as_text(words: str) -> str:
    """Escape what Markdown would make a link, a picture or HTML of. Code stays code."""
    return _MARKUP.sub(lambda found: f"\\{found[1]}" if found[1] else found[0], words)


def _monday(day: date) -> date:
    return day - timedelta(days=day.weekday())
