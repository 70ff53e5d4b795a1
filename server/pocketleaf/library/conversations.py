"""These functions give a conversation's digest, joined with its subagents' work and the memories it wrote."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC
from itertools import takewhile
from typing import TypeVar

from pocketleaf.catalog.memory_queries import EntryFilter
from pocketleaf.content import folder_paths
from pocketleaf.conversation_facts import ChangedFile, ConversationFacts, Ending, Quote, Run, Sourced
from pocketleaf.formats.transcripts import transcript_in
from pocketleaf.formats.transcripts.digest import add_up
from pocketleaf.formats.transcripts.transcript import Transcript
from pocketleaf.library import cursors, files
from pocketleaf.library.access import Access
from pocketleaf.model import Entry, Kind, Location, Page, entry_id

S = TypeVar("S", bound=Sourced)
MAX_LEARNED = 50
STOPPED = "stopped"
# In seconds. It is the longest that Claude Code lets a command run by default.
STOPPED_AFTER = 600

_MEMORY_KINDS = (Kind.MEMORY, Kind.INSTRUCTIONS, Kind.SKILL)
# Folders that every project has, so that a path has to agree beyond them.
_COMMON_FOLDERS = re.compile(r"(?:agent-)?memor(?:y|ies|y-bank)|rules|\..*")


@dataclass(frozen=True)
class Conversation:
    entry: Entry
    subagents: Sequence[Entry]
    # The entry's own, with its subagents' commits, pull requests, files and test runs.
    digest: ConversationFacts

    def location_of(self, fact: Sourced) -> Location:
        """Return the transcript in which a fact's message stands."""
        own = self.entry.location
        return Location(own.source, fact.transcript) if fact.transcript else own


@dataclass(frozen=True)
class WrittenMemory:
    # None if the file is gone, or in no source that the asker may read.
    entry: Entry | None
    # None if only the memory's own header says that this conversation wrote it.
    fact: Sourced | None
    title: str


def latest(access: Access, entry_filter: EntryFilter, cursor: str | None, limit: int) -> Page[Conversation]:
    found = access.catalog.conversations.latest(entry_filter, cursors.decode(cursor), limit + 1)
    page = cursors.page(found, limit, lambda entry: (last_active(entry), entry.id))
    return Page(with_subagents(access, page.items), page.next)


def state_of(conversation: Conversation, now: float) -> str:
    """Return the digest's ending, or `stopped` if the agent has long been silent in the midst of its turn."""
    ending = conversation.digest.ending
    latest = max(map(last_active, (conversation.entry, *conversation.subagents)))
    if ending is Ending.WAITING and conversation.digest.subagent:
        return Ending.FINISHED  # Its question went to the main agent.
    return STOPPED if ending is Ending.WORKING and now - latest > STOPPED_AFTER else ending


def last_active(entry: Entry) -> float:
    periods = entry.facts.conversation.periods
    return periods[-1].end if periods else entry.time.replace(tzinfo=entry.time.tzinfo or UTC).timestamp()


def with_subagents(access: Access, entries: Iterable[Entry]) -> list[Conversation]:
    """Return a Conversation for each entry. A subagent is left out if its parent is there to show it."""
    entries = list(entries)
    sessions = _sessions(access, entries)
    conversations = []
    for entry in entries:
        session = sessions[_session_key(entry)]
        subagents = [each for each in session if each.facts.conversation.subagent]
        if not entry.facts.conversation.subagent:
            conversations.append(Conversation(entry, subagents, _fold(entry, subagents)))
        elif len(subagents) == len(session):
            conversations.append(alone(entry))
    return conversations


def transcript_of(access: Access, conversation: Entry) -> Transcript | None:
    return transcript_in(files.open_file(access, conversation.location), conversation)


def alone(entry: Entry) -> Conversation:
    return Conversation(entry, (), entry.facts.conversation)


def parent_of(access: Access, subagent: Entry) -> Entry | None:
    session = _sessions(access, [subagent])[_session_key(subagent)]
    return next((each for each in session if not each.facts.conversation.subagent), None)


def outline(access: Access, entry: Entry) -> list[Quote]:
    """Return the start of each message that the person wrote."""
    return [said for chunk in access.catalog.conversations.chunks(entry.location) for said in chunk.prompts]


def edits_of(access: Access, conversation: Conversation, path: str) -> list[tuple[Location, int]]:
    """Return the transcript and the offset of each edit to a file: the agent's own, then its subagents'."""
    return [
        (entry.location, offset)
        for entry in (conversation.entry, *conversation.subagents)
        if any(file.path == path for file in entry.facts.conversation.files)
        for chunk in access.catalog.conversations.chunks(entry.location)
        for offset in chunk.edits.get(path, ())
    ]


