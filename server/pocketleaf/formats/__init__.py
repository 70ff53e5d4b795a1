"""Formats read files into entries. A format is one module and one line in `FORMATS`."""

from collections.abc import Collection

from pocketleaf.content.file import File
from pocketleaf.filetypes.registry import type_by_name
from pocketleaf.formats import decision, document, instructions, markdown_note, plain, skill, transcripts
from pocketleaf.formats.diaries import claude_diary, daily_note, dated_headings, day_one, jrnl
from pocketleaf.formats.format import Format
from pocketleaf.formats.memory import (
    basic_memory,
    claude_code,
    codex,
    memory_bank,
    openclaw,
    remembered,
    serena,
)
from pocketleaf.formats.stores import chroma, claude_mem, custom_json, knowledge_graph, mem0, mem0_vectors
from pocketleaf.formats.transcripts.codex import earlier_files

# The first that recognises a file reads it.
FORMATS = (
    remembered.FORMAT,
    skill.FORMAT,
    openclaw.FORMAT,
    instructions.FORMAT,
    codex.FORMAT,
    serena.FORMAT,
    memory_bank.FORMAT,
    claude_diary.FORMAT,
    decision.FORMAT,
    jrnl.FORMAT,
    daily_note.FORMAT,
    claude_code.FORMAT,
    basic_memory.FORMAT,
    dated_headings.FORMAT,
    markdown_note.FORMAT,
    chroma.FORMAT,
    claude_mem.FORMAT,
    mem0.FORMAT,
    transcripts.FORMAT,
    day_one.FORMAT,
    knowledge_graph.FORMAT,
    custom_json.FORMAT,
)


def all_formats() -> tuple[Format, ...]:
    """Return `FORMATS`, and then those that read any other file by its type."""
    return (*FORMATS, *document.formats(), plain.FORMAT)


def format_of(file: File) -> Format:
    candidates = (*FORMATS, *document.of_type(type_by_name(file.location)), plain.FORMAT)
    return next(candidate for candidate in candidates if candidate.recognises(file))


def versions() -> dict[str, int]:
    """Return each format's version by its name, in the order in which the formats are asked."""
    return {each.name: each.version for each in all_formats()}


def any_recognises(names: Collection[str], file: File) -> bool:
    return any(each.recognises(file) for each in all_formats() if each.name in names)


def names_outdated_by(name: str) -> str | None:
    """Return a pattern for the files, anywhere in a source, that read differently once this one appears."""
    return "history.db" if name in mem0_vectors.STORES else earlier_files(name)


def file_to_read_with(name: str) -> str | None:
    """Return the name of the file that has to be read again when this one changes."""
    return name.removesuffix("-wal") if name.endswith("-wal") else None
