"""A Transcript reads a conversation's file as events, from any line on. It may be huge, torn and growing."""

import io
import json
import re
from collections.abc import Iterator
from contextlib import closing
from typing import Any

from pocketleaf.content.dates import parse_moment
from pocketleaf.content.file import HEAD_BYTES, MAX_WHOLE_BYTES, File, refuse_above
from pocketleaf.content.text import decode_damaged
from pocketleaf.conversation_facts import LineMarks
from pocketleaf.errors import Unreadable
from pocketleaf.formats.reading.json_values import SkipCounts, head_text, line_values, list_in, values_in
from pocketleaf.formats.transcripts.events import Event, Role
from pocketleaf.formats.transcripts.parser import Record, TranscriptParser

# A longer line is counted as unreadable. Pasted pictures make lines of a few megabytes.
MAX_LINE_BYTES = 32 * 1024 * 1024

_RECORDS_SAMPLED = 50
# The start of one list of all the records, after a byte order mark if there is one.
_LIST = re.compile(rb"[\xef\xbb\xbf\xfe\xff\0\s]*\[[\0\s]*\{")


class Transcript:
    def __init__(self, file: File, parser_type: type[TranscriptParser], opening: list[Record]) -> None:
        self.file = file
        self.parser_type = parser_type
        self._opening = opening
        # Set by those who know them: the worker finds them, and a page takes them from the digest.
        self.marks = LineMarks()
        self.parent_session = parser_type.parent_session(file, opening)
        # What was skipped in turning the file into `lines`.
        self.skipped = SkipCounts()
        # The file itself, wherever it is UTF-8 with a record on each line. Offsets count in this.
        self.lines = self._as_lines()

    def parser(self) -> TranscriptParser:
        return self.parser_type(subagent=self.parent_session is not None)

    def rewound_in_other_file(self) -> int | None:
        return self.parser_type.rewound_in_other_file(self.file, self._opening)

    def events(self, start: int = 0, end: int | None = None) -> Iterator[Event]:
        """Yield the events of the lines that begin from `start`, which may lie within a line, to `end`."""
        for _, events in self.by_line(self.parser(), SkipCounts(), start, end):
            yield from events

    def by_line(
        self, parser: TranscriptParser, skipped: SkipCounts, start: int = 0, end: int | None = None
    ) -> Iterator[tuple[int, list[Event]]]:
        for offset, _, records, whole in records_by_line(self.lines, start, end):
            if not whole:
                skipped.unreadable += 1
            events = []
            for record in records:
                found = parser.events(record) if isinstance(record, dict) else None
                if whole and found is None:
                    skipped.unknown += 1
                time = None if found is None else parse_moment(record.get("timestamp"))
                if time and "began" not in parser.metadata:
                    parser.set_once(began=time.isoformat())
                for event in filter(_has_content, found or ()):
                    if event.queued and offset not in self.marks.queued:
                        continue
                    event.offset, event.time, event.rewound = offset, time, self.marks.is_rewound(offset)
                    if parser.subagent and event.role is Role.PERSON:
                        event.role = Role.TASK
                    events.append(event)
            yield offset, events

    def _as_lines(self) -> File:
        file = self.file
        if file.location.suffix == ".zst":
            return file.with_content(_decompress(file, MAX_WHOLE_BYTES + 1))
        if _LIST.match(file.head):
            values = values_in(file.whole_text(), self.skipped)
            records: list[Any] | None = [record for value in values for record in list_in(value) or [value]]
        else:
            records = self.parser_type.replay(file, self.skipped)
        if records is not None:
            return file.with_content("".join(f"{json.dumps(record)}\n" for record in records).encode())
        return file.with_content(file.whole_text().encode()) if b'"\0' in file.head[:16] else file


def records_by_line(
    file: File, start: int, end: int | None = None
) -> Iterator[tuple[int, bytes, list[Any], bool]]:
    """Yield each line's offset, the line, its values, and whether those were all of it."""
    for offset, line in _lines(file, start):
        if end is not None and offset >= end:
            return
        if not line.isspace():
            records, whole = line_values(line.decode(errors="replace").removeprefix("\ufeff"))
            # A last line that is not whole may yet become so.
            yield offset, line, records if whole or line.endswith(b"\n") else [], whole


def opening_records(file: File) -> list[Record]:
    try:
        if file.location.suffix == ".json" or _LIST.match(file.head):
            # Most JSON is no conversation, and is not worth parsing to learn that.
            text = head_text(file)
            values = list(values_in(text, SkipCounts())) if '"role"' in text or '"gemini"' in text else []
        else:
            text = (
                decode_damaged(_decompress(file, HEAD_BYTES))
                if file.location.suffix == ".zst"
                else head_text(file)
            )
            lines = text.split("\n", _RECORDS_SAMPLED)[:_RECORDS_SAMPLED]
            values = [value for line in lines for value in line_values(line)[0] or _parse_truncated(line)]
    except Unreadable:
        return []
    found = (record for value in values for record in list_in(value) or [value])
    return [record for record in found if isinstance(record, dict)][:_RECORDS_SAMPLED]


def _parse_truncated(line: str) -> list[Record]:
    """Return a record's fields up to the long text in which the file's head ends."""
    attempts = (line_values(line + ending) for ending in ('"}', '"}}', '"}]}}', '"}}]}}', '"}]}}}'))
    return next((values for values, whole in attempts if whole), [])


def _has_content(event: Event) -> bool:
    return bool(event.text.strip() or event.name or event.pictures) or event.role is Role.RESULT


def _lines(file: File, start: int) -> Iterator[tuple[int, bytes]]:
    """Yield each line with its offset. One that is too long is replaced by an unreadable one."""
    offset = max(start - 1, 0)
    pieces: list[bytes] = []
    length = 0
    with closing(file.stream(offset)) as chunks:
        for chunk in chunks:
            for piece in io.BytesIO(chunk):
                length += len(piece)
                pieces = [b"{"] if length > MAX_LINE_BYTES else [*pieces, piece]
                if piece.endswith(b"\n"):
                    if offset >= start:
                        yield offset, b"".join(pieces)
                    offset, pieces, length = offset + length, [], 0
    if pieces and offset >= start:
        yield offset, b"".join(pieces)


def _decompress(file: File, limit: int) -> bytes:
    import zstandard

    try:
        with zstandard.ZstdDecompressor().stream_reader(file.open(), read_across_frames=True) as stream:
            data = stream.read(limit)
    except zstandard.ZstdError as error:
        raise Unreadable(f"{file.location.name} is damaged: {error}.") from error
    refuse_above(MAX_WHOLE_BYTES, len(data), f"Unpacked, {file.location.name}")
    return data
