"""This module finds the sources that lie inside others, or at the same folder."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import permutations, product
from urllib.parse import unquote

from pocketleaf.errors import BadInput
from pocketleaf.model import Location, Node, NodeType, SourceName, Subfolder, is_within
from pocketleaf.settings import SourceSettings, urls
from pocketleaf.settings.allow_list import AllowList
from pocketleaf.storage import names
from pocketleaf.storage.mounts import mount_of
from pocketleaf.storage.visibility import Visibility

_DEFAULT_PORTS = {"sftp": 22, "webdav": 80, "webdavs": 443, "ftp": 21, "smb": 445}


@dataclass(frozen=True)
class NestedSource:
    name: SourceName
    # Where it lies in the outer source.
    folder: Subfolder


@dataclass(frozen=True)
class _Address:
    # The disk or the server.
    place: tuple[object, ...]
    parts: tuple[str, ...]
    # Whether the path starts at the login's home folder.
    from_home: bool = False


class Nesting:
    """`identities` returns each source's last `Store.identity` by its id.

    Disks are looked at only when one of those has changed, so a stalled disk holds up no request.
    """

    def __init__(
        self, sources: Sequence[SourceSettings], identities: Callable[[], Mapping[str, str]]
    ) -> None:
        self._sources = sources
        self._identities = identities
        self._found: tuple[dict[str, str], list[NestedSource]] = {}, list(_find(sources, {}))

    def all(self) -> list[NestedSource]:
        known, found = self._found
        # A catalog that is being made again knows none.
        latest = known | {source: text for source, text in self._identities().items() if text}
        if latest != known:
            found = list(_find(self._sources, latest))
            self._found = latest, found
        return found

    def within(self, source: str) -> list[NestedSource]:
        return [each for each in self.all() if each.folder.source == source]

    def original(self, file: Location) -> Location:
        """Return a file's location in the innermost source that reads it. Whoever sees it has that source."""
        places = [each for each in (file, *self.aliases(file)) if each == file or self._reads(each)]
        return min(places, key=lambda each: (len(each.parts), each.source.id))

    def _reads(self, file: Location) -> bool:
        source = next(each for each in self._sources if each.name == file.source)
        visibility = Visibility((), source.ignore, ())
        ignored = any(
            visibility.ignores(each.path, Node(each.name, NodeType.FILE if each == file else NodeType.FOLDER))
            for each in file.lineage[1:]
        )
        return bool(file.path) and AllowList(source.only).allows(file.path, folder=False) and not ignored

    def aliases(self, file: Location) -> list[Location]:
        """Return the locations that a file has in other sources, whether or not those show it."""
        found = []
        for each in self.all() if len(self._sources) > 1 else ():
            folder = Location(each.folder.source, each.folder.path)
            if each.folder.holds(file):
                found.append(Location(each.name, "/".join(file.parts[len(folder.parts) :])))
            elif each.name == file.source:
                with suppress(BadInput):  # The path is too long for the outer source.
                    found.append(Location(folder.source, "/".join(folder.parts + file.parts)))
        return list(dict.fromkeys(found))


def read_only_part(source: SourceSettings, folder: Subfolder, *, may_review: bool) -> Subfolder | None:
    """Return what of a source's folder its settings keep from being changed, there or in an outer source."""
    if not source.only:
        return None if source.writable else folder
    shown, is_own = AllowList(source.only), folder.source == source.name
    changeable = source.only_writable if source.writable and may_review else ()

    def stays(path: str) -> bool:
        # What `--agents` found shows a few files of its folder. A person's other files there are not its
        # to protect, but an agent must not write itself a hook or a command.
        is_protected = is_own or not may_review or shown.allows(path, folder=False)
        return is_protected and not (changeable and AllowList(changeable).allows(path, folder=False))

    return folder if is_own and not changeable else replace(folder, only=stays)


def _find(sources: Sequence[SourceSettings], identities: Mapping[str, str]) -> Iterator[NestedSource]:
    addresses = {each.name: _addresses(each, identities.get(each.source_name.id, "")) for each in sources}
    for outer, inner in permutations(sources, 2):
        # A server may show each login another folder at one address.
        if outer.username != inner.username and addresses[outer.name][0] == addresses[inner.name][0]:
            continue
        for path in _paths(addresses[outer.name], addresses[inner.name], outer.username == inner.username):
            yield NestedSource(inner.source_name, Subfolder(outer.source_name, path))


def _paths(outer: Sequence[_Address], inner: Sequence[_Address], same_login: bool) -> set[str]:
    """Return the paths at which one folder lies in another. Until that can be known, it is the root."""
    pairs = [(a, b) for a, b in product(outer, inner) if a.place == b.place]
    comparable = [(a, b) for a, b in pairs if a.from_home == b.from_home and (same_login or not a.from_home)]
    if pairs and not comparable:
        return {""}
    return {
        "/".join(b.parts[len(a.parts) :])
        for a, b in comparable
        if is_within("/".join(b.parts), "/".join(a.parts))
    }


def _addresses(source: SourceSettings, identity: str) -> list[_Address]:
    """Return each way to spell a source's root, the one with its links resolved first."""
    if not source.scheme:
        real = os.path.realpath(source.url)
        return [*(_Address((), _parts(path)) for path in (real, source.url)), *_on_device(real)]
    url = urls.split(source.address)
    server = url.server.lower().removesuffix(f":{_DEFAULT_PORTS.get(url.scheme)}")
    place = (url.scheme.replace("webdavs", "webdav"), server, *source.server_keys)
    parts = _parts(unquote(url.path, errors="surrogateescape"))
    if url.scheme != "sftp":
        return [_Address(place, parts)]
    from_home = not url.path or url.path.split("/")[1] in ("~", ".")
    spelled = _Address(place, parts[1:] if parts[:1] == ("~",) else parts, from_home)
    return [_Address(place, _parts(identity)), spelled] if identity else [spelled]


def _on_device(path: str) -> list[_Address]:
    """Return a folder's place on its disk, which tells of bind mounts such as a container's volumes."""
    mount = mount_of(path)
    return [_Address((mount.device,), _parts(f"{mount.root}/{path[len(mount.point) :]}"))] if mount else []


def _parts(path: str) -> tuple[str, ...]:
    return tuple(part for part in os.path.normpath(f"/{names.from_disk(path)}").split("/") if part)
