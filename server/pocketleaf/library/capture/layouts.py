"""These functions choose the file that each kind of capture goes into, and the text that is added."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime

from pocketleaf.content import front_matter
from pocketleaf.content.dates import leading_date
from pocketleaf.content.note import Note, plain_words
from pocketleaf.content.text import one_line
from pocketleaf.library.capture.destinations import DATED_FOLDERS, diary_home
from pocketleaf.model import Entry, Location

_NAME_LENGTH = 60
# What some disk, or a link to the note, can't hold.
_UNFIT_FOR_NAMES = re.compile(r'https?://|[\\/:*?"<>|#^\[\];\x00-\x1f\x7f]')
_DAY_IN_NAME = re.compile(r"^((?:diary|journal|daily)[ _-]+)?\d{4}([-_.]?)\d\d\2\d\d", re.IGNORECASE)


@dataclass(frozen=True)
class CapturedText:
    location: Location
    text: str
    # For a file that holds something already: what it becomes. None is for a new file.
    added_to: Callable[[str], str] | None = None


@dataclass(frozen=True)
class MemoryFields:
    """These say where and when agents are to be given a captured memory."""

    project: str = ""
    when: Sequence[str] = ()
    before: Sequence[str] = ()
    always: bool = False


def note(folder: Location, text: str, at: datetime) -> CapturedText:
    """Make a note that is named after its first line."""
    name = one_line(_UNFIT_FOR_NAMES.sub(" ", _title(text)), _NAME_LENGTH).strip("… .~$")
    return CapturedText(folder.child(f"{name or f'Note {at:%Y-%m-%d %H%M}'}.md"), f"{text}\n")


def memory(folder: Location, text: str, more: MemoryFields) -> CapturedText:
    """Make a topic file, as Claude Code writes them."""
    words = re.findall(r"[^\W_]+", _title(text).lower())[:5]
    fields = {"name": one_line(_title(text), _NAME_LENGTH), "description": one_line(text), "type": "user"}
    given = {
        "project": more.project,
        "when": list(more.when),
        "before": list(more.before),
        "always": more.always,
    }
    header = front_matter.dump(fields | {name: value for name, value in given.items() if value})
    name = "_".join(words)[:_NAME_LENGTH] or "topic"
    return CapturedText(folder.child(f"user_{name}.md"), f"---\n{header}---\n\n{text}\n")


def index_line(topic: Location, text: str) -> str:
    title = one_line(_title(text), _NAME_LENGTH).replace("[", "(").replace("]", ")")
    hook = one_line(text, 120)
    return f"- [{title}]({topic.name.replace(' ', '%20')}){'' if hook == title else f' — {hook}'}\n"


def daily_line(note: Location, template: str, text: str, at: datetime) -> CapturedText:
    """Make a line for a day's note, which starts as the template if it is new or all but empty."""
    line = _timed(text, at)
    return CapturedText(note, line, lambda held: appended(held if held.strip("- \n") else template, line))


def diary_line(
    home: Location, text: str, at: datetime, earlier: list[Entry], *, is_file: bool
) -> CapturedText:
    """Make a diary line in the style of the newest of the `earlier` entries that has this home."""
    model = next((entry for entry in earlier if diary_home(entry) == home), None)
    if not is_file:
        return daily_line(_daily_note(home, at, model), "", text, at)
    line = _timed(text, at)
    if home.suffix in (".txt", ".jrnl"):
        entry = f"[{at:%Y-%m-%d %H:%M}] {text}\n"
        return CapturedText(home, entry, lambda held: appended(held, entry, gap=True))
    return CapturedText(home, line, lambda held: _under_its_day(held, line, at))


def appended(held: str, addition: str, *, gap: bool = False) -> str:
    """Append a line. A list goes on without an empty line, and after anything else one is left."""
    in_list = not gap and re.match(r"\s*[-*+] |  ", held.rstrip("\n").rpartition("\n")[2])
    breaks = len(held) - len(held.rstrip("\n"))
    return held + "\n" * ((1 if in_list else 2) - breaks if held else 0) + addition


def _timed(text: str, at: datetime) -> str:
    return f"- {at:%H:%M} " + re.sub(r"\n(?=.)", "\n  ", text) + "\n"


def _title(text: str) -> str:
    return plain_words(text.partition("\n")[0].lstrip("#-*> ")) or text.partition("\n")[0]


def _daily_note(home: Location, at: datetime, model: Entry | None) -> Location:
    if not model:
        return home.child(f"{at:%Y-%m-%d}.md")
    folder = home
    if dated := DATED_FOLDERS.search(model.location.parent.path):
        folder = folder.child(f"{at:%Y}")
        if dated["month"]:
            folder = folder.child(f"{at:%Y-%m}" if dated["again"] else f"{at:%m}")
    name = f"{at:%Y-%m-%d}"
    if model.time.date() == at.date():
        return model.location
    if like := _DAY_IN_NAME.match(model.location.name):
        name = (like[1] or "") + name.replace("-", like[2])
    elif dated and dated["month"] and model.location.stem.isdecimal():
        name = f"{at:%d}"
    return folder.child(name + model.location.suffix)


def _under_its_day(held: str, line: str, at: datetime) -> str:
    """Put the line under its day's heading. A new day goes at the end where the newest is."""
    note = Note({}, held)
    days = [
        (each, dated[0].date())
        for each in note.sections
        if (dated := leading_date(note.dated_heading(each), note.day_order))
    ]
    if today := next((section for section, day in days if day == at.date()), None):
        end = len(held[: today.end].rstrip("\n"))
        return appended(held[:end], line) + held[end + 1 :]
    section = f"{'#' * (days[0][0].level if days else 2)} {at:%Y-%m-%d}\n\n{line}"
    if days and days[0][1] > days[-1][1]:
        return f"{held[: days[0][0].start]}{section}\n{held[days[0][0].start :]}"
    return appended(held, section, gap=True)
