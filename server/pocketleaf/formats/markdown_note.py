"""Reads a Markdown file that no other format claims."""

from pocketleaf.content.dates import leading_date
from pocketleaf.content.file import File
from pocketleaf.formats.format import Format, ReadResult
from pocketleaf.formats.reading.markdown import is_markdown, note_of, whole_note
from pocketleaf.formats.rewriting.text import TEXT_REWRITER
from pocketleaf.model import Kind


def read(file: File) -> ReadResult:
    named = leading_date(file.location.stem)
    return whole_note(file, Kind.NOTE, time=note_of(file).time or (named and named[0]))


FORMAT = Format("markdown", is_markdown, read, TEXT_REWRITER, version=3)
