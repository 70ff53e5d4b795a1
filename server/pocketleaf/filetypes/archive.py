"""Zip and tar archives and single compressed files are browsed like folders, never unpacked to disk."""

import bz2
import gzip
import lzma
import re
import tarfile
import time
import zipfile
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache, partial
from itertools import islice
from operator import itemgetter
from typing import IO, Any, NamedTuple
from xml.etree import ElementTree

from pocketleaf.content.decoding import ENCRYPTED, Decoder
from pocketleaf.content.encodings import OF_ZIP_NAMES
from pocketleaf.content.file import HEAD_BYTES, File
from pocketleaf.errors import Unreadable
from pocketleaf.filetypes import code
from pocketleaf.filetypes.filetype import FileType, Label, SearchText
from pocketleaf.rendering import seeking
from pocketleaf.rendering.matches import Marker
from pocketleaf.rendering.view import Choice, View, ViewRequest
from pocketleaf.storage.visibility import is_hidden_member

PAGE_ROWS = 100
MAX_MEMBER_BYTES = 100 << 20
MAX_MEMBERS = 200_000
MAX_LISTING_SECONDS = 10

_INCOMPLETE = "The list is not complete: the archive is cut off, or too long to read through."
_COMPRESSED: dict[bytes, Callable[[Any], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZ": bz2.open,
    b"\xfd7": lzma.open,
}

_decoder = Decoder("a zip or tar archive")


class _Member(NamedTuple):
    path: str
    size: int | None
    open: Callable[[], IO[bytes] | None]


class _Zip(NamedTuple):
    zipped: zipfile.ZipFile
    # One on each line.
    unmarked_names: bytes
    # Empty if those are UTF-8, which macOS writes without saying so.
    codec: str


def show(request: ViewRequest) -> View:
    everything = _all_names(request.file) if request.find else []
    if "folder" not in request.options and "skip" not in request.options:
        found = seeking.find_match(request, lambda _: enumerate(name for _, name in everything))
        if found is not None:
            folder = everything[found][0]
            skip = (found - bisect_left(everything, folder, key=itemgetter(0))) // PAGE_ROWS * PAGE_ROWS
            request = replace(
                request, options={**request.options, "folder": folder or "/", "skip": str(skip)}
            )
    folder = request.options.get("folder", "").strip("/")
    names, complete = _list_folder(request.file, folder)
    # Most archives wrap all they hold in one folder.
    if "folder" not in request.options and [is_folder for _, is_folder, _ in names] == [True]:
        folder = names[0][0]
        names, complete = _list_folder(request.file, folder)
    prefix, start = f"{folder}/" if folder else "", request.number("skip") or 0
    page, location, marker = request.urls.page, request.file.location, Marker(request.find)
    rows = [
        {
            "name": marker.text(name),
            "is_folder": is_folder,
            "amount": amount,
            "url": page(location, **{"folder" if is_folder else "member": prefix + name}),
        }
        for name, is_folder, amount in names[start : start + PAGE_ROWS]
    ]
    parts = folder.split("/") if folder else []
    trail = [
        Choice(name, page(location, folder="/".join(parts[:at]) or "/"))
        for at, name in enumerate(["Top", *parts])
    ]
    first = bisect_left(everything, folder, key=itemgetter(0)) + start
    return View(
        "previews/archive.html",
        {"rows": rows, "trail": trail if parts else []},
        notices=() if complete else [_INCOMPLETE],
        pager=request.pager("Names", start, len(rows), PAGE_ROWS, more=start + PAGE_ROWS < len(names)),
        matches=seeking.match_links(request, first, first + len(rows))
        if len(everything) > len(rows)
        else None,
    )


def _natural_order(name: str) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(12), name.casefold())


@_decoder
def _list_folder(file: File, folder: str) -> tuple[list[tuple[str, bool, int | None]], bool]:
    """Return each name, whether it is a folder, and its number of files or bytes; and whether that is all."""
    members, complete = _index(file)
    prefix = f"{folder}/" if folder else ""
    inside = {
        path.removeprefix(prefix): each.size for path, each in members.items() if path.startswith(prefix)
    }
    folders = Counter(path.partition("/")[0] for path in inside if "/" in path)
    names: list[tuple[str, bool, int | None]] = [(name, True, count) for name, count in folders.items()]
    names += ((name, False, size) for name, size in inside.items() if "/" not in name)
    return sorted(names, key=lambda row: (not row[1], _natural_order(row[0]))), complete


