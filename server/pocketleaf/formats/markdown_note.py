"""A Markdown file that no other format claims."""

from pocketleaf.content.file import File
from pocketleaf.content.note import MARKDOWN_SUFFIXES, Note
from pocketleaf.formats.format import Format, Reading
from pocketleaf.formats.plain import PARTIAL
from pocketleaf.model import Kind


def recognises(file: File) -> bool:
    return file.location.suffix in MARKDOWN_SUFFIXES and file.text is not None


def read(file: File) -> Reading:
    note = Note.parse(file.text or "")
    yield file.entry(
        kind=Kind.NOTE,
        title=note.title or file.location.stem,
        time=note.time,
        text=file.text,
        snippet=note.snippet,
        tags=note.tags,
    )
    if file.text_is_partial:
        yield PARTIAL


FORMAT = Format("markdown", recognises, read)
