"""Reads any other file as one entry, with its text if it has any."""

from collections.abc import Iterable

from pocketleaf.content import obsidian_files, text_parts
from pocketleaf.content.file import HEAD_BYTES, MAX_TEXT_BYTES, File
from pocketleaf.content.text import decode, one_line
from pocketleaf.facts import Facts
from pocketleaf.filetypes.code import has_name_of_log, summarise
from pocketleaf.filetypes.registry import type_by_name
from pocketleaf.formats.format import Format, Notice, ReadResult
from pocketleaf.formats.reading.masking import mask_entry
from pocketleaf.formats.rewriting.text import TEXT_REWRITER
from pocketleaf.model import Kind


def cut_notice(limit: int) -> Notice:
    return Notice(f"Search looks in the first {limit >> 20} MB of this file only.", cut=True)


def read(file: File) -> ReadResult:
    file_type = type_by_name(file.location)
    text = "" if file_type.never_text else file.text or ""
    # A log grows, and then only its last part has to be indexed again.
    in_parts = text and file.size > text_parts.PART_BYTES and has_name_of_log(file.location.name)
    parts = text_parts.parts_after(file, 0)
    text = next(parts).text if in_parts else text
    kind = Kind.NOTE if text and file.location.suffix == ".txt" else Kind.FILE
    is_prose = file_type.is_prose or file.location.name.isupper()
    snippet = one_line(text) if is_prose else summarise(text)
    yield file.entry(kind=kind, text=text, snippet=snippet, links=obsidian_files.links_of(file))
    if in_parts:
        yield from _as_entries(file, kind, parts, masked=False)
    elif not file_type.never_text:
        yield from read_rest(file, kind)


def read_rest(file: File, kind: Kind, *, masked: bool = False) -> ReadResult:
    """Yield, as parts, the text that `file.text` leaves out: what lies past its limit, or around damage."""
    is_damaged = file.text is None and file.size > HEAD_BYTES and decode(file.head) is not None
    if is_damaged or (file.text and file.text_is_partial):
        parts = text_parts.parts_after(file, 0 if is_damaged else MAX_TEXT_BYTES)
        yield from _as_entries(file, kind, parts, masked=masked)


def _as_entries(file: File, kind: Kind, parts: Iterable[text_parts.FilePart], *, masked: bool) -> ReadResult:
    for key, line, text in parts:
        if text.strip():
            facts = Facts(place=f"from line {line:,}")
            part = file.entry(key=key, kind=kind, text=text, snippet=one_line(text), facts=facts, part=True)
            yield mask_entry(part) if masked else part
    if text_parts.is_cut(file):
        yield cut_notice(text_parts.MAX_SEARCHED_BYTES)


FORMAT = Format("plain", lambda file: True, read, TEXT_REWRITER, version=3)
