"""These functions settle which of two versions a file keeps. The other goes to the trash."""

from contextlib import suppress

from pocketleaf.content.file import File
from pocketleaf.errors import Conflict, NotFound
from pocketleaf.library import files
from pocketleaf.library.access import Access
from pocketleaf.library.writing import saving, trash
from pocketleaf.model import Location
from pocketleaf.storage.writer import Content


def replace_with(access: Access, location: Location, other: File, seen: str, note: str) -> None:
    """Give a file another's content. `seen` is the tag that it had, or empty if it was missing."""
    access.require_writable(location)
    current = _unchanged(access, location, seen)
    if current:
        trash.keep_copy(access, location, Content(current.stream(), current.size), note)
    saving.write(access, location, Content(other.stream(), other.size), replacing=seen or None)


def settle_conflict(
    access: Access, copy: Location, original: Location, seen: tuple[str, str], *, use_copy: bool
) -> None:
    """Remove a conflict copy, after putting its content into the original if asked. `seen` has both tags."""
    access.require_writable(copy)
    if not (file := _unchanged(access, copy, seen[0])):
        raise NotFound(f"{copy.name} is gone.")
    if use_copy:
        replace_with(access, original, file, seen[1], "Replaced by its conflict copy")
    elif not _unchanged(access, original, seen[1]):
        raise Conflict(f"{original.name} is gone, so its conflict copy stays.")
    trash.move_to_trash(access, copy, replacing=seen[0])


def _unchanged(access: Access, location: Location, seen: str) -> File | None:
    file = None
    with suppress(NotFound):
        file = files.open_file(access, location)
    if (files.file_tag(file) if file else "") != seen:
        raise Conflict(
            f"{location.name} has changed since this was shown. Nothing was done. Look at it again."
        )
    return file
