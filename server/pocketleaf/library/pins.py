"""Pins. They are the person's own, so a read-only source can have them too."""

from pocketleaf.library import files
from pocketleaf.library.access import Access
from pocketleaf.model import Location
from pocketleaf.state.pins import Pin


def pinned(access: Access) -> list[Pin]:
    return [
        pin for pin in access.library.state.pins.of(access.account) if pin.location.source in access.readable
    ]


def is_pinned(access: Access, location: Location) -> bool:
    return any(pin.location == location for pin in pinned(access))


def pin(access: Access, location: Location) -> None:
    access.require_write()
    access.library.state.pins.add(access.account, Pin(location, files.look_up(access, location).is_folder))


def unpin(access: Access, location: Location) -> None:
    access.require_write()
    access.library.state.pins.remove(access.account, location)
