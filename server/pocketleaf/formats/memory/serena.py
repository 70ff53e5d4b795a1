"""Reads Serena's memories, which are plain Markdown files below `.serena/memories/`."""

from itertools import pairwise

from pocketleaf.content.file import File
from pocketleaf.facts import Facts
from pocketleaf.formats.format import Format, ReadResult
from pocketleaf.formats.reading.markdown import is_markdown, note_of, readable_name, whole_note
from pocketleaf.formats.reading.projects import folder_above, in_project
from pocketleaf.formats.rewriting.text import TEXT_REWRITER
from pocketleaf.model import Kind


def recognises(file: File) -> bool:
    return (_is_serena(file) or file.full_parts[-2:-1] == ("memories",)) and is_markdown(file)


def read(file: File) -> ReadResult:
    """Read the file as a memory, without an agent if its folder was copied out of `.serena/`."""
    folder = file.full_parts[-2]
    facts = Facts(
        agent="Serena" if _is_serena(file) else "",
        topic="" if folder == "memories" else folder,
    )
    title = note_of(file).heading or readable_name(file.location.stem)
    return whole_note(file, Kind.MEMORY, title=title, facts=in_project(facts, folder_above(file, ".serena")))


def _is_serena(file: File) -> bool:
    return (".serena", "memories") in pairwise(file.full_parts[:-1])


FORMAT = Format("serena", recognises, read, TEXT_REWRITER, version=3)
