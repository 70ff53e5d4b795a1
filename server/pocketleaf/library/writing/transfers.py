"""These functions copy a file or a folder file by file, and move one to another source."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from pocketleaf.errors import BadInput, Conflict, NotFound, PocketleafError, Refused
from pocketleaf.library.access import Access
from pocketleaf.library.folders import describe_hidden
from pocketleaf.library.writing import places, progress, saving, temp_files, trash
from pocketleaf.library.writing.places import Place
from pocketleaf.library.writing.renames import CopiedFile
from pocketleaf.model import Location, Node, NodeType
from pocketleaf.storage import writer
from pocketleaf.storage.secret_files import SecretFile
from pocketleaf.storage.visibility import FOLDER_MARKER


@dataclass(frozen=True)
class _Step:
    """This is one file or folder of a move."""

    origin: Place
    node: Node
    target: Place
    hidden: bool
    # None for a folder.
    file: CopiedFile | None
    # The target has it already, as after a move that broke off.
    done: bool


def copy(access: Access, start: Place, node: Node, target: Location) -> list[str]:
    """Copy what the asker can see, and return what was left out and why."""
    _require_shown(start, node)
    require_outside(start, places.to_write(access, target, folder=node.is_folder))
    left_out, hidden, watched = [], 0, progress.current()
    # All is listed first: two sources may overlap, and the copy would then be met on the way.
    contents = list(_visible_contents(start, node, target))
    watched.expect(member for _, member, to in contents if to)
    for place, member, to in contents:
        try:
            if not to:
                hidden += 1
            elif member.is_folder:
                places.to_write(access, to, folder=True).keep_folder()
                access.reindex(to)
            else:
                _require_file(place, member)
                content = watched.counted(CopiedFile(place, member).content)
                saving.put(access, places.to_write(access, to), content, None, None, copied=True)
        except (Conflict, Refused) as error:
            if not node.is_folder:
                raise
            if isinstance(error, progress.Stopped):
                places.to_write(access, target, folder=True).keep_folder()
                return [f"{watched.files - watched.files_done} of {watched.files} files."]
            left_out.append(str(error))
    if hidden:
        left_out.insert(0, f"{describe_hidden(hidden)}.")
    return left_out


def move(access: Access, start: Place, node: Node, end: Place, follow: Callable[[], None]) -> None:
    """Move all of a file or a folder, or leave all of it at its origin. A folder joins one of its name.

    Everything is checked, then copied and read back. The original then goes to the trash, and is deleted
    there only if the copies have outlived that. No address can prove that they are separate. `follow` is
    called once the move stands.
    """
    _require_shown(start, node)
    _require_separate(access, start, node, end)
    access.require_movable(start.location)
    steps = list(_plan(access, start, node, end, hidden=False))
    progress.current().expect(step.node for step in steps if not step.done)
    trash.prepare(access, start.source)
    for step in steps:
        _carry_out(access, step)
    progress.current().check()
    item = trash.move_to_trash(access, start.location, check=partial(_require_copies, steps))
    follow()
    with suppress(PocketleafError):  # The move is done, and what is left of the original shows in the trash.
        # What a server does not list was not copied.
        if not node.is_folder or trash.lists_dot_files(access, start.source):
            trash.delete_for_good(access, item.id)


def require_outside(start: Place, end: Place) -> None:
    if f"{end.full_address}/".startswith(f"{start.full_address}/"):
        raise _inside_itself(start)


def _inside_itself(start: Place) -> BadInput:
    return BadInput(f"{start.location.name} can't be put inside itself.")


def _same_place(start: Place, end: Place) -> Conflict:
    return Conflict(f"{start.location} and {end.location} lead to the same place, so nothing was moved.")


def _require_separate(access: Access, start: Place, node: Node, end: Place) -> None:
    """Refuse a target that is the origin or lies in it, by looking there for a file put at the origin."""
    if not (node.is_folder or end.node()):
        return
    name = writer.temporary_name()
    probe = (start if node.is_folder else start.parent).child(name)
    folders = end.location.lineage if node.is_folder else [end.location.parent]
    with temp_files.probe_file(access, probe):
        seen = next((each for each in folders if replace(end, path=each.path).child(name).node()), None)
    if seen and node.is_folder:
        raise _same_place(start, end) if seen == end.location else _inside_itself(start)
    if seen and start.location.name == end.location.name:
        raise _same_place(start, end)


def _plan(access: Access, place: Place, node: Node, target: Place, *, hidden: bool) -> Iterator[_Step]:
    """Yield the steps of a move, each folder after its contents. Raise for anything that can't go."""
    if not hidden:
        places.to_write(access, place.location, folder=node.is_folder, follow=False)
        target = places.to_write(access, target.location, folder=node.is_folder, follow=False)
    there = target.node_or_link()
    if not node.is_folder:
        _require_file(place, node)
        place.file(node).read(0, 1)  # Raises for a file that can't be read.
        place.writer.require_unused(place.path)
        file = CopiedFile(place, node)
        if there and not file.matches(target):
            raise Conflict(f"{target.path} already exists, so nothing was moved.")
        yield _Step(place, node, target, hidden, file, done=bool(there))
        return
    if there and not there.is_folder:
        raise Conflict(f"{target.path} already exists and is not a folder, so nothing was moved.")
    shown = set() if hidden else _shown_names(place)
    for member in _members(place):
        origin, to = place.child(member.name), target.child(member.name)
        unlisted = member.name not in shown
        secret = unlisted or _is_secret(origin, member)
        if secret and not access.manages:
            raise Refused(
                f"{place.path} holds hidden things, such as keys or .git, which only the owner can move to "
                "another source. Nothing was moved."
            )
        if unlisted and not hidden and not to.source.visibility.hides_node(to.path, member):
            raise Refused(f"This would uncover what is hidden in {place.path}, so nothing was moved.")
        yield from _plan(access, origin, member, to, hidden=secret)
    yield _Step(place, node, target, hidden, None, done=bool(there))


