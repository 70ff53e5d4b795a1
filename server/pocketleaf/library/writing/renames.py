"""These functions take a file or a folder to another place in its source, with all that is in it."""

from collections.abc import Iterator
from dataclasses import replace
from hashlib import sha256

from pocketleaf.errors import Offline, Refused
from pocketleaf.library.access import Access
from pocketleaf.library.writing import temp_files
from pocketleaf.library.writing.places import Place
from pocketleaf.model import Location, Node, NodeType
from pocketleaf.storage import failures, writer
from pocketleaf.storage.secret_files import is_secret
from pocketleaf.storage.visibility import SECRET_PLACE_DEPTH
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
    try:
        origin.writer.rename(origin.path, target.path, node)
    except NoRename:
        if node.is_folder:
            members = origin.members()
            target.make_folders()
            for member in members:
                rename(access, origin.child(member.name), target.child(member.name), member)
            target.keep_folder()
            origin.remove_if_empty()
        elif node.type is NodeType.FILE:
            # Removing another hard link to it, since it was listed, has changed its version.
            original = CopiedFile(origin, origin.node() or node)
            temp_files.create(access, target, original.content)
            original.verify(target)
            original.remove()
        else:
            raise Refused(f"{origin.path} is not a regular file, so it can't go to another disk.") from None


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

    @property
    def content(self) -> Content:
        return stored_like(self._place, Content(self._chunks(), self._node.size, self._node.modified))

    def matches(self, copy: Place) -> bool:
        node = copy.node()
        if not node or node.type is not NodeType.FILE or node.size != self._node.size:
            return False
        self._digest = self._digest or _digest(self._place, self._node)
        return _digest(copy, node) == self._digest

    def is_at(self, place: Place, node: Node) -> bool:
        """Tell whether the original, renamed to this place since, still has the bytes that were copied."""
        # A time in whole seconds can hide an edit, and S3 gives a renamed file a new one.
        same_time = node.modified == self._node.modified and node.modified % 1 != 0
        return node.size == self._node.size and (same_time or _digest(place, node) == self._digest)

    def verify(self, copy: Place) -> None:
        if not self.matches(copy):
            raise Offline(
                f"The copy at {copy.location} does not read back the same, so the original was kept."
            )

    def remove(self) -> None:
        with self._place.locked():
            self._require_unchanged()
            self._place.writer.remove_file(self._place.path)

    def _chunks(self) -> Iterator[bytes]:
        digest = sha256()
        for chunk in self._place.file(self._node).stream():
            digest.update(chunk)
            yield chunk
        self._require_unchanged()
        self._digest = digest.digest()

    def _require_unchanged(self) -> None:
        now = self._place.node()
        if not now or now.version != self._node.version:
            raise writer.changed(self._place.path)


def _digest(place: Place, node: Node) -> bytes:
    digest = sha256()
    for chunk in place.file(node).stream():
        digest.update(chunk)
    return digest.digest()
