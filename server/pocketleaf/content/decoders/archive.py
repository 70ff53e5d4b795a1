"""Zip and tar archives, and single compressed files. Nothing is unpacked to disk."""

import bz2
import gzip
import lzma
import tarfile
import time
import zipfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache, partial
from itertools import islice
from typing import IO, Any, NamedTuple
from xml.etree import ElementTree

from pocketleaf.content.decoders import ENCRYPTED
from pocketleaf.content.file import File
from pocketleaf.errors import Unreadable

READS = "a zip or tar archive"
MAX_MEMBER_BYTES = 100 << 20
MAX_MEMBERS = 200_000
MAX_LISTING_SECONDS = 10

_COMPRESSED: dict[bytes, Callable[[Any], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZ": bz2.open,
    b"\xfd7": lzma.open,
}


class _Member(NamedTuple):
    path: str
    size: int | None
    open: Callable[[], IO[bytes] | None]


def listing(file: File, folder: str) -> dict[str, Any]:
    """A folder's subfolders with the number of files in each, and its files with their sizes."""
    members, complete = _index(file)
    prefix = f"{folder}/" if folder else ""
    folders: dict[str, int] = {}
    files = {}
    for found in members.values():
        if found.path.startswith(prefix):
            name, slash, _ = found.path.removeprefix(prefix).partition("/")
            if slash:
                folders[name] = folders.get(name, 0) + 1
            else:
                files[name] = found.size
    return {"folders": folders, "files": files, "complete": complete}


def paths(file: File) -> list[str]:
    """A compressed tar has no index, so only its first members are named: the rest would cost a full read."""
    members = _members(file)
    return [found.path for found in islice(members, 5000 if file.head.startswith(b"PK") else 50)]


def member(file: File, path: str) -> bytes | None:
    found = _index(file)[0].get(path)
    if found is None:
        return None
    # The declared size may be a lie, so the read is bounded as well.
    if (found.size or 0) <= MAX_MEMBER_BYTES and (stream := found.open()):
        with stream:
            if len(data := stream.read(MAX_MEMBER_BYTES + 1)) <= MAX_MEMBER_BYTES:
                return data
    raise Unreadable(f"It unpacks to more than {MAX_MEMBER_BYTES >> 20} MB, the limit inside an archive.")


def xml(file: File, path: str) -> ElementTree.Element:
    return ElementTree.fromstring(member(file, path) or b"")


@lru_cache(maxsize=1)
def _index(file: File) -> tuple[dict[str, _Member], bool]:
    deadline = time.monotonic() + MAX_LISTING_SECONDS
    members: dict[str, _Member] = {}
    try:
        for found in _members(file):
            members[found.path] = found
            if len(members) >= MAX_MEMBERS or time.monotonic() > deadline:
                return members, False
    except (EOFError, tarfile.ReadError):
        if not members:
            raise
        return members, False
    return members, True


def _members(file: File) -> Iterator[_Member]:
    if file.head.startswith(b"PK"):
        zipped = zipfile.ZipFile(file.open())
        for info in zipped.infolist():
            if not info.is_dir() and (path := _tidy(_zip_name(info))) and not path.startswith("__MACOSX/"):
                yield _Member(path, info.file_size, partial(_unzip, zipped, info))
        return
    try:
        tar = tarfile.open(fileobj=file.open(), errors="replace")  # noqa: SIM115 (kept for its members)
    except tarfile.ReadError:
        tar = None
    unpack = _COMPRESSED.get(file.head[:2])
    if unpack and (tar is None or tar.firstmember is None):  # type: ignore[attr-defined]
        yield _Member(file.location.stem, None, lambda: unpack(file.open()))
    elif tar is None:
        raise tarfile.ReadError
    else:
        for item in tar:
            if item.isfile() and (path := _tidy(item.name)):
                yield _Member(path, item.size, partial(tar.extractfile, item))


def _unzip(zipped: zipfile.ZipFile, info: zipfile.ZipInfo) -> IO[bytes]:
    if info.flag_bits & 0x1:
        raise Unreadable(ENCRYPTED)
    try:
        return zipped.open(info)
    except NotImplementedError as error:
        raise Unreadable("It is packed with a method that Pocketleaf can't unpack.") from error


def _zip_name(info: zipfile.ZipInfo) -> str:
    if not info.flag_bits & 0x800:
        with suppress(UnicodeError):  # macOS writes UTF-8 without saying so.
            return info.filename.encode("cp437").decode()
    return info.filename


def _tidy(name: str) -> str:
    parts = name.replace("\\", "/").replace("\0", "").split("/")
    return "/".join(part for part in parts if part not in ("", ".", ".."))[:1000].rstrip("/.")
