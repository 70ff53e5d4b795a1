"""A capture goes to the place chosen last time, or else to the one that the person already uses."""

import re
from dataclasses import dataclass
from enum import StrEnum

from pocketleaf.catalog.memory_queries import EntryFilter
from pocketleaf.content.note import MARKDOWN_SUFFIXES
from pocketleaf.errors import Refused
from pocketleaf.library.access import Access
from pocketleaf.model import Entry, Kind, Location, SourceName

MAX_SUGGESTIONS = 12
_LOOKED_AT = 300
_FOR_NOTES = re.compile(r"note|vault|obsidian|wiki|doc", re.IGNORECASE)
# A year's folder, and a month's in it.
DATED_FOLDERS = re.compile(r"(?:^|/)(?P<year>(?:19|20)\d\d)(?:/(?P<again>(?P=year)-)?(?P<month>[01]\d))?$")


class CaptureKind(StrEnum):
    NOTE = "note"
    DIARY = "diary"
    MEMORY = "memory"
    PHOTO = "photo"


_FOLDERS = {
    CaptureKind.NOTE: "Inbox",
    CaptureKind.DIARY: "Diary",
    CaptureKind.MEMORY: "memory",
    CaptureKind.PHOTO: "Photos",
}


@dataclass(frozen=True)
class Destination:
    # A folder, or a diary that is one file.
    location: Location
    project: str = ""


def suggestions(access: Access, what: CaptureKind) -> list[Destination]:
    """Return the places to offer, with the default first. There are none if nothing is writable."""
    found: dict[Location, Destination] = {}
    source_id, _, path = access.preferences.get(f"capture-{what}", "").partition("/")
    if (source := access.writable.with_id(source_id)) and Location(source, path) in access.writable:
        found[Location(source, path)] = Destination(Location(source, path))
    if what is CaptureKind.DIARY:
        found |= {(home := diary_home(entry)): Destination(home) for entry in own_diary(access)}
    elif what is CaptureKind.MEMORY:
        for entry in _newest(access, Kind.MEMORY, "index") + _newest(access, Kind.MEMORY):
            if entry.facts.agent == "Claude Code":
                found[entry.location.parent] = Destination(entry.location.parent, entry.project_name)
    for name in _general_sources(access):
        folder = _spelled_as_there(access, Location(name, _FOLDERS[what]))
        found.setdefault(folder, Destination(folder))
    return list(found.values())[:MAX_SUGGESTIONS]


def usual(access: Access, what: CaptureKind) -> Location:
    if not (found := suggestions(access, what)):
        raise Refused("No source is writable, so there is nowhere to put this. Start with --writable.")
    return found[0].location


def remember_choice(access: Access, what: CaptureKind, location: Location) -> None:
    access.preferences.set(f"capture-{what}", f"{location.source.id}/{location.path}")


def own_diary(access: Access) -> list[Entry]:
    """Return the diary entries that a person wrote in files that a line can be added to, newest first."""
    return [
        entry
        for entry in _newest(access, Kind.DIARY)
        if entry.location.suffix in MARKDOWN_SUFFIXES | {".txt", ".jrnl"}
        and not (entry.facts.agent or entry.facts.remembered_by)
    ]


def diary_home(entry: Entry) -> Location:
    """Return the file or the folder that a diary keeps from day to day."""
    if entry.key:
        return entry.location
    return Location(entry.location.source, DATED_FOLDERS.sub("", entry.location.parent.path))


def _newest(access: Access, kind: Kind, of_type: str | None = None) -> list[Entry]:
    entry_filter = EntryFilter([kind], type=of_type)
    return access.within(access.open_to_new_files).catalog.memory_queries.entries(
        entry_filter, None, _LOOKED_AT
    )


def _general_sources(access: Access) -> list[SourceName]:
    """Return the writable sources that are not agents' folders, with any named for notes first."""
    names = list(access.open_to_new_files)
    return sorted(names, key=lambda name: not _FOR_NOTES.search(name))


def _spelled_as_there(access: Access, folder: Location) -> Location:
    spellings = [folder.path, folder.path.lower(), folder.path.capitalize()]
    known = access.catalog.tree.sizes(folder.source, spellings)
    return Location(folder.source, next((path for path in spellings if path in known), folder.path))
