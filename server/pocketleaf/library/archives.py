"""A folder is sent as a zip archive while that is made, so memory does not grow with the files' size."""

import io
import time
import zipfile
from collections.abc import Collection, Generator, Iterator
from contextlib import closing
from dataclasses import dataclass, field

from pocketleaf.content.file import File
from pocketleaf.errors import NotFound, Refused
from pocketleaf.library.access import Access
from pocketleaf.library.folders import describe_hidden
from pocketleaf.model import Location, Node
from pocketleaf.storage.secret_files import SecretFile
from pocketleaf.storage.source import Listing, Source
from pocketleaf.storage.subtree import Subtree, Withheld

LEFT_OUT = "Left out of this archive.txt"

# Zip's calendar.
_EARLIEST, _LATEST = (1980, 1, 1, 0, 0, 0), (2107, 12, 31, 0, 0, 0)
# A bigger file is mostly a photo or a film, which only gets slower by compressing.
_COMPRESS_BELOW = 1 << 20


class _Outgoing(io.RawIOBase):
    def __init__(self) -> None:
        self._pieces: list[bytes] = []

    def write(self, data: bytes) -> int:  # type: ignore[override]
        self._pieces.append(bytes(data))
        return len(data)

    def take(self) -> bytes:
        pieces, self._pieces = self._pieces, []
        return b"".join(pieces)


@dataclass
class _LeftOut:
    reasons: list[str] = field(default_factory=list)
    hidden: int = 0

    def add(self, name: str, error: NotFound | Refused) -> None:
        if isinstance(error, SecretFile):
            self.hidden += 1
        elif not isinstance(error, Withheld):
            self.reasons.append(f"{name}: {error}")

    @property
    def lines(self) -> list[str]:
        return [*self.reasons, f"{describe_hidden(self.hidden)}."] if self.hidden else self.reasons


def zip_folder(access: Access, folder: Location, only: Collection[str] = ()) -> Generator[bytes, None, None]:
    return archive_of(access.source(folder.source), folder, only)


def archive_of(
    source: Source | Subtree, folder: Location, only: Collection[str] = ()
) -> Generator[bytes, None, None]:
    """Yield the archive of a folder, or of the things in it that `only` names.

    A source that fails breaks it off, so that a part is never taken for the whole.
    """
    outgoing = _Outgoing()
    top, left_out = source.list(folder.path), _LeftOut()
    if wanted := set(only):
        top = [node for node in top if node.name in wanted]
        if not top:
            raise NotFound(f"None of the selected things is in {folder.name} any more.")
        gone = sorted(wanted - {node.name for node in top})
        left_out.reasons += [f"{folder.name}/{name}: It is no longer there." for name in gone]
    with zipfile.ZipFile(outgoing, "w") as archive:
        for name, node, file in _walk(source, folder, folder.name, top, left_out):
            if file is None:
                archive.writestr(_info(f"{name}/", node), b"")
                continue
            with closing(file.stream()) as chunks:
                try:
                    first = next(chunks, b"")
                except (NotFound, Refused) as error:
                    left_out.add(name, error)
                    continue
                with archive.open(_info(name, node), "w") as member:
                    member.write(first)
                    for chunk in chunks:
                        yield outgoing.take()
                        member.write(chunk)
            yield outgoing.take()
        if left_out.lines:
            archive.writestr(LEFT_OUT, "\n".join(left_out.lines) + "\n", zipfile.ZIP_DEFLATED)
    yield outgoing.take()


def _walk(
    source: Source | Subtree, folder: Location, prefix: str, nodes: list[Node], left_out: _LeftOut
) -> Iterator[tuple[str, Node, File | None]]:
    if isinstance(nodes, Listing):  # A guest's listing has no count.
        left_out.hidden += nodes.hidden
    for node in sorted(nodes, key=lambda node: node.name):
        # Windows would take a backslash in a name for a way out of the folder.
        location, name = folder.child(node.name), prefix + "/" + node.name.replace("\\", "_")
        try:
            if not node.is_folder:
                yield name, node, source.listed_file(location.path, node)
            elif node.link:
                left_out.reasons.append(f"{name}: It is a link to another folder.")
            else:
                inner = source.list(location.path)
                yield name, node, None
                yield from _walk(source, location, name, inner, left_out)
        except (NotFound, Refused) as error:
            left_out.add(name, error)


def _info(name: str, node: Node) -> zipfile.ZipInfo:
    info = zipfile.ZipInfo(name, min(max(time.localtime(node.time.timestamp())[:6], _EARLIEST), _LATEST))
    info.external_attr = (0o40755 if node.is_folder else 0o100644) << 16
    info.file_size = node.size  # Decides whether the sizes need 64 bits.
    # Always deflate, if only at level 0: some programs can't read a stored file whose size comes after it.
    info.compress_type = zipfile.ZIP_DEFLATED
    info._compresslevel = 3 if node.size < _COMPRESS_BELOW else 0  # type: ignore[attr-defined]  # noqa: SLF001
    return info
