"""Deleting moves a thing into a hidden folder of its own source, from where it can be restored."""

from collections.abc import Callable
from contextlib import suppress

from pocketleaf.errors import Conflict, NoSpace, NotFound, Offline, PocketleafError, Refused
from pocketleaf.library.access import Access
from pocketleaf.library.core import FileChange
from pocketleaf.library.files import exact_node, version_tag
from pocketleaf.library.folders import count_hidden
from pocketleaf.library.writing import places, renames, temp_files
from pocketleaf.library.writing.places import Place
from pocketleaf.model import Location, Node, NodeType
from pocketleaf.state.shares import Shares
from pocketleaf.state.trash import Trash, TrashItem
from pocketleaf.storage import failures, writer
from pocketleaf.storage.source import Source
from pocketleaf.storage.visibility import TRASH
from pocketleaf.storage.writer import Content


def move_to_trash(
    access: Access,
    location: Location,
    *,
    replacing: str | None = None,
    own: bool = True,
    check: Callable[[Place], None] | None = None,
) -> TrashItem:
    """Trash a file or a folder. With `replacing`, a version tag, any other version is a `Conflict`.

    `check` is given the thing once it is in the trash. If it raises, the thing is put back.
    """
    place = places.to_write(access, location, folder=None, follow=False)
    with place.locked():
        if not (node := place.node_or_link()):
            raise failures.missing(location.path)
        renames.require_movable(access, place, node)
        hidden = count_hidden(access, place.location) if node.is_folder else 0
        prepare(access, place.source)
        # Noted first: a note without a file is harmless, a file without a note would be hard to find.
        item = Trash(access.grant).add(place.location, node, hidden)
        kept = _kept(access, item)
        try:
            kept.parent.make_folders()
            before = place.small_content(node)
            if replacing not in (None, version_tag(exact_node(place.node_or_link() or node, before))):
                raise writer.changed(location.path)
            with access.announce(FileChange(place.location, None, before, own=own)):
                renames.rename(access, place, kept, node)
                if check:
                    _check_or_put_back(access, item, place, check)
        except PocketleafError as error:
            if not isinstance(error, Offline) and not kept.node_or_link():
                _forget(access, item)
            raise
    Shares(access.grant).revoke_within(place.location)
    place.parent.keep_folder()
    return item


def keep_copy(access: Access, location: Location, data: bytes | Content, note: str) -> None:
    """Put what is about to be given up into the trash, as if it had been the file."""
    place = places.to_write(access, location)
    content = Content([data], len(data)) if isinstance(data, bytes) else data
    if place.node():
        content = renames.stored_like(place, content)
    prepare(access, place.source)
    item = Trash(access.grant).add(
        place.location, Node(location.name, NodeType.FILE, content.size or 0), note=note
    )
    try:
        temp_files.create(access, _kept(access, item), content)
    except PocketleafError:
        _forget(access, item)
        raise
    if place.node():
        access.pins.keep(place.location)


def in_trash(access: Access) -> list[TrashItem]:
    """List the trash of the sources that this person may change, newest first."""
    return Trash(access.within(access.writable).grant).newest()


def find(access: Access, wanted: str) -> TrashItem:
    item = Trash(access.grant).get(wanted)
    if not item:
        raise NotFound("This is no longer in the trash.")
    return item


def restore(access: Access, wanted: str, to: Location | None = None) -> Location:
    """Put an item back where it was, or at `to` in the same source. A name that is taken is a `Conflict`."""
    item = find(access, wanted)
    kept = _kept(access, item)
    place = places.to_write(access, to or item.location, folder=item.folder, follow=False)
    with place.locked(kept):
        if not (node := kept.node_or_link()):
            kept.source.store.stat("")
            _forget(access, item)
            raise NotFound(f"{item.location.name} is no longer in the trash.")
        if place.node_or_link() and not renames.is_unfinished(kept, place):
            raise Conflict(f"There is a new {place.path}, so the one in the trash stays there.")
        renames.require_same_secrets(kept, node, item.location.path, place.path)
        place.parent.make_folders()
        with access.announce(FileChange(None, place.location, None, kept.small_content(node))):
            renames.rename(access, kept, place, node)
        _forget(access, item)
    return place.location


def delete_for_good(access: Access, wanted: str) -> None:
    item = find(access, wanted)
    kept = _kept(access, item)
    if node := kept.node_or_link():
        _erase(kept, node)
    access.pins.drop(item.location, item.deleted)
    _forget(access, item)


def prepare(access: Access, source: Source) -> None:
    """Make the trash folder. It also tells a source that was emptied from a disk that is not mounted."""
    ignore = _trash_of(access, source).child(".gitignore")
    if not ignore.node():
        with suppress(Conflict, NoSpace):  # Deleting is how a person makes room.
            temp_files.create(access, ignore, Content([b"*\n"], 2))


def lists_dot_files(access: Access, source: Source) -> bool:
    """Tell whether a source, whose trash is made, lists names that start with a dot. nginx does not."""
    return _trash_of(access, source).child(".gitignore").listed() is not None


def _check_or_put_back(access: Access, item: TrashItem, place: Place, check: Callable[[Place], None]) -> None:
    kept = _kept(access, item)
    try:
        check(kept)
    except PocketleafError:
        if (node := kept.node_or_link()) and not place.node_or_link():
            renames.rename(access, kept, place, node)
            _forget(access, item)
        raise


def _trash_of(access: Access, source: Source) -> Place:
    with suppress(NotFound):
        if source.store.real_path(TRASH) != TRASH:
            raise Refused(f"{TRASH} in {source.name} is a link. Remove it, so that the trash can be made.")
    return Place(source, TRASH, access.locks)


def _kept(access: Access, item: TrashItem) -> Place:
    access.require_writable(item.location)
    return _trash_of(access, access.source(item.location.source)).child(item.id).child(item.location.name)


def _erase(place: Place, node: Node) -> None:
    if node.is_folder:
        for member in place.members():
            _erase(place.child(member.name), member)
        place.remove_if_empty()
    else:
        place.writer.remove_file(place.path)


def _forget(access: Access, item: TrashItem) -> None:
    with suppress(PocketleafError):
        _kept(access, item).parent.remove_if_empty()
    Trash(access.grant).remove(item)
