"""Reads any other file as one entry, with its text if it has any."""

import re
from collections.abc import Generator, Iterable

from pocketleaf.content import obsidian_files, text_parts
from pocketleaf.content.file import HEAD_BYTES, MAX_TEXT_BYTES, File
from pocketleaf.content.text import decode, one_line
from pocketleaf.content.text_parts import Boundary, FilePart
from pocketleaf.facts import Facts
from pocketleaf.filetypes.code import has_name_of_log, summarise
from pocketleaf.filetypes.registry import type_by_name
from pocketleaf.formats.format import Bookmark, Format, Notice, ReadResult
from pocketleaf.formats.reading.masking import mask_entry
from pocketleaf.formats.rewriting.text import TEXT_REWRITER
from pocketleaf.model import Entry, Kind

_LINES_SAMPLED = 20
_TIMED_LINE = re.compile(r".{0,60}?\d:\d\d:\d\d")


def cut_notice(limit: int) -> Notice:
    return Notice(f"Search looks in the first {limit >> 20} MB of this file only.", cut=True)


def read(file: File, start: Boundary = text_parts.START) -> ReadResult:
    """Yield the file's entry, and of its parts those from `start` on."""
    file_type = type_by_name(file.location)
    text = "" if file_type.never_text else file.text or ""
    skipped = None if file_type.never_text else _bytes_before_parts(file)
    parts = text_parts.parts_after(file, skipped or 0, start)
    if text and skipped == 0:
        text = next(text_parts.parts_after(file, 0) if start.offset else parts).text
    kind = Kind.NOTE if text and file.location.suffix == ".txt" else Kind.FILE
    is_prose = file_type.is_prose or file.location.name.isupper()
    snippet = one_line(text) if is_prose else summarise(text)
    yield file.entry(kind=kind, text=text, snippet=snippet, links=obsidian_files.links_of(file))
    if skipped is not None and (last := (yield from _as_entries(file, kind, parts, masked=False))):
        yield Bookmark({"start": last.start, "end": last.end, "layout": _layout(file)})


def resume(file: File, bookmark: Bookmark) -> ReadResult | None:
    start, end = Boundary(*bookmark.state["start"]), Boundary(*bookmark.state["end"])
    has_only_grown = bookmark.state["layout"] == _layout(file) and text_parts.is_unchanged_up_to(file, end)
    return read(file, start) if has_only_grown else None


def read_rest(file: File, kind: Kind, *, masked: bool = False) -> ReadResult:
    """Yield, as parts, the text that `file.text` leaves out."""
    if (skipped := _bytes_before_rest(file)) is not None:
        yield from _as_entries(file, kind, text_parts.parts_after(file, skipped), masked=masked)


def _bytes_before_rest(file: File) -> int | None:
    """Return where the text starts that lies past the limit or around damage, if there is any."""
    if file.text is None:
        return 0 if file.size > HEAD_BYTES and decode(file.head) is not None else None
    return MAX_TEXT_BYTES if file.text and file.text_is_partial else None


def _bytes_before_parts(file: File) -> int | None:
    """A log is all in parts, so that only its last one has to be indexed again when it grows."""
    if file.text and file.size > text_parts.PART_BYTES:
        lines = file.text.split("\n", _LINES_SAMPLED)[:_LINES_SAMPLED]
        if (
            has_name_of_log(file.location.name)
            or 2 * len(list(filter(_TIMED_LINE.match, lines))) > _LINES_SAMPLED
        ):
            return 0
    return _bytes_before_rest(file)


def _layout(file: File) -> list[object]:
    """Return what the earlier parts depend on, besides their bytes."""
    return [_bytes_before_parts(file), file.text is None, file.chosen_encoding]


def _as_entries(
    file: File, kind: Kind, parts: Iterable[FilePart], *, masked: bool
) -> Generator[Entry | Notice, None, FilePart | None]:
    """Yield the parts as entries, and return the last."""
    part = None
    for part in parts:
        if (text := part.text).strip():
            facts = Facts(place=f"from line {part.start.line:,}")
            entry = file.entry(
                key=part.key, kind=kind, text=text, snippet=one_line(text), facts=facts, part=True
            )
            yield mask_entry(entry) if masked else entry
    if text_parts.is_cut(file):
        yield cut_notice(text_parts.MAX_SEARCHED_BYTES)
    return part


FORMAT = Format("plain", lambda file: True, read, TEXT_REWRITER, version=4, resume=resume)
