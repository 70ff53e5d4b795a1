"""A summary holds what is known of a whole conversation. It is kept in the bookmark, so it stays small."""

from dataclasses import dataclass, field, replace
from functools import lru_cache

from pocketleaf.content.dates import parse_moment
from pocketleaf.content.folder_paths import normalise_remote
from pocketleaf.content.note import MAX_TITLE_LENGTH, plain_words
from pocketleaf.content.text import one_line
from pocketleaf.conversation_facts import ChangedFile
from pocketleaf.facts import Facts
from pocketleaf.formats.reading.markdown import title_and_rest
from pocketleaf.formats.reading.projects import conversation_folder, in_project
from pocketleaf.formats.transcripts.digest import DigestBuilder, quote
from pocketleaf.formats.transcripts.events import Event, Role, mask_and_shorten
from pocketleaf.formats.transcripts.transcript import Transcript
from pocketleaf.model import Entry, Kind

MAX_OPENING_LENGTH = 12_000
# The chunks hold the same words, and open at the right message.
WEIGHT = 0.7

_REPLAY_SECONDS = 1
_REWOUND = "Rewound:"


@dataclass
class TranscriptSummary:
    metadata: dict[str, str] = field(default_factory=dict)
    messages: int = 0
    # What was said first, and the offset of its last message.
    opening: str = ""
    opening_end: int = 0
    digest: DigestBuilder = field(default_factory=DigestBuilder)

    def add(self, event: Event) -> list[ChangedFile]:
        """Take note of an event, and return the changes to files that it completes."""
        if self._is_replayed(event):
            return []
        if event.rewound and event.role is Role.PERSON:
            self.metadata.setdefault("first_rewound", quote(event).text)
        if event.is_speech and not event.rewound:
            self.messages += 1
            if len(self.opening) < MAX_OPENING_LENGTH:
                self.opening += f"{mask_and_shorten(event.text, MAX_OPENING_LENGTH)}\n\n"
                self.opening_end = event.offset
        return self.digest.add(event)

    def _is_replayed(self, event: Event) -> bool:
        """Tell whether this is work of another conversation, which a fork copies at the moment it begins."""
        if "forked" not in self.metadata or event.role not in (Role.CALL, Role.RESULT) or not event.time:
            return False
        began = parse_moment(self.metadata.get("began"))
        return began is not None and event.time.timestamp() - began.timestamp() < _REPLAY_SECONDS

    @property
    def title(self) -> str:
        given = (
            self.metadata.get("own_title") or self.metadata.get("given_title") or self.metadata.get("summary")
        )
        asked = self.digest.facts.asked
        first = asked.text if asked else self.metadata.get("first_rewound", "")
        return one_line(given, MAX_TITLE_LENGTH) if given else _first_sentence(first)

    def entry(self, transcript: Transcript) -> Entry:
        file, metadata, parent = transcript.file, self.metadata, transcript.parent_session
        digest = replace(self.digest.finish(), subagent=parent is not None, marks=transcript.marks)
        latest = digest.outcome or digest.asked
        facts = Facts(
            agent=transcript.parser_type.agent,
            remote=normalise_remote(metadata.get("remote", "")),
            branch=metadata.get("branch", ""),
            session=parent or metadata.get("session") or file.location.stem,
            messages=self.messages,
            other={"folder": metadata["folder"]} if metadata.get("folder") else {},
            conversation=digest,
            span=(0, self.opening_end + 1),
        )
        return file.entry(
            kind=Kind.TRANSCRIPT,
            title=rewound_title(self.title) if transcript.marks.rewound and not latest else self.title,
            time=parse_moment(metadata.get("began")),
            text=self.opening.strip(),
            snippet=plain_words(latest.text if latest else ""),
            facts=in_project(facts, conversation_folder(file, metadata.get("folder", ""))),
            weight=WEIGHT,
        )


def rewound_title(title: str) -> str:
    return title if title.startswith(_REWOUND) else f"{_REWOUND} {title}".strip()


@lru_cache(maxsize=4)
def _first_sentence(prompt: str) -> str:
    return title_and_rest(prompt)[0]
