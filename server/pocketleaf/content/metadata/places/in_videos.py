"""Finds where a video or a recording holds its place: in tags, and in tracks of data beside the picture.

Makers of cameras each have boxes of their own, so of MP4 only what is known to be harmless stays.
"""

import re
from collections.abc import Iterator

from pocketleaf.content.file import HEAD_BYTES
from pocketleaf.content.metadata import containers
from pocketleaf.content.metadata.containers import Piece, children, find_box
from pocketleaf.content.metadata.places.patch import PLACE_WORDS, Patch, emptied, spaces
from pocketleaf.content.metadata.ranges import Ranges
from pocketleaf.errors import Unreadable

_HARMLESS = frozenset(
    b"ftyp styp mdat wide moof mfra sidx ssix pdin mvhd iods mvex cmov ctab tkhd tapt edts tref trgr "
    b"mdia load clip matt imap hdlr keys name titl auth dscp chpl hnti hinf".split()
)
_PLAYED_TRACKS = (b"vide", b"soun", b"auxv", b"pict", b"tmcd", b"hint", b"clcp", b"subp", b"odsm", b"sdsm")
_SUBTITLE_TRACKS = (b"text", b"sbtl", b"subt")
_SPHERICAL = bytes.fromhex("ffcc8263f8554a938814587a02521fdd")
# As ISO 6709 and NMEA write them, or in words.
_COORDINATES = re.compile(
    rb"[+-]\d{2,6}\.\d+[+-]\d{2,7}\.\d|\$G[A-Z]{4},|GPS ?[(:\d]|(?i:latitude)"
    rb"|\d\.\d{4,}[ ,]*[NS]\b|\b[NS][ :]?\d+\.\d{4}"
)
_MATROSKA, _SEGMENT, _CLUSTER, _TAGS = b"\x1a\x45\xdf\xa3", 0x18538067, 0x1F43B675, 0x1254C367
_TAG, _SIMPLE_TAG, _TAG_NAME, _TAG_TEXT, _CHECKSUM, _VOID = 0x7373, 0x67C8, 0x45A3, 0x4487, 0xBF, b"\xec"
# AVI, Ogg, Windows Media, Flash and MPEG, whose tags are only looked at.
_OTHER_VIDEO = re.compile(
    rb"RIFF....AVI |OggS|\x30\x26\xb2\x75|FLV\x01|\0\0\x01\xba|(?:....)?G.{187}(?:....)?G", re.DOTALL
)
_OTHER_PLACE = re.compile(
    rb"[+-]\d\d\.\d+[+-]\d{3}\.\d|GPSLatitude|MDPM.(?:.{5}){0,80}?\xb1[NS]|(?i:l\0o\0c\0a\0t\0i\0o\0n\0\0\0)",
    re.DOTALL,
)


def patches(data: Ranges) -> Iterator[Patch]:
    """Yield nothing for a file that is no video. Raise `Unreadable` for a place that can't be taken out."""
    head = data.file.head
    # Text can have such a word there too, but no size before it.
    if containers.has_boxes(head) and (head[0] == 0 or head[4:8] == b"mdat"):
        end = 0
        for box in containers.boxes(data, 0, data.size):
            yield from _in_box(data, box, 0)
            end = box.end
        yield Patch(end, data.size - end)
    elif head.startswith(_MATROSKA):
        yield from _in_matroska(data, 0, data.size, 0)
    elif _OTHER_VIDEO.match(head) and b"\0" in head and _OTHER_PLACE.search(head):
        raise Unreadable("Its tags name a place.")


def in_embedded_clip(data: Ranges, start: int) -> Iterator[Patch]:
    if movie := next((box for box in containers.boxes(data, start, data.size) if box.kind == b"moov"), None):
        yield from _in_box(data, movie, start)


def _in_box(data: Ranges, box: Piece, base: int, depth: int = 0) -> Iterator[Patch]:
    """`base` is where the video starts, from which the offsets of its samples count."""
    if box.kind == b"trak" and _tracks_place(data, box):
        if find_box(data, b"moov", b"mvex"):
            raise Unreadable("Its track of data is spread over fragments.")
        yield from emptied(box)
        yield from (Patch(base + start, length) for start, length in containers.chunks_of_track(data, box))
    elif box.kind in (b"moov", b"trak", b"udta", b"meta") and depth < 8:
        for child in children(data, box):
            is_list = child.kind == b"ilst"
            yield from _in_tags(data, box, child) if is_list else _in_box(data, child, base, depth + 1)
    elif box.kind in (b"free", b"skip"):
        yield Patch(box.start, box.length)
    elif box.kind.startswith(b"\xa9"):
        yield from emptied(box) if _names_place(data, box) else ()
    elif box.kind not in _HARMLESS and (box.kind != b"uuid" or data.read(box.start, 16) != _SPHERICAL):
        yield from emptied(box)


