"""A conversation as entries: one for the whole, and parts for search that each cover a stretch of lines.

Where a stretch ends depends only on the lines before, so reading on from the start of the last one
gives what reading the whole file would.
"""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field, replace
from hashlib import blake2b

from pocketleaf.content.file import File
from pocketleaf.content.secrets import mask
from pocketleaf.content.text import one_line
from pocketleaf.facts import Facts
from pocketleaf.formats.format import Bookmark, ReadResult
from pocketleaf.formats.reading.json_values import SkipCounts
from pocketleaf.formats.transcripts.events import Event, Role, shown
from pocketleaf.formats.transcripts.outline import Outline
from pocketleaf.formats.transcripts.pages import PAGE_EVENTS, PAGE_MESSAGES
from pocketleaf.formats.transcripts.transcript import Transcript
from pocketleaf.model import Entry, Kind
from pocketleaf.serialization import from_json, to_json

# Of one message, and of one tool call or result, search sees this many characters.
MAX_SPEECH_LENGTH = 200_000
MAX_TOOL_LENGTH = 8_000
TOOL_WEIGHT = 0.25

# A stretch ends at the person's next turn once it has the least, and anywhere once it has the most.
_LEAST_SPEECH, _MOST_SPEECH = 2_000, 8_000
_MOST_TOOLS = 48_000
_MOST_BYTES = 256 * 1024
_CHECKED_BYTES = 1024


@dataclass
class _Stretch:
    start: int
    first: Event | None = None
    said: list[str] = field(default_factory=list)
    done: list[str] = field(default_factory=list)

    def ends_before(self, event: Event) -> bool:
        enough = _LEAST_SPEECH if event.role is Role.PERSON else _MOST_SPEECH
        if sum(map(len, self.said)) >= enough or event.offset - self.start >= _MOST_BYTES:
            return True
        # It has to fit on one page.
        crowded = len(self.said) >= PAGE_MESSAGES // 2 or len(self.done) >= PAGE_EVENTS // 2
        return crowded or sum(map(len, self.done)) >= _MOST_TOOLS

    def add(self, event: Event) -> None:
        self.first = self.first or event
        texts, limit = (self.said, MAX_SPEECH_LENGTH) if event.is_speech else (self.done, MAX_TOOL_LENGTH)
        if words := event.words:
            texts.append(words if len(words) <= limit else shown(words, limit))

    def entries(self, file: File, title: str, end: int) -> Iterator[Entry]:
        time = self.first and self.first.time
        for name, texts, weight in (("said", self.said, 1.0), ("done", self.done, TOOL_WEIGHT)):
            if texts:
                text = mask("\n\n".join(texts))
                yield file.entry(
                    key=f"{name}-{self.start}",
                    kind=Kind.TRANSCRIPT,
                    title=title,
                    time=time,
                    changed=min(time.timestamp(), file.node.modified) if time else None,
                    text=text,
                    snippet=one_line(text),
                    facts=Facts(span=(self.start, end)),
                    part=True,
                    weight=weight,
                )


def read(transcript: Transcript) -> ReadResult:
    return _read(transcript, 0, Outline(), transcript.skipped)


def resume(transcript: Transcript, bookmark: Bookmark) -> ReadResult | None:
    state, file = bookmark.state, transcript.file
    grew = transcript.lines is file and file.size > state["size"]
    if not grew or _fingerprint(file, state["size"]) != state["fingerprint"]:
        return None
    return _read(
        transcript, state["offset"], from_json(Outline, state["outline"]), SkipCounts(**state["skipped"])
    )


def _read(transcript: Transcript, start: int, outline: Outline, skipped: SkipCounts) -> ReadResult:
    file, dialect = transcript.file, transcript.dialect()
    dialect.about = outline.about
    stretch = _Stretch(start)
    before, lost_before, lost = _copy(outline), replace(skipped), replace(skipped)
    for offset, events in transcript.by_line(dialect, skipped, start):
        if events and stretch.first and (stretch.ends_before(events[0]) or outline.after_a_pause(events[0])):
            if not start and not stretch.start:
                # A long file shows under its title while the rest is read.
                yield outline.entry(file, dialect.agent)
            yield from stretch.entries(file, outline.title, offset)
            stretch, before, lost_before = _Stretch(offset), _copy(outline), lost
        for event in events:
            stretch.add(event)
            outline.add(event)
        if skipped != lost:
            lost = replace(skipped)
    yield from stretch.entries(file, outline.title, transcript.lines.size)
    yield outline.entry(file, dialect.agent)
    yield from skipped.notices()
    if transcript.lines is file:
        place = {"offset": stretch.start, "size": file.size, "fingerprint": _fingerprint(file, file.size)}
        yield Bookmark(place | {"outline": to_json(before), "skipped": asdict(lost_before)})


def _copy(outline: Outline) -> Outline:
    return replace(outline, about=dict(outline.about), wrote=dict(outline.wrote))


def _fingerprint(file: File, size: int) -> str:
    """Tells a file that has grown from one that was written anew."""
    ends = file.head[: min(size, _CHECKED_BYTES)] + file.read(max(size - _CHECKED_BYTES, 0), size)
    return blake2b(ends, digest_size=12).hexdigest()
