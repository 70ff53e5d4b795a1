"""This module writes a capture exactly once, however often it is sent."""

import posixpath
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from hashlib import blake2b
from urllib.parse import quote

from pocketleaf.content.media_types import ending_of
from pocketleaf.errors import BadInput, NotFound
from pocketleaf.formats.memory.claude_code import INDEX, INDEX_NAMES
from pocketleaf.library import files, writing
from pocketleaf.library.access import Access
from pocketleaf.library.capture import daily_notes, destinations, layouts
from pocketleaf.library.capture.destinations import CaptureKind
from pocketleaf.library.capture.layouts import CapturedText, MemoryFields
from pocketleaf.library.writing import organising
from pocketleaf.model import Location
from pocketleaf.state.captures import CaptureProgress, Captures

_ID = re.compile(r"[A-Za-z0-9_-]{8,64}")


@dataclass(frozen=True)
class Photo:
    name: str
    media_type: str
    content: writing.Content


@dataclass(frozen=True)
class Capture:
    # Made by the sender.
    id: str
    what: CaptureKind
    text: str
    at: datetime
    photos: Sequence[Photo] = ()
    to: Location | None = None
    memory: MemoryFields = field(default_factory=MemoryFields)
    # For the photos of a diary entry or a memory. Those of a note lie beside it.
    photos_to: Location | None = None


def save(access: Access, capture: Capture) -> Location:
    """Write the capture, and return the file to show."""
    text = capture.text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "").strip()
    if not _ID.fullmatch(capture.id):
        raise BadInput("id has to be 8 to 64 letters, digits, dashes or underscores.")
    if not text and not capture.photos:
        raise BadInput("There is nothing to save yet.")
    if capture.photos and capture.what is CaptureKind.NOTE and not capture.to:
        capture = replace(capture, what=CaptureKind.PHOTO)
    # A capture that waited on a device may name a place that has been renamed since.
    home = files.followed(access, capture.to or destinations.usual(access, capture.what))
    if capture.what is CaptureKind.MEMORY and capture.memory.project:
        _require_free_for(access, home, capture.memory.project)
    album = home
    if capture.photos and capture.what in (CaptureKind.DIARY, CaptureKind.MEMORY):
        album = files.followed(access, capture.photos_to or destinations.usual(access, CaptureKind.PHOTO))
    # Two captures for one place must not choose the same free name, and one sent twice must see itself.
    with access.locks.hold(f"capture/{home}", f"capture/{album}", f"capture-id/{capture.id}"):
        saved = [_save_photo(access, capture, album, number) for number in range(len(capture.photos))]
        if text or capture.what is CaptureKind.DIARY:
            text = "\n\n".join([text, *_embeds(access, capture, home, saved)]).strip()
        if text:
            place = saved[0].parent if saved and _is_note(capture) else home
            saved.insert(0, _save_text(access, capture, place, text))
        destinations.remember_choice(access, capture.what, home)
    return saved[0]


def _is_note(capture: Capture) -> bool:
    return capture.what in (CaptureKind.NOTE, CaptureKind.PHOTO)


def _embeds(access: Access, capture: Capture, home: Location, photos: list[Location]) -> list[str]:
    """Return the Markdown that shows the photos. An agent can't use it, and a link can't leave its source."""
    if not photos or capture.what is CaptureKind.MEMORY or photos[0].source != home.source:
        return []
    folder = (
        photos[0].parent if _is_note(capture) else _diary_line(access, home, "", capture.at).location.parent
    )
    return [f"![]({quote(posixpath.relpath(f'/{photo.path}', f'/{folder.path}'))})" for photo in photos]


def _require_free_for(access: Access, folder: Location, project: str) -> None:
    """Refuse the memory folder of another project, whose agent would read the memory as its own."""
    index = access.catalog.entries.of_file(_index_in(access, folder), 0, 1)
    owner = index[0].project if index and index[0].facts.project else None
    if owner and owner not in access.projects.matching(project):
        raise BadInput(f"That folder holds the memory of {owner.name}. Choose another one for {project}.")


