"""A conversation becomes one entry for the whole, and parts for search that each cover a chunk of lines.

Where a chunk ends depends only on the lines before, so reading on from the start of the last one
gives what reading the whole file would. After a rewind, which changes earlier lines, the whole is read again.
"""

from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field, replace
from hashlib import blake2b

from pocketleaf.content.file import File
from pocketleaf.content.secrets import mask
from pocketleaf.content.text import one_line
from pocketleaf.conversation_facts import ChangedFile, ChunkFacts, LineMarks, Quote
from pocketleaf.facts import Facts
from pocketleaf.formats.format import Bookmark, ReadResult
from pocketleaf.formats.reading.json_values import SkipCounts
from pocketleaf.formats.transcripts.digest import quote_line
from pocketleaf.formats.transcripts.events import Event, Role, mask_and_shorten
from pocketleaf.formats.transcripts.line_marks import FirstPass, find_marks
from pocketleaf.formats.transcripts.pages import PAGE_EVENTS, PAGE_MESSAGES
from pocketleaf.formats.transcripts.summary import TranscriptSummary, rewound_title
from pocketleaf.formats.transcripts.transcript import Transcript
from pocketleaf.model import Entry, Kind
from pocketleaf.serialization import from_json, to_json

# Of one message, and of one tool call or result, search sees this many characters.
MAX_SPEECH_LENGTH = 200_000
MAX_TOOL_LENGTH = 8_000
TOOL_WEIGHT = 0.25
REWOUND_WEIGHT = 0.5

# A chunk ends at the person's next turn once it has the least, and anywhere once it has the most.
_MIN_SPEECH, _MAX_SPEECH = 2_000, 8_000
_MAX_TOOL_TEXT = 48_000
_MAX_BYTES = 256 * 1024
_CHECKED_BYTES = 1024
_OUTLINE_LENGTH = 200


@dataclass
class _Chunk:
    start: int
    first: Event | None = None
    speech: list[str] = field(default_factory=list)
    tool_texts: list[str] = field(default_factory=list)
    prompts: list[Quote] = field(default_factory=list)
    edits: dict[str, tuple[int, ...]] = field(default_factory=dict)

    @property
    def rewound(self) -> bool:
        return self.first is not None and self.first.rewound

    def ends_before(self, event: Event) -> bool:
        if event.rewound != self.rewound:
            return True
        enough = _MIN_SPEECH if event.role is Role.PERSON else _MAX_SPEECH
        if sum(map(len, self.speech)) >= enough or event.offset - self.start >= _MAX_BYTES:
            return True
        # It has to fit on one page.
        too_many = len(self.speech) >= PAGE_MESSAGES // 2 or len(self.tool_texts) >= PAGE_EVENTS // 2
        return too_many or sum(map(len, self.tool_texts)) >= _MAX_TOOL_TEXT

    def add(self, event: Event, changed: Iterable[ChangedFile]) -> None:
        self.first = self.first or event
        if event.role is Role.PERSON and not event.rewound:
            self.prompts.append(quote_line(event, _OUTLINE_LENGTH))
        for file in changed:
            self.edits[file.path] = (*self.edits.get(file.path, ()), file.offset)
        texts, limit = (
            (self.speech, MAX_SPEECH_LENGTH) if event.is_speech else (self.tool_texts, MAX_TOOL_LENGTH)
        )
        if words := event.words:
            texts.append(words if len(words) <= limit else mask_and_shorten(words, limit))

    def entries(self, file: File, title: str, end: int) -> Iterator[Entry]:
        time = self.first and self.first.time
        for name, texts, weight, listed in (
            ("said", self.speech, 1.0, ChunkFacts(prompts=tuple(self.prompts))),
            ("done", self.tool_texts, TOOL_WEIGHT, ChunkFacts(edits=self.edits)),
        ):
            if texts or listed.edits:
                text = mask("\n\n".join(texts))
                yield file.entry(
                    key=f"{name}-{self.start}",
                    kind=Kind.TRANSCRIPT,
                    title=rewound_title(title) if self.rewound else title,
                    time=time,
                    changed=min(time.timestamp(), file.node.modified) if time else None,
                    text=text,
                    snippet=one_line(text),
                    facts=Facts(span=(self.start, end), chunk=replace(listed, rewound=self.rewound)),
                    part=True,
                    weight=weight * REWOUND_WEIGHT if self.rewound else weight,
                )


def read(transcript: Transcript) -> ReadResult:
    first_pass = FirstPass()
    transcript.marks = find_marks(transcript, first_pass)
    return _read(transcript, 0, TranscriptSummary(), transcript.skipped, first_pass)


def resume(transcript: Transcript, bookmark: Bookmark) -> ReadResult | None:
    state, file = bookmark.state, transcript.file
    grew = transcript.lines is file and file.size > state["size"]
    if not grew or _fingerprint(file, state["size"]) != state["fingerprint"]:
        return None
    first_pass, earlier = from_json(FirstPass, state["first_pass"]), from_json(LineMarks, state["marks"])
    marks = transcript.marks = find_marks(transcript, first_pass)
    # Only the last chunk is read again, and no part of it may vanish.
    kept = tuple(each for each in marks.queued if each < state["offset"] or each in earlier.queued)
    if LineMarks(marks.rewound, kept) != earlier:
        return None
    return _read(
        transcript,
        state["offset"],
        from_json(TranscriptSummary, state["summary"]),
        SkipCounts(**state["skipped"]),
        first_pass,
    )


def _read(
    transcript: Transcript, start: int, summary: TranscriptSummary, skipped: SkipCounts, first_pass: FirstPass
) -> ReadResult:
    file, parser = transcript.file, transcript.parser()
    parser.metadata = summary.metadata
    chunk = _Chunk(start)
    before, skipped_before, skipped_so_far = _copy(summary), replace(skipped), replace(skipped)
    for offset, events in transcript.by_line(parser, skipped, start):
        if (
            events
            and chunk.first
            and (chunk.ends_before(events[0]) or summary.digest.follows_pause(events[0]))
        ):
            if not start and not chunk.start:
                # A long file shows under its title while the rest is read.
                yield summary.entry(transcript)
            yield from chunk.entries(file, summary.title, offset)
            chunk, before, skipped_before = _Chunk(offset), _copy(summary), skipped_so_far
        for event in events:
            chunk.add(event, summary.add(event))
        if skipped != skipped_so_far:
            skipped_so_far = replace(skipped)
    yield from chunk.entries(file, summary.title, transcript.lines.size)
    yield summary.entry(transcript)
    yield from skipped.notices()
    if transcript.lines is file:
        place = {"offset": chunk.start, "size": file.size, "fingerprint": _fingerprint(file, file.size)}
        marks = {"first_pass": to_json(first_pass), "marks": to_json(transcript.marks)}
        yield Bookmark(place | marks | {"summary": to_json(before), "skipped": asdict(skipped_before)})


def _copy(summary: TranscriptSummary) -> TranscriptSummary:
    return replace(summary, metadata=dict(summary.metadata), digest=summary.digest.copy())


def _fingerprint(file: File, size: int) -> str:
    """Return a digest of both ends, which tells a file that has grown from one that was written anew."""
    ends = file.head[: min(size, _CHECKED_BYTES)] + file.read(max(size - _CHECKED_BYTES, 0), size)
    return blake2b(ends, digest_size=12).hexdigest()
