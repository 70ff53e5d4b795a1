"""A muted source or folder stays out of Recent and of projects' cards. Search still has it."""

from pocketleaf.library.access import Access
from pocketleaf.model import Location

_PREFERENCE = "muted"


def muted(access: Access) -> list[Location]:
    stored = ((access.readable.with_id(source), path) for source, path in _stored(access))
    return [
        folder for source, path in stored if source and (folder := Location(source, path)) in access.readable
    ]


def set_muted(access: Access, folder: Location, *, is_muted: bool) -> None:
    access.grant.require_readable(folder)
    wanted = [folder.source.id, folder.path]
    with access.locks.hold(f"{_PREFERENCE}/{access.account.id}"):
        others = [each for each in _stored(access) if each != wanted]
        access.preferences.set(_PREFERENCE, [*others, wanted] if is_muted else others)


def _stored(access: Access) -> list[list[str]]:
    return list(access.preferences.get(_PREFERENCE, []))
