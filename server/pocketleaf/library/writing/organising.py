"""These functions make folders, and rename, move and copy. None of them ever replaces a file."""

import re
import secrets
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from itertools import count

from pocketleaf.errors import BadInput
from pocketleaf.filetypes.registry import types_by_suffix
from pocketleaf.library.access import Access
from pocketleaf.library.core import FileChange
from pocketleaf.library.writing import places, renames, transfers
from pocketleaf.library.writing.links import LinkCount, LinkUpdate
from pocketleaf.library.writing.places import Place
from pocketleaf.model import Location
from pocketleaf.state.moves import Move, Moves, Stage
from pocketleaf.storage import failures, writer

# Unlike the ends of `Dr. Smith`, `Release 1.2` and `example.com`. A dotfile's whole name is one too.
_ENDING = re.compile(r"\.(?!com\Z|net\Z|io\Z)[a-z][a-z0-9]{0,9}\Z|\A\.\w[\w.-]*\Z")


@dataclass(frozen=True)
class Transfer:
    location: Location
    # What a copy of a folder lacks, and why.
    left_out: Sequence[str] = ()
    # A folder of its name was there already, so moving it back would take more than came.
    joined: bool = False
    links: LinkCount = field(default_factory=LinkCount)


def named(folder: Location, name: str) -> Location:
    """Check a name that a person typed, and return its location in the folder."""
    name = name.strip()
    if name in ("", ".", "..") or any(character in "/\x7f" or character < " " for character in name):
        raise BadInput("A name needs some letters, and can't hold a slash or a line break.")
    return folder.child(name)


def with_ending(location: Location, usual: str) -> Location:
    """Add the usual ending to a typed name that has none of its own. A final dot asks for none at all."""
    name = location.name
    if name.endswith(".") and name.strip("."):
        return location.parent.child(name.rstrip("."))
    has_own = _ENDING.search(name) or location.suffix == usual.lower() or location.suffix in types_by_suffix()
    return location if has_own else location.parent.child(name + usual)


def renamed(access: Access, location: Location, name: str) -> Location:
    """Return the location for a new name that a person typed. A file keeps its ending unless it gets one."""
    target = named(location.parent, name)
    node = places.to_write(access, location, folder=None, follow=False).node_or_link()
    ending = location.name[len(location.stem) :]
    is_ending = _ENDING.search(ending) or location.suffix in types_by_suffix()
    return with_ending(target, ending) if node and not node.is_folder and is_ending else target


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
    """Move a file or a folder, with all that is in it. What points at it follows."""
    start = places.to_write(access, origin, folder=None, follow=False)
    if not (node := start.node_or_link()):
        raise failures.missing(origin.path)
    renames.require_movable(access, start, node)
    end = places.to_write(access, target, folder=node.is_folder, follow=False)
    leaves = origin.source != target.source
    if not leaves and start.path == end.path:
        return Transfer(end.location)
    joined = leaves and node.is_folder and end.node() is not None
    wanted = Move(start.location, end.location, node.is_folder)
    links, moves = LinkUpdate(access, wanted), Moves(access.grant)
    # History and records could tell those who see only the other source what was never in it.
    with_past = not (leaves and access.is_shared(target.source))
    entries = access.catalog.entries.keys_below(start.location) if with_past else []
    begun = moves.begin(wanted)

    def follow() -> None:
        for file in moves.follow(replace(begun, stage=Stage.MADE), entries):
            access.reread(file)
            access.reindex(file)

    try:
        if leaves:
            with access.announce(FileChange(start.location, end.location)) if with_past else nullcontext():
                transfers.move(access, start, node, end, follow)
        else:
            _rename(access, start, end, follow)
    except BaseException:
        moves.cancel(begun)
        raise
    start.parent.keep_folder()
    return Transfer(end.location, joined=joined, links=links.finish(begun))


def copy(access: Access, origin: Location, target: Location) -> Transfer:
    """Copy a file or a folder. Where the name is taken, the copy gets a number."""
    source = access.source(origin.source)
    node = source.stat(origin.path)
    start = Place(source, source.store.real_path(origin.path), access.locks)
    free = free_name(access, target, folder=node.is_folder)
    return Transfer(free, transfers.copy(access, start, node, free))


def _rename(access: Access, start: Place, end: Place, follow: Callable[[], None]) -> None:
    transfers.require_outside(start, end)
    with start.locked(end):
        if not (node := start.node_or_link()):
            raise failures.missing(start.path)
        # On a disk that ignores letter case, `Plan.md` is taken by `plan.md` itself.
        respelled = start.path.casefold() == end.path.casefold() and not end.listed()
        resumed = node.is_folder and renames.is_unfinished(start, end)
        if end.node_or_link() and not (respelled or resumed):
            raise writer.already_exists(end.path)
        renames.require_same_secrets(start, node, start.path, end.path)
        end.parent.make_folders()
        content = start.small_content(node)
        with access.announce(FileChange(start.location, end.location, content, content)):
            if end.node_or_link() and not resumed:
                between = start.parent.child(f"{secrets.token_hex(4)} {end.location.name}")
                renames.rename(access, start, between, node)
                start = between
            renames.rename(access, start, end, node)
            follow()
