"""Files inside files: an archive's members, a message's attachments, a document's pictures.

The option `member` names one. `//` leads further in: `reports/may.docx//word/media/chart.png`.
"""

from collections.abc import Generator
from dataclasses import dataclass

from pocketleaf.content import decoding
from pocketleaf.content.file import File
from pocketleaf.errors import NotFound, Unreadable
from pocketleaf.model import Location, Node, NodeType
from pocketleaf.previews.preview import Choice, Links, Member, Viewing
from pocketleaf.previews.registry import preview_of

MAX_DEPTH = 3

_INTO = "//"


def open_member(file: File, member: str) -> File:
    """The file itself, if `member` is empty."""
    paths = member.split(_INTO) if member else []
    if len(paths) > MAX_DEPTH:
        raise Unreadable(f"It is packed more than {MAX_DEPTH} levels deep.")
    for path in paths:
        file = _unpack(file, path)
    return file


def enter(viewing: Viewing) -> Viewing:
    """The viewing of the member that the options name, if they name one."""
    options = dict(viewing.options)
    if not (member := options.pop("member", "")):
        return viewing
    links = _InnerLinks(viewing.links, viewing.file.location, "".join(member.rpartition(_INTO)[:2]))
    return Viewing(open_member(viewing.file, member), links, options, viewing.find)


def describe(viewing: Viewing) -> Member | None:
    if not (member := viewing.options.get("member")):
        return None
    location = viewing.file.location
    holder, _, path = member.rpartition(_INTO)
    folder, _, name = path.rpartition("/")
    place = {key: value for key, value in (("member", holder), ("folder", folder)) if value}
    back = Choice(holder.rpartition("/")[2] or location.name, viewing.links.page(location, **place))
    return Member(name, back, viewing.links.raw(location, member=member, download=1))


def _unpack(holder: File, path: str) -> File:
    location = Location(holder.location.source, path)
    decoder = preview_of(holder).unpacked_by
    data = decoding.run(f"{decoder}.member", holder, path=path) if decoder else None
    if data is None:
        raise NotFound(f"{holder.location.name} holds no file called {path}.")
    version = f"{holder.node.version}-{holder.location}"
    node = Node(location.name, NodeType.FILE, len(data), holder.node.modified, version)
    return File(location, node, _Unpacked(holder, data))


class _Unpacked:
    root_parts: tuple[str, ...] = ()

    def __init__(self, holder: File, data: bytes) -> None:
        self._holder, self._data = holder, data

    def open(self, path: str) -> File:
        return _unpack(self._holder, path)

    def stream(self, path: str, start: int, end: int) -> Generator[bytes, None, None]:
        yield self._data[start:end]


@dataclass(frozen=True)
class _InnerLinks:
    """A path in a member's links is the path of another member."""

    outer: Links
    holder: Location
    prefix: str

    def page(self, location: Location, /, **options: object) -> str:
        return self.outer.page(self.holder, **self._inside(location, options))

    def raw(self, location: Location, /, **options: object) -> str:
        return self.outer.raw(self.holder, **self._inside(location, options))

    def rendition(self, location: Location, /, **options: object) -> str:
        return self.outer.rendition(self.holder, **self._inside(location, options))

    def search(self, query: str) -> str:
        return self.outer.search(query)

    def _inside(self, location: Location, options: dict[str, object]) -> dict[str, object]:
        deeper = f"{_INTO}{options['member']}" if options.get("member") else ""
        return {**options, "member": f"{self.prefix}{location.path}{deeper}"}
