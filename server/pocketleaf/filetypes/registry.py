"""Finds the type of a file, among the `TYPES` of all modules in this package."""

from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from pocketleaf import filetypes
from pocketleaf.content.file import File
from pocketleaf.filetypes import code
from pocketleaf.filetypes.filetype import FileType
from pocketleaf.model import Location


@cache
def types_by_suffix() -> dict[str, FileType]:
    """Return all types by their endings. They are loaded at first use, so that the server starts sooner."""
    modules = [import_module(f"{__package__}.{found.name}") for found in iter_modules(filetypes.__path__)]
    types: list[FileType] = [each for module in modules for each in getattr(module, "TYPES", ())]
    suffixes = [(suffix, each) for each in types for suffix in each.suffixes]
    assert len(dict(suffixes)) == len(suffixes), "Two types have the same ending."
    return dict(suffixes)


def type_by_name(location: Location) -> FileType:
    """Return the type that the file's ending names, so that a list opens no file."""
    return types_by_suffix().get(location.suffix, code.UNKNOWN)


def type_of(file: File) -> FileType:
    """Return the type to show a file as. Its first bytes decide if its ending has no view of its own."""
    named = type_by_name(file.location)
    if named.show is not code.show:
        return named
    signed = (each for each in types_by_suffix().values() if each.signature)
    return next((each for each in signed if file.head.startswith(each.signature)), named)


def is_drawn_anew(file: File) -> bool:
    """Tell whether a picture's page and renditions hold none of its bytes. A GIF and an SVG are passed on."""
    file_type = type_by_name(file.location)
    return file_type.is_picture and file_type.never_text and not file.head.startswith(b"GIF8")


def is_picture(location: Location) -> bool:
    return type_by_name(location).is_picture
