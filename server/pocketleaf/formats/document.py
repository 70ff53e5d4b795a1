"""Reads the files whose words only their type's decoder can give: PDFs, office files, books and the like."""

from functools import cache, partial

from pocketleaf.content.file import MAX_TEXT_BYTES, File
from pocketleaf.content.metadata import Metadata
from pocketleaf.content.obsidian_files import links_of
from pocketleaf.content.text import one_line
from pocketleaf.errors import Unreadable
from pocketleaf.facts import Facts
from pocketleaf.filetypes.filetype import FileType, SearchText
from pocketleaf.filetypes.registry import type_by_name, types_by_suffix
from pocketleaf.formats import plain
from pocketleaf.formats.format import Format, Notice, ReadResult

_TOO_LONG = "This file is long, so search looks only in its beginning."


def formats() -> list[Format]:
    """Return a format for each type that reads its files itself, so that each has a version of its own."""
    return list(_by_suffix().values())


def of_type(file_type: FileType) -> list[Format]:
    return [_by_suffix()[suffix] for suffix in file_type.suffixes[:1] if suffix in _by_suffix()]


@cache
def _by_suffix() -> dict[str, Format]:
    return {
        suffix: Format(
            f"document{suffix}", partial(_recognises, each), partial(_read, each), version=each.version
        )
        for suffix, each in types_by_suffix().items()
        if (each.search_text or each.read_metadata) and suffix == each.suffixes[0]
    }


def _recognises(file_type: FileType, file: File) -> bool:
    if type_by_name(file.location) is not file_type or not file.size:
        return False
    return not file_type.needs_signature or file.head.startswith(file_type.signature)


def _read(file_type: FileType, file: File) -> ReadResult:
    try:
        found = file_type.search_text(file) if file_type.search_text else ""
    except Unreadable:
        if not file_type.view_name:
            raise
        yield from plain.read(file)
        return
    if isinstance(found, str):
        found = SearchText(found[:MAX_TEXT_BYTES], cut=len(found) > MAX_TEXT_BYTES)
    metadata = file_type.read_metadata(file) if file_type.read_metadata else Metadata()
    has_place = found.has_place or metadata.has_place
    yield file.entry(
        text=found.text,
        snippet=one_line(found.text),
        title=found.title,
        time=found.time or metadata.time,
        facts=Facts(extent=found.extent, has_place=has_place) if found.extent or has_place else None,
        links=links_of(file),
    )
    for key, name, text in found.parts:
        if text.strip():
            yield file.entry(key=key, text=text, snippet=one_line(text), facts=Facts(place=name), part=True)
    if found.notice or found.cut:
        yield Notice(found.notice or _TOO_LONG, found.cut)
