"""A capture goes to the place chosen last time, or else to the one that the person already uses."""

import re
from dataclasses import dataclass, replace
from enum import StrEnum

from pocketleaf.catalog.memory_queries import EntryFilter
from pocketleaf.content.note import MARKDOWN_SUFFIXES
from pocketleaf.content.vault import is_logseq
from pocketleaf.errors import Refused
from pocketleaf.library.access import Access
from pocketleaf.library.capture import daily_notes
from pocketleaf.model import Entry, Kind, Location, SourceName

MAX_SUGGESTIONS = 12
DIARY_SUFFIXES = MARKDOWN_SUFFIXES | {".txt", ".jrnl"}
_LOOKED_AT = 300
_CHOSE_REPOSITORY = "diary-in-repository"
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
    # It is offered, but never the default.
    needs_choosing: bool = False


def suggestions(access: Access, what: CaptureKind) -> list[Destination]:
    """Return the places to offer, with the default first. There are none if nothing is writable."""
    found: dict[Location, Destination] = {}
    source_id, _, path = access.preferences.get(f"capture-{what}", "").partition("/")
    last = None
    if (source := access.writable.with_id(source_id)) and Location(source, path) in access.writable:
        last = (
            _daily_folder_or(access, Location(source, path))
            if what is CaptureKind.DIARY
            else Location(source, path)
        )
        found[last] = Destination(last)
    if what is CaptureKind.DIARY:
        found |= {home: Destination(home) for home in _diaries(access)}
    elif what is CaptureKind.MEMORY:
        for entry in _newest(access, Kind.MEMORY, "index") + _newest(access, Kind.MEMORY):
            if entry.facts.agent == "Claude Code":
                found[entry.location.parent] = Destination(entry.location.parent, entry.project_name)
    for name in _general_sources(access):
        folder = _spelled_as_there(access, Location(name, _FOLDERS[what]))
        found.setdefault(folder, Destination(folder))
    places = list(found.values())
    if what is CaptureKind.DIARY:
        # An agent might commit what is written in a repository, so the person has to have chosen one.
        chosen = last if access.preferences.get(_CHOSE_REPOSITORY) else None
        in_repository = access.catalog.links.in_repository
        places = [
            replace(each, needs_choosing=each.location != chosen and in_repository(each.location))
            for each in places
        ]
    return sorted(places, key=lambda each: each.needs_choosing)[:MAX_SUGGESTIONS]


def usual(access: Access, what: CaptureKind) -> Location:
    if not (found := suggestions(access, what)):
        raise Refused("No source is writable, so there is nowhere to put this. Start with --writable.")
    if found[0].needs_choosing:
        raise Refused("Choose where your diary goes. All writable folders are in repositories.")
    return found[0].location


def remember_choice(access: Access, what: CaptureKind, location: Location) -> None:
    if what is CaptureKind.DIARY:
        access.preferences.set(_CHOSE_REPOSITORY, access.catalog.links.in_repository(location))
        # The vault is what was chosen, wherever its settings put daily notes later.
        vault = daily_notes.vault_with_folder(access, location)
        location = Location(location.source, vault.path) if vault else location
    access.preferences.set(f"capture-{what}", f"{location.source.id}/{location.path}")


def own_diary(access: Access) -> list[Entry]:
    """Return the diary entries that a person wrote in files that a line can be added to, newest first."""
    return [
        entry
        for entry in _newest(access, Kind.DIARY)
        if entry.location.suffix in DIARY_SUFFIXES and not (entry.facts.agent or entry.facts.remembered_by)
    ]


def diary_home(entry: Entry) -> Location:
    """Return the file or the folder that a diary keeps from day to day."""
    if entry.key:
        return entry.location
    return Location(entry.location.source, DATED_FOLDERS.sub("", entry.location.parent.path))


def _diaries(access: Access) -> list[Location]:
    """Return the daily notes that vaults are set up for, then other diaries, then the other vaults."""
    used = [diary_home(entry) for entry in own_diary(access)]
    vaults = {
        daily_notes.folder_of(access, source, vault): vault
        for source in access.open_to_new_files
        for vault in access.catalog.links.vaults(source)
    }

    def last_use(folder: Location) -> int:
        return next((number for number, home in enumerate(used) if folder in home.lineage), len(used))

    set_up = sorted((folder for folder, vault in vaults.items() if vault.daily_notes), key=last_use)
    others = [folder for folder, vault in vaults.items() if not is_logseq(vault)]
    return [each for each in (*set_up, *used, *others) if each in access.writable]


def _daily_folder_or(access: Access, place: Location) -> Location:
    """Return the folder of daily notes if the place is a vault's top, and else the place."""
    vault = next(
        (each for each in access.catalog.links.vaults(place.source) if each.path == place.path), None
    )
    return daily_notes.folder_of(access, place.source, vault) if vault else place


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
