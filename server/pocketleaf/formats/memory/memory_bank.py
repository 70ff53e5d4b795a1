"""Reads the memory bank of Cline and Roo, a few Markdown files that describe a project."""

import re

from pocketleaf.content.dates import parse_date
from pocketleaf.content.file import File
from pocketleaf.facts import Facts
from pocketleaf.formats.format import Format, ReadResult
from pocketleaf.formats.reading.markdown import is_markdown, note_of, readable_name, whole_note
from pocketleaf.formats.reading.projects import folder_above, in_project
from pocketleaf.formats.rewriting.text import TEXT_REWRITER
from pocketleaf.model import Kind

_FOLDERS = ("memory-bank", "memory_bank", ".memory-bank", "cline_docs")
_TYPES = {
    "projectbrief": "brief",
    "productcontext": "product",
    "activecontext": "active",
    "systempatterns": "patterns",
    "techcontext": "tech",
    "decisionlog": "",
}
_STAMP = re.compile(r"^[ \t*\[<!-]{0,10}(\d{4}-\d\d-\d\d \d\d:\d\d:\d\d)", re.MULTILINE)


def recognises(file: File) -> bool:
    stem = file.location.stem.lower()
    return is_markdown(file) and (
        stem in _TYPES
        or ("".join(file.full_parts[-2:-1]) in _FOLDERS and stem != "readme")
        or (stem == "progress" and file.sibling("activeContext.md") is not None)
    )


def read(file: File) -> ReadResult:
    note = note_of(file)
    stem = file.location.stem.lower()
    stamps = _STAMP.findall(note.prose)
    facts = Facts(
        agent="Roo" if stem == "decisionlog" or file.sibling("decisionLog.md") else "Cline",
        type="progress" if stem == "progress" else _TYPES.get(stem, ""),
        startup_bytes=file.size,
    )
    return whole_note(
        file,
        Kind.DECISION if stem == "decisionlog" else Kind.MEMORY,
        title=note.heading or readable_name(file.location.stem),
        time=parse_date(max(stamps, default="")),
        facts=in_project(facts, folder_above(file, *_FOLDERS)),
    )


FORMAT = Format("memory-bank", recognises, read, TEXT_REWRITER, version=3)
