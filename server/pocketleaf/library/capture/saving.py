"""Writes a capture, once, however often it is sent."""

import mimetypes
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from hashlib import blake2b
from urllib.parse import quote

from pocketleaf.errors import BadInput, NotFound
from pocketleaf.formats.memory.claude_code import INDEX
from pocketleaf.library import writing
from pocketleaf.library.access import Access
from pocketleaf.library.capture import destinations, wording
from pocketleaf.library.capture.destinations import What
from pocketleaf.library.capture.wording import Addition
from pocketleaf.library.writing import organising, places
from pocketleaf.model import Location
from pocketleaf.state.captures import Begun, Captures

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
    what: What
    text: str
    at: datetime
    photos: Sequence[Photo] = ()
    to: Location | None = None


def save(access: Access, capture: Capture) -> Location:
    """Gives the file to show."""
    text = capture.text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "").strip()
    if not _ID.fullmatch(capture.id):
        raise BadInput("id has to be 8 to 64 letters, digits, dashes or underscores.")
    if not text and not capture.photos:
        raise BadInput("There is nothing to save yet.")
    if capture.photos or capture.what is What.PHOTO:
        capture = replace(capture, what=What.PHOTO)
    home = capture.to or destinations.usual(access, capture.what)
    # Two captures for one place must not choose the same free name, and one sent twice must see itself.
    with access.locks.hold(f"capture/{home}", f"capture-id/{capture.id}"):
        saved = [_save_photo(access, capture, home, number) for number in range(len(capture.photos))]
        if text:
            shown = "".join(f"\n\n![]({quote(photo.name)})" for photo in saved)
            saved.insert(0, _save_text(access, capture, saved[0].parent if saved else home, text + shown))
        destinations.remember_choice(access, capture.what, home)
    return saved[0]


def _save_photo(access: Access, capture: Capture, folder: Location, number: int) -> Location:
    photo, captures = capture.photos[number], Captures(access.grant)
    key = _key(capture, number, photo.name, photo.content.size)
    begun = captures.get(key)
    if begun and (begun.held_before is None or places.to_write(access, begun.location).node()):
        return begun.location
    # A phone calls every photo image.jpg.
    ending = re.search(r"\.[A-Za-z0-9]{2,5}$", photo.name)
    suffix = ending[0].lower() if ending else mimetypes.guess_extension(photo.media_type) or ""
    location = organising.free_name(access, folder.child(f"Photo {capture.at:%Y-%m-%d %H%M%S}{suffix}"))
    captures.set(key, Begun(location, 0))
    writing.write(access, location, photo.content, replacing=None)
    captures.set(key, Begun(location, None))
    return location


def _save_text(access: Access, capture: Capture, home: Location, text: str) -> Location:
    key, captures = _key(capture, text), Captures(access.grant)
    begun = captures.get(key)
    if begun and begun.held_before is None:
        return begun.location
    addition = _addition(access, capture, home, text)
    # Tells whether an attempt that broke off had written it.
    sign = text.partition("\n")[0]
    if not (begun and _count(access, begun.location, sign) > (begun.held_before or 0)):
        location = addition.location if addition.added_to else organising.free_name(access, addition.location)
        begun = Begun(location, _count(access, location, sign))
        captures.set(key, begun)
        if addition.added_to:
            writing.change_text(access, location, addition.added_to, create=True)
        else:
            writing.write(access, location, addition.text.encode(), replacing=None)
    if capture.what is What.MEMORY:
        _list_in_index(access, begun.location, text)
    captures.set(key, Begun(begun.location, None))
    return begun.location


def _addition(access: Access, capture: Capture, home: Location, text: str) -> Addition:
    if capture.what is What.DIARY:
        return wording.diary_line(home, text, capture.at, destinations.own_diary(access))
    return wording.memory(home, text) if capture.what is What.MEMORY else wording.note(home, text, capture.at)


def _list_in_index(access: Access, topic: Location, text: str) -> None:
    """The agent reads only the index at its start."""
    line = wording.index_line(topic, text)
    writing.change_text(
        access,
        topic.parent.child(INDEX),
        lambda held: held if line in held else wording.appended(held, line),
        create=True,
    )


def _count(access: Access, location: Location, sign: str) -> int:
    with suppress(NotFound):
        return writing.read_text(access, location).text.count(sign)
    return 0


def _key(capture: Capture, *content: object) -> str:
    """The same id with other words is another capture: the sender went on typing."""
    return blake2b(ascii((capture.id, capture.what.value, *content)).encode(), digest_size=16).hexdigest()
