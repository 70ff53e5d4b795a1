"""Reads the files whose words only their type's decoder can give: PDFs, office files, books and the like."""

from pocketleaf.content.file import File
from pocketleaf.content.text import one_line
from pocketleaf.errors import Unreadable
from pocketleaf.facts import Facts
from pocketleaf.filetypes.registry import type_by_name
from pocketleaf.formats import plain
from pocketleaf.formats.format import Format, Notice, ReadResult


def recognises(file: File) -> bool:
    file_type = type_by_name(file.location)
    if file_type.needs_signature:
        return file.head.startswith(file_type.signature)
    return file_type.search_text is not None and file.size > 0


def read(file: File) -> ReadResult:
    file_type = type_by_name(file.location)
    assert file_type.search_text
    try:
        found = file_type.search_text(file)
    except Unreadable:
        if not file_type.stored_as_text:
            raise
        yield from plain.read(file)
        return
    facts = Facts(extent=found.extent)
    yield file.entry(
        text=found.text, snippet=one_line(found.text), title=found.title, time=found.time, facts=facts
    )
    for key, name, text in found.parts:
        if text.strip():
            yield file.entry(key=key, text=text, snippet=one_line(text), facts=Facts(place=name), part=True)
    if found.notice:
        yield Notice(found.notice)


FORMAT = Format("document", recognises, read)
