"""A summary holds what is known of a whole conversation. It is kept in the bookmark, so it stays small."""

import re
from dataclasses import dataclass, field
from datetime import datetime
from functools import lru_cache

from pocketleaf.content.dates import parse_moment
from pocketleaf.content.file import File
from pocketleaf.content.folder_paths import normalise_remote
from pocketleaf.content.note import MAX_TITLE_LENGTH, plain_words
from pocketleaf.content.secrets import mask
from pocketleaf.content.text import one_line
from pocketleaf.facts import ActivePeriod, ConversationFacts, Facts
from pocketleaf.formats.reading.markdown import title_and_rest
from pocketleaf.formats.reading.projects import conversation_folder, in_project
from pocketleaf.formats.transcripts.events import Event, Role, mask_and_shorten
from pocketleaf.model import Entry, Kind

MAX_OPENING_LENGTH = 12_000
# After this many seconds of silence, a conversation is taken up anew.
LONG_PAUSE = 3600
# The chunks hold the same words, and open at the right message.
WEIGHT = 0.7

_MAX_LISTED = 100
_EXCERPT_LENGTH = 1500


@dataclass
class TranscriptSummary:
    metadata: dict[str, str] = field(default_factory=dict)
    prompt: str = ""
    latest: str = ""
    messages: int = 0
    # What was said first, and the offset of its last message.
    opening: str = ""
    opening_end: int = 0
    periods: tuple[ActivePeriod, ...] = ()
    # Markdown files that the agent changed, by folder and name, and the offset of the last change.
    written_files: dict[str, int] = field(default_factory=dict)

    def follows_pause(self, event: Event) -> bool:
        if not event.time:
            return False
        return not self.periods or event.time.timestamp() > self.periods[-1].end + LONG_PAUSE

    def add(self, event: Event) -> None:
        if event.time:
            self._add_time(event, event.time)
        for edit in event.edits:
            if edit.path.endswith(".md") and len(self.written_files) < _MAX_LISTED:
                self.written_files[mask("/".join(re.split(r"[/\\]", edit.path[-300:])[-2:]))] = event.offset
        if not event.is_speech:
            return
        self.messages += 1
        if event.role is Role.AGENT:
            self.latest = mask_and_shorten(event.text, _EXCERPT_LENGTH)
        # `/clear` says less about a conversation than the words that follow it.
        elif not self.prompt or re.fullmatch(r"/\S+", self.prompt):
            self.prompt = mask_and_shorten(event.text, _EXCERPT_LENGTH)
        if len(self.opening) < MAX_OPENING_LENGTH:
            self.opening += f"{mask_and_shorten(event.text, MAX_OPENING_LENGTH)}\n\n"
            self.opening_end = event.offset

    @property
    def title(self) -> str:
        given = (
            self.metadata.get("own_title") or self.metadata.get("given_title") or self.metadata.get("summary")
        )
        return one_line(given, MAX_TITLE_LENGTH) if given else _first_sentence(self.prompt)

    def entry(self, file: File, agent: str) -> Entry:
        metadata = self.metadata
        subagent = "subagent" in metadata or "subagents" in file.full_parts[-2:-1]
        facts = Facts(
            agent=agent,
            remote=normalise_remote(metadata.get("remote", "")),
            branch=metadata.get("branch", ""),
            session=metadata.get("session") or file.location.stem,
            messages=self.messages,
            other={"folder": metadata["folder"]} if metadata.get("folder") else {},
            conversation=ConversationFacts(self.periods, dict(self.written_files), subagent),
            span=(0, self.opening_end + 1),
        )
        return file.entry(
            kind=Kind.TRANSCRIPT,
            title=self.title,
            time=parse_moment(metadata.get("began")),
            text=self.opening.strip(),
            snippet=plain_words(self.latest or self.prompt),
            facts=in_project(facts, conversation_folder(file, metadata.get("folder", ""))),
            weight=WEIGHT,
        )

    def _add_time(self, event: Event, time: datetime) -> None:
        seconds = time.timestamp()
        if self.follows_pause(event):
            self.periods = (*self.periods[-_MAX_LISTED:], ActivePeriod(seconds, seconds, event.offset))
        elif seconds > (last := self.periods[-1]).end:
            self.periods = (*self.periods[:-1], ActivePeriod(last.start, seconds, last.offset))


@lru_cache(maxsize=4)
def _first_sentence(prompt: str) -> str:
    return title_and_rest(prompt)[0]
