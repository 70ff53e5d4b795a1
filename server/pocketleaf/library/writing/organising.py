"""These functions make folders, and rename, move and copy. None of them ever replaces a file."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count

from pocketleaf.errors import BadInput
from pocketleaf.library.access import Access
from pocketleaf.library.core import FileChange
from pocketleaf.library.writing import places, renames, transfers
from pocketleaf.library.writing.places import Place
from pocketleaf.model import Location
from pocketleaf.state.shares import Shares
from pocketleaf.storage import failures, writer


@dataclass(frozen=True)
class Transfer:
    location: Location
    # What a copy of a folder lacks, and why.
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
    """Move a file or a folder, with all that is in it."""
    start = places.to_write(access, origin, folder=None, follow=False)
    if not (node := start.node_or_link()):
        raise failures.missing(origin.path)
    renames.require_movable(access, start, node)
    end = places.to_write(access, target, folder=node.is_folder, follow=False)
    joined = origin.source != target.source and node.is_folder and end.node() is not None
    if origin.source == target.source:
        _rename(access, start, end)
        access.pins.follow(start.location, end.location)
        Shares(access.grant).follow(start.location, end.path)
    else:
        transfers.move(access, start, node, end)
    start.parent.keep_folder()
    return Transfer(end.location, joined=joined)


def copy(access: Access, origin: Location, target: Location) -> Transfer:
    """Copy a file or a folder. Where the name is taken, the copy gets a number."""
    source = access.source(origin.source)
    node = source.stat(origin.path)
    start = Place(source, source.store.real_path(origin.path), access.locks)
    free = free_name(access, target, folder=node.is_folder)
    return Transfer(free, transfers.copy(access, start, node, free))


def _rename(access: Access, start: Place, end: Place) -> None:
    if start.path == end.path:
        return
    transfers.require_outside(start, end)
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
