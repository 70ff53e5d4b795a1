"""Finds the type of a file. A new type is one line in `FILE_TYPES`."""

from pocketleaf.content.file import File
from pocketleaf.filetypes import (
    archive,
    book,
    code,
    data_tree,
    database,
    delimited,
    image,
    mail,
    markdown,
    media,
    notebook,
    office,
    pdf,
    spreadsheet,
    text,
    web_page,
)
from pocketleaf.filetypes.filetype import FileType
from pocketleaf.model import Location

FILE_TYPES = (
    *archive.TYPES,
    *book.TYPES,
    *code.TYPES,
    *data_tree.TYPES,
    *database.TYPES,
    *delimited.TYPES,
    *image.TYPES,
    *mail.TYPES,
    *markdown.TYPES,
    *media.TYPES,
    *notebook.TYPES,
    *office.TYPES,
    *pdf.TYPES,
    *spreadsheet.TYPES,
    *text.TYPES,
    *web_page.TYPES,
)
_BY_SUFFIX = {suffix: file_type for file_type in FILE_TYPES for suffix in file_type.suffixes}


def type_by_name(location: Location) -> FileType:
    """Return the type that the file's ending names, so that a list opens no file."""
    return _BY_SUFFIX.get(location.suffix, code.UNKNOWN)


def type_of(file: File) -> FileType:
    """Return the type to show a file as. Its first bytes decide if its ending has no view of its own."""
    named = type_by_name(file.location)
    if named.show is not code.show:
        return named
    return next(
        (each for each in FILE_TYPES if each.signature and file.head.startswith(each.signature)), named
    )


def is_picture(location: Location) -> bool:
    return type_by_name(location).is_picture
