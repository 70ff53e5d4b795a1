"""Reads any other file as one entry, with its text if it has any."""

from pocketleaf.content.file import MAX_TEXT_BYTES, File
from pocketleaf.content.text import one_line
from pocketleaf.filetypes.code import summarise
from pocketleaf.filetypes.registry import type_by_name
from pocketleaf.formats.format import Format, Notice, ReadResult
from pocketleaf.formats.rewriting.text import TEXT_REWRITER
from pocketleaf.model import Kind

PARTIAL = Notice(f"Search looks in the first {MAX_TEXT_BYTES >> 20} MB of this file only.")


def read(file: File) -> ReadResult:
    file_type = type_by_name(file.location)
    text = "" if file_type.never_text else file.text or ""
    kind = Kind.NOTE if text and file.location.suffix == ".txt" else Kind.FILE
    is_prose = file_type.is_prose or file.location.name.isupper()
    yield file.entry(kind=kind, text=text, snippet=one_line(text) if is_prose else summarise(text))
    if text and file.text_is_partial:
        yield PARTIAL


FORMAT = Format("plain", lambda file: True, read, TEXT_REWRITER)