def learned(access: Access, conversation: Conversation) -> list[Entry]:
    """Return the memories and instructions that a conversation wrote, as far as the asker may read them."""
    return [each.entry for each in written_memories(access, conversation) if each.entry]


def written_memories(access: Access, conversation: Conversation) -> list[WrittenMemory]:
    digest = conversation.digest
    files = [file for file in digest.files if file.is_memory][-MAX_LEARNED:]
    topic_folders = [_parts(file)[:-1] for file in files if _parts(file)[-1] != "MEMORY.md"]
    written = []
    for file in files:
        # A line in the index only points to the memory beside it.
        if _parts(file)[-1] != "MEMORY.md" or _parts(file)[:-1] not in topic_folders:
            entry = entry_at(access, conversation.entry, file)
            written.append(WrittenMemory(entry, file, entry.title if entry else _parts(file)[-1]))
    saved = access.catalog.entries.heads([each.id for each in digest.saved])
    written += [
        WrittenMemory(saved[each.id], each, saved[each.id].title) for each in digest.saved if each.id in saved
    ]
    naming = access.catalog.memory_queries.of_session(
        EntryFilter(_MEMORY_KINDS), conversation.entry.facts.session, MAX_LEARNED
    )
    known = {each.entry.id for each in written if each.entry}
    if not digest.subagent:
        written += [WrittenMemory(entry, None, entry.title) for entry in naming if entry.id not in known]
    return written


def working_folder(conversation: Entry) -> str:
    return str(conversation.facts.other.get("folder") or conversation.facts.project_folder)


def entry_at(access: Access, conversation: Entry, file: ChangedFile) -> Entry | None:
    """Return the entry of a changed file. Its source may be a copy, so only the ends of the paths agree."""
    parts = _parts(file)
    if not folder_paths.is_absolute(file.path):
        parts = [*re.split(r"[/\\]+", working_folder(conversation)), *parts]
    named = [place for source in access.readable for place in access.catalog.tree.named(source, parts[-1])]
    matches: dict[str, tuple[bool, int]] = {}
    for place in named:
        full = access.source(place.source).full_parts(place.parts)
        pairs = zip(reversed(full), reversed(parts), strict=False)
        shared = [name for name, _ in takewhile(lambda pair: pair[0] == pair[1], pairs)]
        is_exact = list(full) == [part for part in parts if part]
        in_home = len(shared) > 1 and folder_paths.is_home(
            folder_paths.normalise("/".join(parts[: -len(shared)]))
        )
        if is_exact or in_home or not all(map(_COMMON_FOLDERS.fullmatch, shared[1:])):
            matches[entry_id(place)] = (is_exact, len(shared))
    found = access.catalog.entries.heads(list(matches)).values()
    fitting = (each for each in found if matches[each.id][0] or each.project in (None, conversation.project))
    return max(fitting, key=lambda each: matches[each.id], default=None)


def _parts(file: ChangedFile) -> list[str]:
    return [part for part in re.split(r"[/\\]+", file.path) if part != "."] or [file.path]


def _session_key(entry: Entry) -> tuple[str, str]:
    return entry.location.source.id, entry.facts.session


def _sessions(access: Access, entries: Sequence[Entry]) -> defaultdict[tuple[str, str], list[Entry]]:
    sessions = defaultdict(list)
    for each in access.catalog.conversations.of_sessions(list({entry.facts.session for entry in entries})):
        sessions[_session_key(each)].append(each)
    return sessions


def _fold(parent: Entry, subagents: Sequence[Entry]) -> ConversationFacts:
    own = parent.facts.conversation
    if not subagents:
        return own
    digests = [("", own), *((each.location.path, each.facts.conversation) for each in subagents)]

    def in_order(facts: Iterable[tuple[str, S]]) -> list[S]:
        return sorted(
            (replace(fact, transcript=path) for path, fact in facts), key=lambda fact: fact.time or 0
        )

    commits = in_order((path, each) for path, digest in digests for each in digest.commits)
    requests = in_order((path, each) for path, digest in digests for each in digest.pull_requests)
    tests: list[Run] = in_order((path, digest.last_test) for path, digest in digests if digest.last_test)
    return replace(
        own,
        commits=tuple({each.hash[:7] or each: each for each in commits}.values()),
        # The one with a title is where it was opened.
        pull_requests=tuple(
            {each.url: each for each in sorted(requests, key=lambda each: bool(each.title))}.values()
        ),
        files=tuple(add_up(in_order((path, each) for path, digest in digests for each in digest.files))),
        saved=tuple(in_order((path, each) for path, digest in digests for each in digest.saved)),
        shortened=any(digest.shortened for _, digest in digests),
        last_test=tests[-1] if tests else None,
    )
