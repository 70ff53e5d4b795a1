"""Formats read files into entries. A format is one file and one line in `FORMATS`."""

from pocketleaf.content.file import File
from pocketleaf.formats import markdown_note, plain
from pocketleaf.formats.format import Format

# Raise this when a format's results change, and every file is read again.
VERSION = 1

# The first that recognises a file reads it.
FORMATS = (
    markdown_note.FORMAT,
    plain.FORMAT,
)


def format_of(file: File) -> Format:
    return next(candidate for candidate in FORMATS if candidate.recognises(file))


def file_to_read_with(name: str) -> str | None:
    """The name of the file that has to be read again when this one changes."""
    return name.removesuffix("-wal") if name.endswith("-wal") else None
