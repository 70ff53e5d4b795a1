"""These functions make folders, and rename, move and copy. None of them ever replaces a file."""

import secrets
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count

from pocketleaf.errors import BadInput, Conflict, Refused
from pocketleaf.library.access import Access
from pocketleaf.library.core import FileChange
from pocketleaf.library.writing import places, renames, saving, trash
from pocketleaf.library.writing.places import Place
from pocketleaf.library.writing.renames import CopiedFile
from pocketleaf.model import Location, Node, NodeType
from pocketleaf.storage import failures, writer


@dataclass(frozen=True)
class Transfer:
    location: Location
    # For each thing in a folder that was not taken along, why.
    left_out: Sequence[str] = ()
    # A folder of its name was there already, so moving it back would take more than came.
    joined: bool = False


def named(folder: Location, name: str) -> Location:
    """Check a name that a person typed, and return its location in the folder."""
    name = name.strip()
    if name in ("", ".", "..") or any(character in "/\x7f" or character < " " for character in name):
        raise BadInput("A name needs some letters, and can't hold a slash or a line break.")
    return folder.child(name)


def free_name(access: Access, location: Location, *, folder: bool = False) -> Location:
    """Return `plan.md` if that is free, or else `plan (2).md` and so on."""
    stem = location.name if folder else location.stem
    ending = location.name[len(stem) :]
    others = (location.parent.child(f"{stem} ({number}){ending}") for number in count(2))
    while places.to_write(access, location, folder=folder, follow=False).node_or_link():
        location = next(others)
    return location


def make_folder(access: Access, location: Location) -> None:
    place = places.to_write(access, location, folder=True)
    if place.node():
        raise writer.already_exists(location.path)
    place.keep_folder()
    access.reindex(place.location)


def move(access: Access, origin: Location, target: Location) -> Transfer:
    """Move a file or a folder. Between sources, a file is deleted only once its copy has been read back."""
    start = places.to_write(access, origin, folder=None, follow=False)
    if not (node := start.node_or_link()):
        raise failures.missing(origin.path)
    renames.require_movable(start, node)
    end = places.to_write(access, target, folder=node.is_folder, follow=False)
    if origin.source == target.source:
        transfer = _rename(access, start, end)
    else:
        transfer = _transfer(access, start, node, end.location, remove=True)
        trash.mark_if_emptied(access, start)
    start.parent.keep_folder()
    if not transfer.left_out:
        access.pins.follow(start.location, end.location)
    return transfer


def copy(access: Access, origin: Location, target: Location) -> Transfer:
    """Copy a file or a folder. Where the name is taken, the copy gets a number."""
    source = access.source(origin.source)
    node = source.stat(origin.path)
    start = Place(source, source.store.real_path(origin.path), access.locks)
    return _transfer(access, start, node, free_name(access, target, folder=node.is_folder), remove=False)


def _rename(access: Access, start: Place, end: Place) -> Transfer:
    if start.path == end.path:
        return Transfer(end.location)
    _require_outside(start, end)
    with start.locked(end):
        if not (node := start.node_or_link()):
            raise failures.missing(start.path)
        # On a disk that ignores letter case, `Plan.md` is taken by `plan.md` itself.
        respelled = start.path.casefold() == end.path.casefold() and not end.listed()
        if end.node_or_link() and not respelled:
            raise writer.already_exists(end.path)
        renames.require_same_secrets(start, node, start.path, end.path)
        end.parent.make_folders()
        content = start.small_content(node)
        with access.announce(FileChange(start.location, end.location, content, content)):
            if end.node_or_link():
                between = start.parent.child(f"{secrets.token_hex(4)} {end.location.name}")
                renames.rename(access, start, between, node)
                start = between
            renames.rename(access, start, end, node)
    return Transfer(end.location)


def _transfer(access: Access, start: Place, node: Node, target: Location, *, remove: bool) -> Transfer:
    """Copy or move file by file. A folder joins one of its name, so a move that broke off can be repeated."""
    if not node.is_folder:
        _transfer_file(access, start, node, target, remove)
        return Transfer(target)
    end = places.to_write(access, target, folder=True)
    _require_outside(start, end)
    joined = end.node() is not None
    left_out = []
    # All is listed first: two sources may overlap, and the copy would then be met on the way.
    for place, member, to in list(_contents(start, node, target)):
        try:
            if not to:
                left_out.append("Hidden files, such as keys and .git, are not taken along.")
            elif not member.is_folder:
                _transfer_file(access, place, member, to, remove)
            else:
                places.to_write(access, to, folder=True).keep_folder()
                access.reindex(to)
                if remove:
                    place.remove_if_empty()
                    access.reindex(place.location)
        except (Conflict, Refused) as error:
            left_out.append(str(error))
    return Transfer(target, left_out, joined)


def _contents(place: Place, node: Node, target: Location) -> Iterator[tuple[Place, Node, Location | None]]:
    """Yield each folder after what is in it. What may not be seen has no target."""
    if node.is_folder:
        shown = {member.name for member in place.source.list(place.path)}
        for member in place.members():
            if member.name in shown:
                yield from _contents(place.child(member.name), member, target.child(member.name))
            else:
                yield place.child(member.name), member, None
    yield place, node, target


def _transfer_file(access: Access, start: Place, node: Node, target: Location, remove: bool) -> None:
    if node.type is not NodeType.FILE:
        raise Refused(f"{start.path} is a link or a device, so it is not copied.")
    start.source.file(start.path, node).read(0, 1)  # Refuses a private key.
    end = places.to_write(access, target)
    original = CopiedFile(start, node)
    if not end.node():
        saving.put(access, end, original.content, None, None, copied=True)
        if remove:
            original.verify(end)
    elif start.full_address == end.full_address or not original.matches(end):
        raise writer.already_exists(target.path)
    if remove:
        with start.locked(), access.announce(FileChange(start.location, None, start.small_content(node))):
            original.remove()


def _require_outside(start: Place, end: Place) -> None:
    if f"{end.full_address}/".startswith(f"{start.full_address}/"):
        raise BadInput(f"{start.location.name} can't be put inside itself.")
