"""These functions take a file or a folder to another place in its source, with all that is in it."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from hashlib import sha256

from pocketleaf.content.file import File
from pocketleaf.errors import Offline, PocketleafError, Refused
from pocketleaf.library.access import Access
from pocketleaf.library.writing import temp_files
from pocketleaf.library.writing.places import Place
from pocketleaf.model import Location, Node, NodeType
from pocketleaf.storage import failures, names, writer
from pocketleaf.storage.secret_files import is_secret
from pocketleaf.storage.visibility import OWN_PREFIX, SECRET_PLACE_DEPTH
from pocketleaf.storage.writer import Content, NoRename


def require_movable(access: Access, place: Place, node: Node) -> None:
    access.require_movable(place.location)
    source = place.source
    if source.visibility.hides_node(place.path, node) or not source.may_hold(
        place.path, folder=node.is_folder
    ):
        raise failures.missing(place.path)
    if (node.is_folder or node.link) and place.source.visibility.holds_private(place.path):
        raise Refused(f"{place.path} holds Pocketleaf's own data or settings, so it stays where it is.")
    if node.is_folder and place.source.settings.only:
        raise Refused(f"Only some files of {place.source.name} are shown, so its folders stay as they are.")


def require_same_secrets(held: Place, node: Node, was: str, will_be: str, depth: int = 0) -> None:
    """Refuse a new name that would uncover or plant a file that is hidden by its folder's name or its own."""
    visibility = held.source.visibility
    renamed_file = node.type is NodeType.FILE and not depth
    if visibility.hides_node(was, node) != visibility.hides_node(will_be, node) or (
        renamed_file and _is_secret_at(held, node, was) != _is_secret_at(held, node, will_be)
    ):
        raise Refused("This would change which files Pocketleaf keeps hidden, so nothing was moved.")
    if node.is_folder and depth < SECRET_PLACE_DEPTH and not visibility.hides_node(was, node):
        for member in held.members():
            name = member.name
            require_same_secrets(held.child(name), member, f"{was}/{name}", f"{will_be}/{name}", depth + 1)


def _is_secret_at(held: Place, node: Node, path: str) -> bool:
    return is_secret(replace(held.file(node), location=Location(held.source.name, path)))


def rename(access: Access, origin: Place, target: Place, node: Node) -> None:
    """Rename in one step where the backend can, else file by file, each read back before it goes."""
    marker = _marker(origin, target)
    if not (node.is_folder and marker.node()):
        with suppress(NoRename):
            origin.writer.rename(origin.path, target.path, node)
            return
        if not node.is_folder:
            _copy_and_remove(access, origin, target, node)
            return
        temp_files.create(access, marker, Content([], 0))
    try:
        _move_members(access, origin, target)
    except PocketleafError as error:
        raise type(error)(
            f"{error} Only a part of {origin.location.name} was moved. Try again to move the rest."
        ) from None
    marker.writer.remove_file(marker.path)
    target.keep_folder()


def is_unfinished(origin: Place, target: Place) -> bool:
    """Tell whether a folder holds a part of `origin`, from a rename that broke off."""
    return _marker(origin, target).node() is not None


def _marker(origin: Place, target: Place) -> Place:
    """Return the place of the file that marks the target until all has arrived. It outlasts a crash."""
    return target.child(f"{OWN_PREFIX}from-{sha256(names.to_bytes(origin.path)).hexdigest()[:16]}")


def _move_members(access: Access, origin: Place, target: Place) -> None:
    target.make_folders()
    arrived = {member.name for member in target.members()} if target.node() else set()
    for member in origin.members():
        start, end = origin.child(member.name), target.child(member.name)
        if member.is_folder:
            _move_members(access, start, end)
        elif member.name not in arrived:
            rename(access, start, end, member)
        elif (original := CopiedFile(start, member)).matches(end):
            original.remove()
        else:
            raise writer.already_exists(end.path)
    target.keep_folder()
    origin.remove_if_empty()


def _copy_and_remove(access: Access, origin: Place, target: Place, node: Node) -> None:
    if node.type is not NodeType.FILE:
        raise Refused(f"{origin.path} is not a regular file, so it can't go to another disk.")
    # Removing another hard link to it, since it was listed, has changed its version.
    original = CopiedFile(origin, origin.node() or node)
    temp_files.create(access, target, original.content)
    original.verify(target)
    original.remove()


def stored_like(original: Place, content: Content) -> Content:
    """Give content the permissions, encryption and other attributes of a file."""
    if not original.source.store.can_write:
        return content
    path = original.path
    return replace(content, mode=original.writer.mode(path), attributes=original.writer.attributes(path))


class CopiedFile:
    """This is a file that is being copied. It is removed only if it is unchanged."""

    def __init__(self, place: Place, node: Node) -> None:
        self._place = place
        self._node = node
        self._digest = b""
        # That of the copy, which is larger if the original is stored packed.
        self.size = node.size

    @property
    def content(self) -> Content:
        file = self._open()
        return stored_like(self._place, Content(self._chunks(file), file.size, self._node.modified))

    def matches(self, copy: Place) -> bool:
        node = copy.node()
        if not node or node.type is not NodeType.FILE:
            return False
        theirs = copy.file(node)
        if not self._digest and (own := self._open()).size == theirs.size:
            self._digest = own.digest()
        return theirs.size == self.size and theirs.digest() == self._digest

    def is_at(self, place: Place, node: Node) -> bool:
        """Tell whether the original, renamed to this place since, still has the bytes that were copied."""
        # A time in whole seconds can hide an edit, and S3 gives a renamed file a new one.
        same_time = node.modified == self._node.modified and node.modified % 1 != 0
        return node.size == self._node.size and (same_time or place.file(node).digest() == self._digest)

    def verify(self, copy: Place) -> None:
        if not self.matches(copy):
            raise Offline(
                f"The copy at {copy.location} does not read back the same, so the original was kept."
            )

    def remove(self) -> None:
        with self._place.locked():
            self._require_unchanged()
            self._place.writer.remove_file(self._place.path)

    def _open(self) -> File:
        file = self._place.file(self._node)
        self.size = file.size
        return file

    def _chunks(self, file: File) -> Iterator[bytes]:
        digest = sha256()
        for chunk in file.stream():
            digest.update(chunk)
            yield chunk
        self._require_unchanged()
        self._digest = digest.digest()

    def _require_unchanged(self) -> None:
        now = self._place.node()
        if not now or now.version != self._node.version:
            raise writer.changed(self._place.path)
