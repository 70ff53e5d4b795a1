"""Reads a note that is named after its day, as in Obsidian and Logseq."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import lru_cache
from itertools import islice

from pocketleaf.content.dates import (
    DayOrder,
    day_order,
    has_short_year,
    is_ambiguous,
    leading_date,
    parse_date,
    why_undated,
    with_full_years,
)
from pocketleaf.content.file import File
from pocketleaf.content.moment import format_moment
from pocketleaf.content.note import MARKDOWN_SUFFIXES, Note
from pocketleaf.content.secrets import mask
from pocketleaf.content.vault_note import VaultNote, shown_text
from pocketleaf.formats.format import Format, Notice, ReadResult
from pocketleaf.formats.reading.markdown import in_agents_folder, note_of, readable_name, whole_note
from pocketleaf.formats.rewriting.text import TEXT_REWRITER
from pocketleaf.model import Entry, Kind

DIARY_NAME = re.compile(r"diar(?:y|ies)|journal|daily|dailies|tagebuch|日记|日記", re.IGNORECASE)

_SUFFIXES = MARKDOWN_SUFFIXES | {".txt", ".org"}
_IN_FOLDERS = re.compile(r"/(\d{4})[/-](?:\1-)?(\d\d?)(?:[ _-][^\W\d]+)?[/-](\d\d?)(?:[ _-](\D[^/]*))?$")
# Where the names prove no order, the texts of so many notes are looked at.
_MAX_NOTES_READ = 31
# Every note of a folder asks about the same names.
_order_of = lru_cache(maxsize=4)(day_order)
_full_years_of = lru_cache(maxsize=4)(with_full_years)
# Logseq's properties, clocks and task marks.
_BOOKKEEPING = re.compile(
    r"^[ \t]*(?:- )?[\w-]+:: .*|^[ \t]*(?::LOGBOOK:|CLOCK: .*|:END:|#\+\w+:.*)"
    r"|(?<=- )(?:TODO|DONE|DOING|LATER|NOW) ",
    re.MULTILINE,
)


def recognises(file: File) -> bool:
    if file.location.suffix not in _SUFFIXES:
        return False
    # Which day it is does not matter yet.
    dated = _day(file, DayOrder.DAY_FIRST)
    in_diary = any(map(DIARY_NAME.search, file.full_parts[-4:]))
    if dated:
        # With more words in its name it may be a blog post or the minutes of a meeting.
        is_day = not dated[1] or in_diary or "memory" in file.full_parts[-4:]
    else:
        # It gets a notice, and is read again when another note may show which number is the year.
        is_day = in_diary and has_short_year(_name(file.location.stem))
    return is_day and file.text is not None


def read(file: File) -> ReadResult:
    note = note_of(file)
    name = _dated_name(file)
    order = _order_in_folder(file) if is_ambiguous(name) else DayOrder.UNPROVED
    written_day = note.time or parse_date(note.written_date, order)
    day, words = _day(file, order) or (written_day, "")
    if day is None:
        yield from (each for each in whole_note(file, Kind.NOTE) if isinstance(each, Entry))
        yield Notice(why_undated(name, order, "this note is not in the diary", "folder"))
        return
    body = mask(note.body) if in_agents_folder(file) else shown_text(note.body, file.vault)
    written = Note(note.header, _BOOKKEEPING.sub("", body))
    # Logseq's links call a day by its date, written out.
    letters = file.vault.daily_notes.title_format if file.vault and file.vault.daily_notes else ""
    names = VaultNote.of(note, file.location, file.vault).names + (
        (format_moment(day, letters),) if letters else ()
    )
    if written_day and written_day.date() == day.date():
        day = written_day
    yield from whole_note(
        file,
        # Logseq makes a page with a lone dash for every day on which it was opened.
        Kind.DIARY if written.body.strip("-* \t\n") else Kind.NOTE,
        title=("" if file.vault else written.heading) or readable_name(words) or long_date(day),
        names=names,
        time=day,
        snippet=VaultNote(written, file.location, file.vault).snippet,
    )


def long_date(day: datetime) -> str:
    return f"{day:%A} {day.day} {day:%B %Y}"


def _name(stem: str) -> str:
    return re.sub(r"^(?:diary|journal|daily)[ _-]+", "", stem, flags=re.IGNORECASE)


def _dated_name(file: File) -> str:
    """Return the file's name, with the century put into a date like `15.03.26`."""
    name = _name(file.location.stem)
    if not has_short_year(name):
        return name
    return _full_years_of(tuple(_names_beside(file).values())).get(name, name)


def _names_beside(file: File) -> dict[str, str]:
    """Return the notes in the file's folder, each with the part of its name that may be a date."""
    notes = sorted(name for name in file.names_beside() if name.lower().endswith(tuple(_SUFFIXES)))
    return {name: _name(name.rpartition(".")[0]) for name in notes}


def _day(file: File, order: DayOrder) -> tuple[datetime, str] | None:
    """Return the day in the file's name, or in its folders and name, and the name's other words."""
    stem = file.location.stem
    if dated := leading_date(_dated_name(file), order):
        return dated
    if match := date_in_folders(file.full_parts[:-1], stem):
        day = parse_date("-".join(match.groups()[:3]))
        return (day, match[4] or "") if day else None
    return None


def date_in_folders(folders: Sequence[str], stem: str) -> re.Match[str] | None:
    """Find a date that a file's folders start, as in `2026/03/14.md`."""
    return _IN_FOLDERS.search("/".join(("", *folders[-2:], stem)))


def _order_in_folder(file: File) -> DayOrder:
    """Return the order that Obsidian's settings give, else that of the notes' names, else of their texts."""
    for up in range(len(file.location.parts)):
        if settings := file.sibling("../" * up + ".obsidian/daily-notes.json"):
            if first := re.search(r'"format"\s*:\s*"(?:[^"]*/)?([DM])', settings.text or ""):
                return DayOrder.DAY_FIRST if first[1] == "D" else DayOrder.MONTH_FIRST
            break
    written = _names_beside(file)
    full_years = _full_years_of(tuple(written.values()))
    dates = {name: full_years.get(date, date) for name, date in written.items()}
    order = _order_of("\n".join(dates.values()))
    if order is not DayOrder.UNPROVED:
        return order
    unproved = (name for name, date in dates.items() if is_ambiguous(date))
    notes = list(filter(None, map(file.sibling, islice(unproved, _MAX_NOTES_READ))))
    stated = {order for note in (file, *notes) for order in _orders_stated(note)}
    if stated:
        return stated.pop() if len(stated) == 1 else DayOrder.MIXED
    return day_order("\n".join(note.decode_damaged(note.head) for note in (file, *notes)))


def _orders_stated(file: File) -> Iterator[DayOrder]:
    """Yield the order in which the note's name gives the day that its header spells out."""
    stated = parse_date(Note.parse(file.decode_damaged(file.head)).written_date)
    for order in (DayOrder.DAY_FIRST, DayOrder.MONTH_FIRST):
        if stated and (named := _day(file, order)) and named[0].date() == stated.date():
            yield order


FORMAT = Format("daily-note", recognises, read, TEXT_REWRITER, version=4)
