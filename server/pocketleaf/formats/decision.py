"""Reads decision records, in Nygard's form and in MADR's."""

import re
from typing import Any

from pocketleaf.content.dates import leading_date, parse_date
from pocketleaf.content.file import File
from pocketleaf.content.note import Note, plain_words
from pocketleaf.content.secrets import mask
from pocketleaf.content.text import one_line
from pocketleaf.facts import Facts
from pocketleaf.formats.format import Format, ReadResult
from pocketleaf.formats.reading.links import links_in
from pocketleaf.formats.reading.markdown import is_markdown, note_of, readable_name, whole_note
from pocketleaf.formats.reading.projects import in_project, path_of
from pocketleaf.formats.rewriting.text import TEXT_REWRITER
from pocketleaf.model import Kind

FOLDER = re.compile(r"\.?adrs?|(?:architecture[-_])?decisions?(?:[-_](?:records?|log))?", re.IGNORECASE)
_ABOVE = ("doc", "docs", "documentation", "architecture")
_NUMBERED = re.compile(r"(?:adr[-_ ]?)?(\d{1,8})(?:[-_. :]+|$)", re.IGNORECASE)
_NUMBER_IN_TITLE = re.compile(r"^(?:adr[-_ ]?\d+[.: –—-]+|\d+[.:] +|0\d+[ –—-]+)", re.IGNORECASE)
_STATUS = re.compile(
    r"(?:part(?:ial)?ly )?super[sc]eded|accepted|approved|proposed|rejected|deprecated|draft|on hold",
    re.IGNORECASE,
)
# adr-tools spells these with a c.
_RELATION = re.compile(r"super[sc]ede(d[ _-]by|s)\b((?:(?!super[sc]ede[ds] ).)*)", re.IGNORECASE)
_REFERENCE = re.compile(r"\[[^\[\]]*\]\([^()]*\)|(?:adr[-_ ]?|#|(?<![\w-]))(\d{1,5})(?!-?\d)", re.IGNORECASE)


def recognises(file: File) -> bool:
    if not is_markdown(file) or "template" in file.location.stem.lower():
        return False
    numbered = _NUMBERED.match(file.location.stem) is not None
    in_folder = any(map(FOLDER.fullmatch, file.full_parts[-3:-1]))
    if numbered and (in_folder or file.location.stem.lower().startswith("adr")):
        return True
    note = note_of(file)
    if not (
        note.section("decision", "decision outcome")
        and note.section("context", "context and problem statement")
    ):
        return False
    return numbered or in_folder or bool(_status_text(note) or note.section("considered options"))


def read(file: File) -> ReadResult:
    note = note_of(file)
    stem = file.location.stem
    dated = leading_date(stem)
    numbered = None if dated else _NUMBERED.match(stem)
    name = dated[1] if dated else stem[numbered.end() if numbered else 0 :]
    status = _status_text(note)
    relations = _relations(note, status)
    facts = Facts(
        status=_status(status, superseded="superseded_by" in relations),
        decision_number=int(numbered[1]) if numbered else None,
        other={name: references for name, references in relations.items() if references},
    )
    return whole_note(
        file,
        Kind.DECISION,
        title=_NUMBER_IN_TITLE.sub("", note.heading) or readable_name(name),
        time=note.time or parse_date(note.labels.get("date") or note.section("date")) or (dated and dated[0]),
        snippet=plain_words(mask(note.section("decision", "decision outcome"))),
        facts=in_project(facts, _project_folder(file)),
    )


def _status_text(note: Note) -> str:
    return note.field("status") or note.labels.get("status") or note.section("status")


def _status(text: str, *, superseded: bool) -> str:
    """Return one of a few lower-case words where the record uses one, else its own first words."""
    words = plain_words(text)
    found = [
        word.lower().replace("ceded", "seded").replace("partially", "partly")
        for word in _STATUS.findall(words)
    ]
    # "Accepted" often stays in place when a line about the successor is added below it.
    replaced = next((word for word in found if "superseded" in word), "superseded" if superseded else "")
    if replaced or found:
        return replaced or found[0]
    return "" if _RELATION.match(words) else one_line(words, 30).lower()


def _relations(note: Note, status: str) -> dict[str, Any]:
    """Return the records that it supersedes and that supersede it, by path if linked, else by number."""
    lines = [
        status,
        *(f"{name} {value}" for name, value in (note.labels | note.header).items() if name != "status"),
    ]
    relations: dict[str, Any] = {}
    for ending, rest in _RELATION.findall("\n".join([*lines, note.section("links", "more information")])):
        for match in _REFERENCE.finditer(rest):
            named = [int(match[1])] if match[1] else [link.target for link in links_in(match[0])]
            known = relations.setdefault("supersedes" if ending.lower() == "s" else "superseded_by", [])
            known += [reference for reference in named if reference not in known]
    return relations


def _project_folder(file: File) -> str:
    folders = list(file.full_parts[:-1])
    while folders and (FOLDER.fullmatch(folders[-1]) or folders[-1] in _ABOVE):
        folders.pop()
    return path_of(folders)


FORMAT = Format("decision", recognises, read, TEXT_REWRITER, version=3)
