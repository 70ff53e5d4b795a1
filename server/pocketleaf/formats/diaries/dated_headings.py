"""Reads a Markdown file that has a heading for each day."""

import re

from pocketleaf.content.dates import DayOrder, leading_date, looks_like_date, why_undated
from pocketleaf.content.file import File
from pocketleaf.content.note import Note, Section, plain_words
from pocketleaf.content.secrets import mask
from pocketleaf.content.vault_note import shown_text
from pocketleaf.facts import Facts
from pocketleaf.formats.diaries.daily_note import DIARY_NAME, long_date
from pocketleaf.formats.format import Format, Notice, ReadResult
from pocketleaf.formats.plain import read_rest
from pocketleaf.formats.reading.links import links_in
from pocketleaf.formats.reading.locators import Keys, Lines
from pocketleaf.formats.reading.markdown import in_agents_folder, is_markdown, note_of, whole_note
from pocketleaf.formats.reading.masking import mask_entry
from pocketleaf.formats.rewriting.text import TEXT_REWRITER
from pocketleaf.model import Kind

_RELEASES = re.compile(r"change|release|history|news|readme", re.IGNORECASE)
_KINDS = {"reflect": Kind.REFLECTION, "decision": Kind.DECISION}


def recognises(file: File) -> bool:
    if not is_markdown(file) or _RELEASES.match(file.location.stem):
        return False
    return len(_days(note_of(file))) >= (1 if DIARY_NAME.search(file.location.stem) else 2)


def read(file: File) -> ReadResult:
    note = note_of(file)
    kind = next((kind for word, kind in _KINDS.items() if word in file.location.stem.lower()), Kind.DIARY)
    by_person = kind is Kind.DIARY and not in_agents_folder(file)
    keys, lines = Keys(), Lines(file.text or "")
    header = len(file.text or "") - len(note.body)
    undated, position, unclear = [], 0, []
    for section in _days(note):
        heading = note.dated_heading(section)
        day, words = leading_date(heading, note.day_order) or (None, "")
        if day is None:
            unclear.append(heading)
            continue
        undated.append(note.body[position : section.start])
        position = section.end
        text = note.body[section.text_start : section.end]
        text = (shown_text(text, file.vault) if by_person else text).strip()
        written = Note({}, text if by_person else mask(text))
        entry = file.entry(
            key=keys.from_content(section.heading),
            kind=kind,
            title=plain_words(words) or long_date(day),
            time=day,
            changed=min(day.timestamp(), file.node.modified),
            text=text,
            snippet=written.snippet,
            tags=written.tags,
            links=links_in(note.body[section.start : section.end]),
            facts=Facts(position=lines.position(header + section.start, header + section.end)),
        )
        yield entry if by_person else mask_entry(entry)
    if unclear:
        effect = "its section is" if len(unclear) == 1 else f"{len(unclear):,} such sections are"
        yield Notice(why_undated(unclear[0], note.day_order, f"{effect} not in the diary"))
    written_rest = "".join([*undated, note.body[position:]])
    rest = shown_text(written_rest, file.vault)
    if (snippet := Note({}, rest).snippet) or links_in((file.text or "")[:header] + written_rest):
        yield from whole_note(file, Kind.NOTE, text=rest, snippet=snippet)
    else:
        yield from read_rest(file, Kind.NOTE, masked=not by_person)


def _days(note: Note) -> list[Section]:
    """Return the sections that are meant as days, of the first level at which most headings are dated."""
    for level in range(1, 5):
        sections = [section for section in note.sections if section.level == level]
        is_dated = [bool(leading_date(note.dated_heading(each), DayOrder.DAY_FIRST)) for each in sections]
        if sum(is_dated) * 2 > len(sections):
            pairs = zip(sections, is_dated, strict=True)
            return [section for section, dated in pairs if dated or looks_like_date(section.heading)]
    return []


FORMAT = Format("dated-headings", recognises, read, TEXT_REWRITER, version=4)