def _save_photo(access: Access, capture: Capture, folder: Location, number: int) -> Location:
    photo, captures = capture.photos[number], Captures(access.grant)
    key = _key(capture, number, photo.name, photo.content.size)
    progress = captures.get(key)
    if progress and (progress.held_before is None or writing.exists(access, progress.location)):
        return progress.location
    # A phone calls every photo image.jpg.
    ending = re.search(r"\.[A-Za-z0-9]{2,5}$", photo.name)
    suffix = ending[0].lower() if ending else ending_of(photo.media_type)
    location = organising.free_name(access, folder.child(f"Photo {capture.at:%Y-%m-%d %H%M%S}{suffix}"))
    captures.set(key, CaptureProgress(location, 0))
    writing.write(access, location, photo.content, replacing=None)
    captures.set(key, CaptureProgress(location, None))
    return location


def _save_text(access: Access, capture: Capture, home: Location, text: str) -> Location:
    key, captures = _key(capture, text), Captures(access.grant)
    progress = captures.get(key)
    if progress and progress.held_before is None:
        return progress.location
    addition = _addition(access, capture, home, text)
    # Tells whether an attempt that broke off had written it.
    sign = text.partition("\n")[0]
    if not (progress and _count(access, progress.location, sign) > (progress.held_before or 0)):
        location = addition.location if addition.added_to else organising.free_name(access, addition.location)
        progress = CaptureProgress(location, _count(access, location, sign))
        captures.set(key, progress)
        if addition.added_to:
            writing.change_text(access, location, addition.added_to, create=True)
        else:
            writing.write(access, location, addition.text.encode(), replacing=None)
    if capture.what is CaptureKind.MEMORY:
        _list_in_index(access, progress.location, text)
    captures.set(key, CaptureProgress(progress.location, None))
    return progress.location


def _addition(access: Access, capture: Capture, home: Location, text: str) -> CapturedText:
    if capture.what is CaptureKind.DIARY:
        return _diary_line(access, home, text, capture.at)
    return (
        layouts.memory(home, text, capture.memory)
        if capture.what is CaptureKind.MEMORY
        else layouts.note(home, text, capture.at)
    )


def _diary_line(access: Access, home: Location, text: str, at: datetime) -> CapturedText:
    earlier = destinations.own_diary(access)
    vault = daily_notes.vault_with_folder(access, home)
    # Where a vault has no settings for them, its daily notes show how they are named.
    if vault and (vault.daily_notes or home not in map(destinations.diary_home, earlier)):
        return layouts.daily_line(*daily_notes.note_for(access, home, vault, at), text, at)
    try:
        is_file = not files.look_up(access, home).is_folder
    except NotFound:
        is_file = home.suffix in destinations.DIARY_SUFFIXES
    if is_file and home.suffix not in destinations.DIARY_SUFFIXES:
        raise BadInput(f"{home.name} is not a text file that a diary is kept in. Choose another place.")
    return layouts.diary_line(home, text, at, earlier, is_file=is_file)


def _index_in(access: Access, folder: Location) -> Location:
    return next(filter(access.catalog.tree.node, map(folder.child, INDEX_NAMES)), folder.child(INDEX))


def _list_in_index(access: Access, topic: Location, text: str) -> None:
    """Add a memory's line to the index, which is all that the agent reads at its start."""
    line = layouts.index_line(topic, text)
    writing.change_text(
        access,
        _index_in(access, topic.parent),
        lambda held: held if line in held else layouts.appended(held, line),
        create=True,
    )


def _count(access: Access, location: Location, sign: str) -> int:
    with suppress(NotFound):
        return writing.read_text(access, location).text.count(sign)
    return 0


def _key(capture: Capture, *content: object) -> str:
    """Identify a capture by its id and its words, as the sender may have gone on typing."""
    return blake2b(ascii((capture.id, capture.what.value, *content)).encode(), digest_size=16).hexdigest()
