"""Deleting moves a thing into a hidden folder of its own source, from where it can be restored."""

from contextlib import suppress

from pocketleaf.errors import Conflict, NotFound, Offline, PocketleafError
from pocketleaf.library.access import Access
from pocketleaf.library.files import version_tag
from pocketleaf.library.writing import places, relocating
from pocketleaf.library.writing.changes import Change, happening
from pocketleaf.library.writing.places import Place
from pocketleaf.model import Location
from pocketleaf.state.trash import Trashed
from pocketleaf.storage.visibility import TRASH
from pocketleaf.storage.writing import writer


def move_to_trash(
    access: Access, location: Location, *, replacing: str | None = None, own: bool = True
) -> Trashed:
    """With `replacing`, a version tag, any other version is a `Conflict`."""
    place = places.to_write(access, location, folder=True, follow=False)
    with place.lock:
        node = place.source.stat(place.path)
        if replacing not in (None, version_tag(node)):
            raise writer.changed(location.path)
        relocating.require_movable(place, node)
        # Noted first: a note without a file is harmless, a file without a note would be hard to find.
        item = access.library.state.trash.add(place.location, node)
        kept = _kept(access, item)
        change = Change(place.location, None, place.small_content(node), folder=node.is_folder, own=own)
        try:
            kept.parent.make_folders()
            with happening(access, change):
                relocating.rename(access, place, kept, node)
        except PocketleafError as error:
            if not isinstance(error, Offline) and not kept.node():
                _forget(access, item)
            raise
    return item


def restore(access: Access, wanted: str, to: Location | None = None) -> Location:
    """Puts it back where it was. If that name is taken now, that is a `Conflict`."""
    item = _item(access, wanted)
    kept = _kept(access, item)
    place = places.to_write(access, to or item.location, folder=item.folder, follow=False)
    with place.lock:
        if not (node := kept.node()):
            _forget(access, item)
            raise NotFound(f"{item.location.name} is no longer in the trash.")
        if place.node():
            raise Conflict(f"There is a new {place.path}, so the one in the trash stays there.")
        place.parent.make_folders()
        change = Change(None, place.location, after=kept.small_content(node), folder=node.is_folder)
        with happening(access, change):
            relocating.rename(access, kept, place, node)
        _forget(access, item)
    return place.location


def _item(access: Access, wanted: str) -> Trashed:
    item = access.library.state.trash.get(wanted)
    if not item or item.location.source not in access.readable:
        raise NotFound("This is no longer in the trash.")
    return item


def _kept(access: Access, item: Trashed) -> Place:
    return Place(access.writable(item.location.source), f"{TRASH}/{item.id}/{item.location.name}")


def _forget(access: Access, item: Trashed) -> None:
    folder = _kept(access, item).parent
    with suppress(PocketleafError):
        folder.writer.remove_folder(folder.path)
    access.library.state.trash.remove(item.id)
