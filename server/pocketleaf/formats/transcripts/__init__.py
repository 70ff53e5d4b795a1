"""Conversations with agents. A dialect is one file and one line in `DIALECTS`."""

from pocketleaf.content.file import File
from pocketleaf.formats.format import Bookmark, Format, ReadResult
from pocketleaf.formats.transcripts import stretches
from pocketleaf.formats.transcripts.chat import Chat
from pocketleaf.formats.transcripts.claude_code import ClaudeCode
from pocketleaf.formats.transcripts.codex import Codex
from pocketleaf.formats.transcripts.dialect import Dialect
from pocketleaf.formats.transcripts.gemini import Gemini
from pocketleaf.formats.transcripts.transcript import Transcript, opening_records

DIALECTS: tuple[type[Dialect], ...] = (ClaudeCode, Codex, Gemini, Chat)


def dialect_of(file: File) -> type[Dialect] | None:
    if not file.location.name.lower().endswith((".jsonl", ".ndjson", ".json", ".jsonl.zst")):
        return None
    records = opening_records(file)
    return next((dialect for dialect in DIALECTS if dialect.recognises(file, records)), None)


def transcript_in(file: File) -> Transcript | None:
    dialect = dialect_of(file)
    return Transcript(file, dialect) if dialect else None


def _read(file: File) -> ReadResult:
    transcript = transcript_in(file)
    return stretches.read(transcript) if transcript else ()


def _resume(file: File, bookmark: Bookmark) -> ReadResult | None:
    transcript = transcript_in(file)
    return stretches.resume(transcript, bookmark) if transcript else None


FORMAT = Format("transcript", lambda file: dialect_of(file) is not None, _read, resume=_resume)