@_decoder
def _all_names(file: File) -> list[tuple[str, str]]:
    """Return each name with its folder, by folder and then in the order in which that lists them."""
    found = {
        ("/".join(parts[:depth]), depth == len(parts) - 1, name)
        for parts in (path.split("/") for path in _index(file)[0])
        for depth, name in enumerate(parts)
    }
    return [
        (each[0], each[2]) for each in sorted(found, key=lambda each: (*each[:2], _natural_order(each[2])))
    ]


@_decoder
def _only_member(file: File) -> str | None:
    """Return the name within a single compressed file, such as an old log."""
    first = next(_members(file), None) if file.head[:2] in _COMPRESSED else None
    return first.path if first and first.size is None else None


@_decoder
def _first_paths(file: File) -> tuple[list[str], bool]:
    """Return the first paths, and whether more follow. Of a tar, more than a few would cost a full read."""
    limit = 5000 if file.head.startswith(b"PK") else 50
    paths = [found.path for found in islice(_members(file), limit + 1)]
    return paths[:limit], len(paths) > limit


def _files_in(file: File, folder: str) -> list[str]:
    return [name for name, is_folder, _ in _list_folder(file, folder)[0] if not is_folder]


def search_text(file: File) -> SearchText:
    paths, cut = _first_paths(file)
    return SearchText("\n".join(paths), cut=cut)


@_decoder
def read_member(file: File, path: str) -> bytes | None:
    found = _index(file)[0].get(path)
    if found is None:
        return None
    # The declared size may be a lie, so the read is bounded as well.
    if (found.size or 0) <= MAX_MEMBER_BYTES and (stream := found.open()):
        with stream:
            if len(data := stream.read(MAX_MEMBER_BYTES + 1)) <= MAX_MEMBER_BYTES:
                return data
    raise Unreadable(f"It unpacks to more than {MAX_MEMBER_BYTES >> 20} MB, the limit inside an archive.")


def read_xml(file: File, path: str) -> ElementTree.Element:
    return ElementTree.fromstring(read_member(file, path) or b"")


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
    return (member for member in _all_members(file) if not is_hidden_member(member.path))


def _all_members(file: File) -> Iterator[_Member]:
    if file.head.startswith(b"PK"):
        zipped, _, codec = _open_zip(file)
        for info in zipped.infolist():
            name = _unmarked_name(info)
            path = _safe_path(name.decode(codec or "utf-8", "replace") if name else info.filename)
            if path and not info.is_dir() and not path.startswith("__MACOSX/"):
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
            if item.isfile() and (path := _safe_path(item.name)):
                yield _Member(path, item.size, partial(tar.extractfile, item))


def _unzip(zipped: zipfile.ZipFile, info: zipfile.ZipInfo) -> IO[bytes]:
    if info.flag_bits & 0x1:
        raise Unreadable(ENCRYPTED)
    try:
        return zipped.open(info)
    except NotImplementedError as error:
        raise Unreadable("It is packed with a method that Pocketleaf can't unpack.") from error


def _unmarked_name(info: zipfile.ZipInfo) -> bytes:
    """Return the bytes of a name that is not ASCII, unless the archive says that it is UTF-8."""
    # Since Python 3.12, a Unicode name in an extra field replaces the original one.
    is_marked = info.flag_bits & 0x800 or info.filename != info.orig_filename
    return b"" if is_marked or info.filename.isascii() else info.filename.encode("cp437")


@lru_cache(maxsize=1)
def _open_zip(file: File) -> _Zip:
    zipped = zipfile.ZipFile(file.open())
    # One name is often too short to guess from.
    names = b"\n".join(filter(None, map(_unmarked_name, zipped.infolist())))
    return _Zip(zipped, names, file.legacy_codec(names, OF_ZIP_NAMES))


@_decoder
def _guessed_names(file: File) -> tuple[bytes, str]:
    if not file.head.startswith(b"PK"):
        return b"", ""
    _, names, codec = _open_zip(file)
    return names[:HEAD_BYTES], codec


def _safe_path(name: str) -> str:
    parts = name.replace("\\", "/").replace("\0", "").split("/")
    return "/".join(part for part in parts if part not in ("", ".", ".."))[:1000].rstrip("/.")


_LABEL = Label("Archive", "Archives", "box")
TYPES = (
    FileType(
        ".zip .cbz .tar .tgz .tbz2 .txz .gz .bz2 .xz",
        _LABEL,
        show,
        search_text,
        version=2,
        read_member=read_member,
        list_members=_files_in,
        only_member=_only_member,
        guessed_part=_guessed_names,
        signature=b"PK\3\4",
    ),
    FileType(".7z .rar", _LABEL, code.show),
)
