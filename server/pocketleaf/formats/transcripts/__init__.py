"""Reads conversations with agents. Each agent has one parser, and one place in `PARSERS`."""

from pocketleaf.content.file import File
from pocketleaf.formats.format import Bookmark, Format, ReadResult
from pocketleaf.formats.transcripts import chunks
from pocketleaf.formats.transcripts.chat import Chat
from pocketleaf.formats.transcripts.claude_code import ClaudeCode
from pocketleaf.formats.transcripts.codex import Codex
from pocketleaf.formats.transcripts.gemini import Gemini
from pocketleaf.formats.transcripts.parser import Record, TranscriptParser
from pocketleaf.formats.transcripts.transcript import Transcript, opening_records
from pocketleaf.model import Entry

PARSERS: tuple[type[TranscriptParser], ...] = (ClaudeCode, Codex, Gemini, Chat)


def _recognise(file: File) -> tuple[type[TranscriptParser], list[Record]] | None:
    if not file.location.name.lower().endswith((".jsonl", ".ndjson", ".json", ".jsonl.zst")):
        return None
    records = opening_records(file)
    return next(((parser, records) for parser in PARSERS if parser.recognises(file, records)), None)


def transcript_in(file: File, entry: Entry | None = None) -> Transcript | None:
    """Return the conversation in a file. Only with the file's entry does it know what was rewound."""
    if not (found := _recognise(file)):
        return None
    transcript = Transcript(file, *found)
    if entry:
        transcript.marks = entry.facts.conversation.marks
    return transcript


def _read(file: File) -> ReadResult:
    transcript = transcript_in(file)
    return chunks.read(transcript) if transcript else ()


def _resume(file: File, bookmark: Bookmark) -> ReadResult | None:
    transcript = transcript_in(file)
    return chunks.resume(transcript, bookmark) if transcript else None


FORMAT = Format("transcript", lambda file: _recognise(file) is not None, _read, version=3, resume=_resume)