def _carry_out(access: Access, step: _Step) -> None:
    if step.done:
        return
    if not step.file:
        step.target.keep_folder()
        access.reindex(step.target.location)
        return
    content = progress.current().counted(step.file.content)
    if step.hidden:
        temp_files.create(access, step.target, content)
    else:
        saving.put(access, step.target, content, None, None, copied=True)
    step.file.verify(step.target)


def _require_copies(steps: Sequence[_Step], trashed: Place) -> None:
    """Check that the trash holds just what was copied, and that no copy has gone there with it."""
    start, end = steps[-1].origin, steps[-1].target
    planned = {step.origin.path.removeprefix(start.path): step for step in steps}
    for place, node in _contents(trashed, trashed.node_or_link()):
        step = planned.get(place.path.removeprefix(trashed.path))
        if not step or node.type is not step.node.type or (step.file and not step.file.is_at(place, node)):
            raise writer.changed(start.path)
    for step in steps:
        if not _can_be_read(step.target, step.file.size if step.file else 0):
            raise _same_place(start, end)


def _can_be_read(place: Place, size: int) -> bool:
    """Tell whether a copy is there. A byte is read too, as a server may answer the rest from its cache."""
    with suppress(NotFound):
        node = place.node()
        file = place.file(node) if node else None
        return bool(file and file.size == size and (not size or file.read(0, 1)))
    return False


def _contents(place: Place, node: Node | None) -> Iterator[tuple[Place, Node]]:
    if node:
        yield place, node
        for member in _members(place) if node.is_folder else ():
            yield from _contents(place.child(member.name), member)


def _visible_contents(
    place: Place, node: Node, target: Location
) -> Iterator[tuple[Place, Node, Location | None]]:
    """Yield each folder after what is in it. What may not be seen has no target."""
    if node.is_folder:
        shown = _shown_names(place)
        for member in _members(place):
            inner = place.child(member.name)
            if member.name in shown and not _is_secret(inner, member):
                yield from _visible_contents(inner, member, target.child(member.name))
            else:
                yield inner, member, None
    yield place, node, target


def _members(folder: Place) -> list[Node]:
    return [member for member in folder.members() if member.name != FOLDER_MARKER]


def _shown_names(folder: Place) -> set[str]:
    progress.current().check()  # Listing a large tree takes long too.
    return {member.name for member in folder.source.list(folder.path)}


def _is_secret(place: Place, node: Node) -> bool:
    """Tell whether a listed file is withheld for its content, as a private key is."""
    with suppress(Refused):  # One that merely can't be read fails when it is copied.
        try:
            _require_shown(place, node)
        except SecretFile:
            return True
    return False


def _require_shown(place: Place, node: Node) -> None:
    if node.type is NodeType.FILE:
        place.source.file(place.path, node).read(0, 1)


def _require_file(place: Place, node: Node) -> None:
    if node.type is not NodeType.FILE:
        raise Refused(f"{place.path} is a link or a device, which can't be copied or go to another source.")
