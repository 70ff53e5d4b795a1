"""Walks the pieces that JPEG, PNG, WebP, HEIF and MP4 files are made of, without reading their content."""

import struct
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from pocketleaf.content.metadata.ranges import Ranges

JPEG, PNG = b"\xff\xd8\xff", b"\x89PNG\r\n\x1a\n"
# How Office's older files begin, and also its newer ones that have a password.
OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_START_OF_SCAN, _END_OF_IMAGE = b"\xda", b"\xd9"
# QuickTime files from before 2001 have no `ftyp`.
_FIRST_BOXES = (b"ftyp", b"moov", b"mdat", b"wide", b"free", b"skip", b"pnot")
_CANON_METADATA = bytes.fromhex("85c0b687820f11e08111f4ce462b6a48")


class Piece(NamedTuple):
    """A Piece is a segment, chunk or box. Its content lies from `start` to `end`, after its header."""

    kind: bytes
    header: int
    start: int
    end: int

    @property
    def length(self) -> int:
        return self.end - self.start


def jpeg_segments(data: Ranges, start: int = 0) -> Iterator[Piece]:
    """Yield the segments that come before the pixels."""
    at = start + 2
    while len(header := data.read(at, 4)) == 4 and header[1:2] not in (_START_OF_SCAN, _END_OF_IMAGE):
        if header[0] != 0xFF or header[1] in (0xFF, 0):  # Padding, which decoders skip too.
            at += 1
            continue
        yield (segment := Piece(header[1:2], at, at + 4, at + 2 + max(int.from_bytes(header[2:]), 2)))
        at = segment.end


def png_chunks(data: Ranges) -> Iterator[Piece]:
    at = len(PNG)
    while len(header := data.read(at, 8)) == 8 and header[4:] != b"IEND":
        yield (chunk := Piece(header[4:], at, at + 8, at + 8 + int.from_bytes(header[:4])))
        at = chunk.end + 4


def riff_chunks(data: Ranges) -> Iterator[Piece]:
    at = 12
    while len(header := data.read(at, 8)) == 8:
        yield (chunk := Piece(header[:4], at, at + 8, at + 8 + int.from_bytes(header[4:], "little")))
        at = chunk.end + chunk.end % 2


def has_boxes(head: bytes) -> bool:
    """Tell whether a file is MP4, QuickTime, HEIF or another of their family."""
    return head[4:8] in _FIRST_BOXES


def boxes(data: Ranges, start: int, end: int) -> Iterator[Piece]:
    while start + 8 <= end and len(header := data.read(start, 16)) >= 8:
        size, content = int.from_bytes(header[:4]), start + 8
        if size == 1:
            size, content = int.from_bytes(header[8:]), start + 16
        stop = min(start + size, end) if size else end
        if stop < content:
            return
        yield Piece(header[4:8], start, content, stop)
        start = stop


def children(data: Ranges, box: Piece) -> Iterator[Piece]:
    # MP4's `meta` starts with a version and flags, and QuickTime's does not.
    has_version = box.kind == b"meta" and not data.number(box.start, 4)
    return boxes(data, box.start + (16 if box.kind == b"uuid" else 4 * has_version), box.end)


def find_box(data: Ranges, *path: bytes, within: Piece | None = None) -> Piece | None:
    for kind in path:
        level = children(data, within) if within else boxes(data, 0, data.size)
        if not (within := next((box for box in level if box.kind == kind), None)):
            return None
    return within


def canon_boxes(data: Ranges) -> dict[bytes, Piece]:
    """Return a CR3 file's boxes of metadata. `CMT1` to `CMT4` hold Exif's directories, one each."""
    movie = find_box(data, b"moov") if data.read(8, 4) == b"crx " else None
    for box in children(data, movie) if movie else ():
        if box.kind == b"uuid" and data.read(box.start, 16) == _CANON_METADATA:
            return {each.kind: each for each in children(data, box)}
    return {}


def heif_metadata(data: Ranges) -> Iterator[Piece]:
    """Yield where a HEIF or AVIF file's items of the kinds `Exif` and `mime`, which is XMP, lie."""
    meta = find_box(data, b"meta")
    parts = {box.kind: box for box in children(data, meta)} if meta else {}
    if not (names := parts.get(b"iinf")) or b"iloc" not in parts:
        return
    kinds = {}
    for item in boxes(data, names.start + (8 if data.number(names.start, 1) else 6), names.end):
        row = data.read(item.start, 14)
        end_of_id = 8 if row[:1] == b"\x03" else 6
        kinds[int.from_bytes(row[4:end_of_id])] = row[end_of_id + 2 : end_of_id + 6]
    for number, is_inside, start, length in _item_locations(data, parts[b"iloc"]):
        if kinds.get(number) in (b"Exif", b"mime"):
            first = start + (parts[b"idat"].start if is_inside and b"idat" in parts else 0)
            yield Piece(kinds[number], first, first, first + length)


def _item_locations(data: Ranges, box: Piece) -> Iterator[tuple[int, bool, int, int]]:
    """Yield each item's number, whether it lies in the box `idat`, and its first extent."""
    at = box.start

    def take(length: int) -> int:
        nonlocal at
        at += length
        return data.number(at - length, length)

    version = take(4) >> 24
    offset_bytes, length_bytes = divmod(take(1), 16)
    base_bytes, index_bytes = divmod(take(1), 16)
    id_bytes = 4 if version == 2 else 2
    for _ in range(take(id_bytes)):
        number, is_inside = take(id_bytes), bool(version) and take(2) & 15 == 1
        take(2)
        base = take(base_bytes)
        extents = [
            (take(index_bytes if version else 0), take(offset_bytes), take(length_bytes))
            for _ in range(take(2))
        ]
        if at > box.end:
            return
        for _, offset, length in extents[:1]:
            yield number, is_inside, base + offset, length


def chunks_of_track(data: Ranges, track: Piece) -> Iterator[tuple[int, int]]:
    """Yield the offset and the length of each run of a track's samples."""
    table = find_box(data, b"mdia", b"minf", b"stbl", within=track)
    parts = {box.kind: box for box in children(data, table)} if table else {}
    offsets = parts.get(b"co64") or parts.get(b"stco")
    if not offsets or not {b"stsz", b"stsc"} <= parts.keys():
        return

    def numbers(box: Piece, skipped: int, code: str) -> list[tuple[int, ...]]:
        rows = data.read(box.start + skipped, box.length - skipped)
        return list(struct.iter_unpack(code, rows[: len(rows) - len(rows) % struct.calcsize(code)]))

    common_size, sizes = data.number(parts[b"stsz"].start + 4, 4), iter(numbers(parts[b"stsz"], 12, ">I"))
    # Each row says how many samples the runs have from one on.
    counts, count = {first: count for first, count, _ in numbers(parts[b"stsc"], 8, ">3I")}, 0
    for number, (offset,) in enumerate(numbers(offsets, 8, ">Q" if offsets.kind == b"co64" else ">I"), 1):
        count = counts.get(number, count)
        yield offset, common_size * count or sum(size for (size,) in islice(sizes, count))
