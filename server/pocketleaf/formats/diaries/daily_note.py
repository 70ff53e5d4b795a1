"""Reads a note that is named after its day, as in Obsidian and Logseq."""

import re
from datetime import datetime

from pocketleaf.content.dates import leading_date, parse_date
from pocketleaf.content.file import File
from pocketleaf.content.moment import format_moment
from pocketleaf.content.note import MARKDOWN_SUFFIXES, Note
from pocketleaf.content.secrets import mask
from pocketleaf.content.vault_note import VaultNote, shown_text
from pocketleaf.formats.format import Format, Notice, ReadResult
from pocketleaf.formats.reading.markdown import in_agents_folder, note_of, readable_name, whole_note
from pocketleaf.formats.rewriting.text import TEXT_REWRITER
from pocketleaf.model import Kind

DIARY_NAME = re.compile(r"diar(?:y|ies)|journal|daily|dailies|tagebuch|日记|日記", re.IGNORECASE)

_SUFFIXES = MARKDOWN_SUFFIXES | {".txt", ".org"}
_IN_FOLDERS = re.compile(r"/(\d{4})[/-](?:\1-)?(\d\d?)(?:[ _-][^\W\d]+)?[/-](\d\d?)(?:[ _-](\D[^/]*))?$")
_EITHER_WAY = re.compile(r"(0?[1-9]|1[0-2])[-_.](0?[1-9]|1[0-2])[-_.](\d{4})")
# Logseq's properties, clocks and task marks.
_BOOKKEEPING = re.compile(
    r"^[ \t]*(?:- )?[\w-]+:: .*|^[ \t]*(?::LOGBOOK:|CLOCK: .*|:END:|#\+\w+:.*)"
    r"|(?<=- )(?:TODO|DONE|DOING|LATER|NOW) ",
    re.MULTILINE,
)


def recognises(file: File) -> bool:
    if file.location.suffix not in _SUFFIXES:
        return False
    dated = _day(file)
    # With more words in its name it may be a blog post or the minutes of a meeting.
    in_diary = any(DIARY_NAME.search(name) or name == "memory" for name in file.full_parts[-4:])
    named = (not dated[1] or in_diary) if dated else _EITHER_WAY.fullmatch(file.location.stem)
    return bool(named) and file.text is not None


def read(file: File) -> ReadResult:
    note = note_of(file)
    day, words = _day(file) or (note.time, "")
    if day is None:
        yield from whole_note(file, Kind.NOTE)
        yield Notice(
            "This name can be read as two days, so it is not in the diary. Add `date:` to its header."
        )
        return
    body = mask(note.body) if in_agents_folder(file) else shown_text(note.body, file.vault)
    written = Note(note.header, _BOOKKEEPING.sub("", body))
    # Logseq's links call a day by its date, written out.
    letters = file.vault.daily_notes.title_format if file.vault and file.vault.daily_notes else ""
    names = VaultNote.of(note, file.location, file.vault).names + (
        (format_moment(day, letters),) if letters else ()
    )
    if note.time and note.time.date() == day.date():
        day = note.time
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


def _day(file: File) -> tuple[datetime, str] | None:
    """Return the day in the file's name, or in its folders and name, and the name's other words."""
    stem = file.location.stem
    if dated := leading_date(re.sub(r"^(?:diary|journal|daily)[ _-]+", "", stem, flags=re.IGNORECASE)):
        return dated
    if match := _IN_FOLDERS.search("/".join(("", *file.full_parts[-3:-1], stem))):
        day = parse_date("-".join(match.groups()[:3]))
        return (day, match[4] or "") if day else None
    if (match := _EITHER_WAY.fullmatch(stem)) and (first := _date_order_in_vault(file)):
        month, day_number = (match[2], match[1]) if first == "D" else (match[1], match[2])
        return leading_date(f"{match[3]}-{month}-{day_number}")
    return None


def _date_order_in_vault(file: File) -> str:
    """Return `D` or `M`, whichever comes first in the names that Obsidian gives daily notes here."""
    for up in range(len(file.location.parts)):
        if settings := file.sibling("../" * up + ".obsidian/daily-notes.json"):
            order = re.search(r'"format"\s*:\s*"(?:[^"]*/)?([DM])', settings.text or "")
            return order[1] if order else ""
    return ""


FORMAT = Format("daily-note", recognises, read, TEXT_REWRITER, version=2)
