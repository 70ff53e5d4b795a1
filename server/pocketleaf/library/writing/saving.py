"""These functions write one file."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from pocketleaf.content.file import MAX_TEXT_BYTES
from pocketleaf.errors import BadInput, Conflict, NotFound, Refused
from pocketleaf.library.access import Access
from pocketleaf.library.core import FileChange
from pocketleaf.library.files import exact_node, version_tag
from pocketleaf.library.writing import places, temp_files
from pocketleaf.library.writing.places import Place
from pocketleaf.model import Location, Node, NodeType
from pocketleaf.storage import writer
from pocketleaf.storage.secret_files import is_private_key
from pocketleaf.storage.writer import Content


@dataclass(frozen=True)
class Saved:
    location: Location
    node: Node

    @property
    def tag(self) -> str:
        return version_tag(self.node)


def write(
    access: Access, location: Location, content: bytes | Content, *, replacing: str | None, own: bool = True
) -> Saved:
    """Replace the version with the tag `replacing`, or with None only create. Otherwise raise `Conflict`.

    Missing folders are made. `own` is false for a write on an agent's behalf, which is then reviewed.
    """
    place = places.to_write(access, location)
    temp_files.sweep(access, location.source)
    old = place.node()
    if old and replacing is None:
        raise writer.already_exists(location.path)
    if replacing is not None and not old:
        raise Conflict(f"{location.path} has been moved or deleted since it was read.")
    if old and old.type is not NodeType.FILE:
        raise BadInput(f"{location.path} is not a regular file, so it is not replaced.")
    before = place.small_content(old)
    if old and version_tag(exact_node(old, before)) != replacing:
        raise writer.changed(location.path)
    if isinstance(content, bytes):
        content = Content([content], len(content))
    return Saved(location, put(access, place, content, old, before, own=own))


def put(
    access: Access,
    place: Place,
    content: Content,
    old: Node | None,
    before: bytes | None,
    *,
    own: bool = True,
    copied: bool = False,
    records: Sequence[str] = (),
    only_links: bool = False,
) -> Node:
    """Stage the bytes, and commit them if `old` and `before`, which the caller saw there, still hold."""
    if old:
        _require_shown(place, before)
    else:
        place.parent.make_folders()
    counted = _CountedChunks(content)
    with temp_files.staged_file(access, place, content) as staged:
        commit = place.writer.stage(place.path, staged.name, replace(content, chunks=counted), old)
        _require_shown(place, counted.data)
        # Copying a memory is not writing it, so review is not told of words that the person would vouch for.
        after = None if copied else counted.data
        change = FileChange(
            place.location if old else None, place.location, before, after, own, records, only_links
        )
        with place.locked():
            _require_unchanged(place, old, before)
            if old:
                staged.start_replacing()
            with access.announce(change):
                try:
                    commit()
                except NotFound:
                    raise writer.changed(place.path) from None
            node = place.source.store.stat(place.path)
    # If another program has added to it already, the caller must not get a tag for bytes that it never saw.
    return exact_node(node, counted.data) if node.size == counted.size else replace(node, version="")


def _require_unchanged(place: Place, old: Node | None, before: bytes | None) -> None:
    now = place.node()
    if now and not old:
        raise writer.already_exists(place.path)
    # A clock of whole seconds hides an edit of the same length, so the bytes are compared too.
    if old and (not now or now.version != old.version or place.small_content(now) != before):
        raise writer.changed(place.path)


def _require_shown(place: Place, data: bytes | None) -> None:
    if data and is_private_key(place.location, data):
        raise Refused(f"{place.path} looks like a private key. Pocketleaf neither shows nor writes those.")


class _CountedChunks:
    """It counts the bytes on their way, and keeps them if they are few."""

    def __init__(self, content: Content) -> None:
        self.size = 0
        self._content = content
        self._kept: list[bytes] = []

    @property
    def data(self) -> bytes | None:
        return b"".join(self._kept) if self.size <= MAX_TEXT_BYTES else None

    def __iter__(self) -> Iterator[bytes]:
        for chunk in self._content.chunks:
            self.size += len(chunk)
            if self.size <= MAX_TEXT_BYTES:
                self._kept.append(chunk)
            yield chunk
        if self._content.size not in (None, self.size):
            raise BadInput(f"{self.size} of {self._content.size} bytes arrived, so nothing was written.")
