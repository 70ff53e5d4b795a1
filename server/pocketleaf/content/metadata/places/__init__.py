"""Gives a photo or a video without the record of where it was taken.

The bytes that say so are overwritten on their way out. The file keeps its size, so ranges and archives work
as before, and nothing is encoded again, so it keeps its quality, its date and its colours.
"""

import threading
from bisect import bisect_right
from collections import OrderedDict
from collections.abc import Generator, Iterable
from contextlib import closing
from dataclasses import replace
from functools import cache

from pocketleaf.content.file import File
from pocketleaf.content.metadata.places import in_photos, in_videos
from pocketleaf.content.metadata.places.patch import Patch
from pocketleaf.content.metadata.ranges import Ranges
from pocketleaf.errors import Refused, Unreadable

_BLOCK_BYTES = 256 * 1024
_MAX_READS = 1_000_000
# A player asks for a film in many ranges, so the patches of the last few files are kept.
_KEPT_FILES = 16
_kept: OrderedDict[object, list[Patch]] = OrderedDict()
_lock = threading.Lock()


def without_place(file: File) -> File:
    """Return a file whose content lacks its place. Reading it raises `Refused` if that can't be made sure."""
    find = cache(lambda: _patches(file))

    def content(start: int, end: int) -> Generator[bytes, None, None]:
        patches = find()
        with closing(file.stream(start, end)) as chunks:
            for chunk in chunks:
                yield _patched(chunk, start, patches)
                start += len(chunk)

    return replace(file, content=content)


def _patches(file: File) -> list[Patch]:
    key = (file.location.source.id, file.location.path, file.node)
    with _lock:
        if key in _kept:
            return _kept[key]
    is_settled = not file.node.is_racy()
    data = Ranges(file, blocks=_MAX_READS, block_bytes=_BLOCK_BYTES, reads=_MAX_READS)
    try:
        found = _disjoint(in_photos.patches(data) if in_photos.is_photo(data) else in_videos.patches(data))
    except Unreadable:
        raise Refused(
            f"{file.location.name} may record where it was taken, in a way that can't be taken out. "
            "Ask for a link that includes places."
        ) from None
    with _lock:
        if is_settled:
            _kept[key] = found
        if len(_kept) > _KEPT_FILES:
            _kept.popitem(last=False)
    return found


def _disjoint(patches: Iterable[Patch]) -> list[Patch]:
    """Sort the patches, and cut from each what the ones before it cover."""
    found, end = [], 0
    for start, length, data in sorted(patches):
        if length > (covered := max(end - start, 0)):
            found.append(Patch(start + covered, length - covered, data[covered:]))
            end = start + length
    return found


def _patched(chunk: bytes, offset: int, patches: list[Patch]) -> bytes:
    first = bisect_right(patches, offset, key=lambda patch: patch.start + patch.length)
    last = bisect_right(patches, offset + len(chunk) - 1, key=lambda patch: patch.start)
    changed = bytearray(chunk)
    for start, length, data in patches[first:last]:
        low, high = max(start, offset), min(start + length, offset + len(chunk))
        changed[low - offset : high - offset] = data[low - start : high - start].ljust(high - low, b"\0")
    return bytes(changed)