def _tracks_place(data: Ranges, track: Piece) -> bool:
    """Tell whether a track may hold positions, as those of action cameras, dashcams and drones do."""
    handler = find_box(data, b"mdia", b"hdlr", within=track)
    kind = data.read(handler.start + 8, 4) if handler else b""
    if kind in _SUBTITLE_TRACKS:
        start, length = next(containers.chunks_of_track(data, track), (0, 0))
        sample = data.read(start, min(length, HEAD_BYTES))
        # Some dashcams scramble theirs, or write plain numbers.
        is_text = int.from_bytes(sample[:2]) <= len(sample) and b"\xef\xbf\xbd" not in _as_utf8(sample)
        return not is_text or bool(_COORDINATES.search(sample))
    described = find_box(data, b"mdia", b"minf", b"stbl", b"stsd", within=track)
    description = data.read(described.start, described.length) if described else b""
    # Apple's tracks name what they hold, such as the moment of a Live Photo.
    if description[12:16] == b"mebx":
        return b".location" in description
    return kind not in _PLAYED_TRACKS


def _as_utf8(sample: bytes) -> bytes:
    return sample[2 : 2 + int.from_bytes(sample[:2])].decode(errors="replace").encode()


def _in_tags(data: Ranges, meta: Piece, tags: Piece) -> Iterator[Patch]:
    """A tag's kind is a name of four letters, or the number of a longer name in the box `keys`."""
    keys = find_box(data, b"keys", within=meta)
    names = containers.boxes(data, keys.start + 8, keys.end) if keys else ()
    places = {at for at, key in enumerate(names, 1) if PLACE_WORDS.search(data.read(key.start, key.length))}
    for tag in children(data, tags):
        if int.from_bytes(tag.kind) in places or _names_place(data, tag):
            yield from emptied(tag)


def _names_place(data: Ranges, tag: Piece) -> bool:
    return tag.kind == b"\xa9xyz" or (
        tag.kind != b"covr" and bool(_COORDINATES.search(data.read(tag.start, min(tag.length, HEAD_BYTES))))
    )


def _in_matroska(data: Ranges, start: int, end: int, depth: int) -> Iterator[Patch]:
    """Blank the tags that name a place, and void the checksums over them."""
    found, checksums, is_place = [], [], False
    for kind, header, content, stop in _elements(data, start, end):
        if kind in (_SEGMENT, _TAGS, _TAG, _SIMPLE_TAG) and depth < 8:
            found += list(_in_matroska(data, content, stop, depth + 1))
        elif kind == _CHECKSUM:
            checksums.append(Patch(header, 1, _VOID))
        elif kind == _TAG_NAME:
            is_place = bool(PLACE_WORDS.search(data.read(content, stop - content)))
        elif kind == _TAG_TEXT and is_place:
            found.append(spaces(content, len(data.read(content, stop - content))))
    yield from found and [*found, *checksums]


def _elements(data: Ranges, at: int, end: int) -> Iterator[tuple[int, int, int, int]]:
    """Yield each element's id, where its header and its content start, and where it ends."""
    while at < end and (header := data.read(at, 12))[:1] > b"\x0f":
        id_bytes = 9 - header[0].bit_length()
        size_bytes = 9 - int.from_bytes(header[id_bytes : id_bytes + 1]).bit_length()
        kind, content = int.from_bytes(header[:id_bytes]), at + id_bytes + size_bytes
        unknown = (1 << 7 * size_bytes) - 1
        size = int.from_bytes(header[id_bytes : id_bytes + size_bytes]) & unknown
        # A recording that was streamed gives its clusters no size, so their blocks are stepped through.
        stop = content if kind == _CLUSTER and size == unknown else min(content + size, end)
        if kind == _SEGMENT and size == unknown:
            stop = end
        yield kind, at, content, stop
        at = stop
