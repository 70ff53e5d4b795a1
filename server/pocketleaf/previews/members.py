"""Opens files inside files: an archive's members, a message's attachments, a document's pictures.

The option `member` names one. `//` leads further in: `reports/may.docx//word/media/chart.png`.
"""

from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

from pocketleaf.content.file import File, FileOrigin, stream_bytes
from pocketleaf.errors import NotFound, Unreadable
from pocketleaf.filetypes.registry import type_of
from pocketleaf.model import MEMBER_SEPARATOR, Location, Node, NodeType
from pocketleaf.rendering.view import Choice, FileUrls, PackedFile, ViewRequest
from pocketleaf.storage.secret_files import guarded
from pocketleaf.storage.visibility import is_hidden_member

MAX_DEPTH = 3


def open_member(file: File, member: str) -> File:
    """Return the member of a file, or the file itself if `member` is empty."""
    paths = member.split(MEMBER_SEPARATOR) if member else []
    if len(paths) > MAX_DEPTH:
        raise Unreadable(f"It is packed more than {MAX_DEPTH} levels deep.")
    for path in paths:
        file = _Container(file).open(path)
    return file


def enter(request: ViewRequest) -> ViewRequest:
    """Return the request for the member that the options name, if they name one."""
    options = dict(request.options)
    if not (member := options.pop("member", "")):
        return request
    urls = _MemberUrls(request.urls, request.file.location, "".join(member.rpartition(MEMBER_SEPARATOR)[:2]))
    return ViewRequest(open_member(request.file, member), urls, options, request.find)


def describe(request: ViewRequest) -> PackedFile | None:
    if not (member := request.options.get("member")):
        return None
    location = request.file.location
    container, _, path = member.rpartition(MEMBER_SEPARATOR)
    folder, _, name = path.rpartition("/")
    place = {key: value for key, value in (("member", container), ("folder", folder)) if value}
    back = Choice(container.rpartition("/")[2] or location.name, request.urls.page(location, **place))
    names: list[str] = []
    with suppress(NotFound, Unreadable):
        outer = open_member(request.file, container)
        names = list_members(outer, folder) if (list_members := type_of(outer).list_members) else []
    beside = {later: earlier for earlier, later in pairwise(names)}.get(name), dict(pairwise(names)).get(name)
    pages = (each and request.urls.page(location, member=member.removesuffix(name) + each) for each in beside)
    return PackedFile(name, back, request.urls.raw(location, member=member, download=1), *pages)


@dataclass(frozen=True)
class _Container(FileOrigin):
    file: File

    def open(self, path: str) -> File:
        outer = self.file
        location = Location(outer.location.source, path)
        read_member = type_of(outer).read_member
        data = read_member(outer, path) if read_member and not is_hidden_member(path) else None
        if data is None:
            raise NotFound(f"{outer.location.name} holds no file called {path}.")
        version = f"{outer.node.version}-{outer.location}"
        node = Node(location.name, NodeType.FILE, len(data), outer.node.modified, version)
        return guarded(File(location, node, partial(stream_bytes, data), self))

    def chosen_encoding(self, path: str) -> str:
        """Return the member's own choice, or else the one for the file around it."""
        outer = self.file
        own = outer.origin.chosen_encoding(outer.location.path + MEMBER_SEPARATOR + path)
        return own or outer.chosen_encoding


@dataclass(frozen=True)
class _MemberUrls:
    """Builds the URLs for a member's links, in which a path is that of another member."""

    outer: FileUrls
    container: Location
    prefix: str

    def page(self, location: Location, /, **options: object) -> str:
        return self.outer.page(self.container, **self._inside(location, options))

    def raw(self, location: Location, /, **options: object) -> str:
        return self.outer.raw(self.container, **self._inside(location, options))

    def rendition(self, location: Location, /, **options: object) -> str:
        return self.outer.rendition(self.container, **self._inside(location, options))

    def to(self, path: str, /, **options: object) -> str:
        return self.outer.to(path, **options)

    def search(self, query: str) -> str:
        return self.outer.search(query)

    def _inside(self, location: Location, options: dict[str, object]) -> dict[str, object]:
        deeper = f"{MEMBER_SEPARATOR}{options['member']}" if options.get("member") else ""
        return {**options, "member": f"{self.prefix}{location.path}{deeper}"}
