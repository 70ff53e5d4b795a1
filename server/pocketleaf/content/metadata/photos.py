"""Reads when a photo was taken, and whether it records where, mostly from its first 64 KB alone.

This runs for every photo of a library, so it uses no decoder process. It is plain Python within the limits
of `Ranges`, which a hostile file can neither crash nor keep busy.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta

from pocketleaf.content.dates import parse_date
from pocketleaf.content.file import HEAD_BYTES, File
from pocketleaf.content.metadata import Metadata, containers, first_plausible, tiff
from pocketleaf.content.metadata.containers import Piece
from pocketleaf.content.metadata.ranges import Ranges
from pocketleaf.content.metadata.tiff import Tiff
from pocketleaf.errors import Unreadable

EXIF_MARK, FUJIFILM = b"Exif\0\0", b"FUJIFILMCCD-RAW"

_ORIGINAL, _DIGITISED, _CHANGED, _MAKE, _MODEL, _LATITUDE = 0x9003, 0x9004, 0x132, 0x10F, 0x110, 2
_EXIF_TIME = re.compile(rb"\s*(\d{4})\D(\d\d?)\D(\d\d?)(?:\D(\d\d?)\D(\d\d?)(?:\D(\d\d?))?)?")
# As phones, messengers and screenshots name files: `IMG-20240806-WA0001`, `VID_20240806_153000`.
_NAMED_TIME = re.compile(
    rb"(?<![0-9A-Za-z])(?:[A-Za-z]{3})?(20\d\d|19[6-9]\d)[-_.]?(\d\d)[-_.]?(\d\d)"
    rb"(?:(?:[-_ T]| at )?(\d\d)[-_.]?(\d\d)[-_.]?(\d\d)|(?![0-9A-Za-z]))"
)
_MAX_ZONE_OFFSET = timedelta(hours=14, minutes=30)


def read_metadata(file: File) -> Metadata:
    """Return the time as the camera's clock showed it, so that a photo stays on its day in every zone."""
    data, tags, texts, has_place = Ranges(file), dict[int, bytes](), b"", False
    orientation = 0
    with suppress(Unreadable):
        for block in metadata_blocks(data):
            if block.kind == b"text":
                texts += data.read(block.start, min(block.length, HEAD_BYTES))
                continue
            exif = Tiff(data, block.start)
            first = exif.first
            for directory in (first, exif.child(first, tiff.EXIF)):
                found = directory.tags.keys() & {_ORIGINAL, _DIGITISED, _CHANGED, _MAKE, _MODEL}
                tags = {tag: exif.value(directory, tag) for tag in found} | tags
            orientation = orientation or exif.number(first, tiff.ORIENTATION)
            place = first if block.kind == b"gps" else exif.child(first, tiff.GPS)
            # Without a fix, phones write 0/0 or 0/1 degrees.
            has_place |= any(number > 1 << 32 for number in exif.numbers(place, _LATITUDE))
            if _ORIGINAL in tags and block.kind == b"exif":
                break
            texts += exif.value(first, tiff.XMP, HEAD_BYTES)
    original, digitised, changed = (
        _time(_EXIF_TIME.match(tags.get(tag, b""))) for tag in (_ORIGINAL, _DIGITISED, _CHANGED)
    )
    time = first_plausible(original) or first_plausible(
        xmp_time(texts, b"DateTimeOriginal", b"DateCreated"),
        digitised,
        xmp_time(texts, b"CreateDate"),
        _png_time(texts),
        time_in_name(file),
        changed,
    )
    make, model = (
        tags.get(tag, b"").partition(b"\0")[0].decode(errors="replace").strip() for tag in (_MAKE, _MODEL)
    )
    camera = model if model.lower().startswith(make.lower().split(" ")[0]) else f"{make} {model}".strip()
    has_place |= b"GPSLatitude" in file.head + texts
    return Metadata(time and time.replace(tzinfo=None), has_place, camera, orientation or 1)


def metadata_blocks(data: Ranges) -> Iterator[Piece]:
    """Yield where a picture has `exif`, `text` such as XMP, or one `part` or the `gps` part of Exif."""
    head = data.file.head
    if head.startswith(tiff.SIGNATURES):
        yield Piece(b"exif", 0, 0, data.size)
    elif head.startswith((containers.JPEG, FUJIFILM)):
        for segment in containers.jpeg_segments(data, data.number(84, 4) if head.startswith(FUJIFILM) else 0):
            if segment.kind == b"\xe1":
                yield _block(data, segment, is_exif=data.read(segment.start, 5) == EXIF_MARK[:5])
    elif head.startswith(containers.PNG):
        for chunk in containers.png_chunks(data):
            if chunk.kind == b"IDAT":
                return
            if chunk.kind in (b"eXIf", b"iTXt", b"tEXt"):
                yield _block(data, chunk, is_exif=chunk.kind == b"eXIf")
    elif head[8:12] == b"WEBP":
        for chunk in containers.riff_chunks(data):
            if chunk.kind in (b"EXIF", b"XMP "):
                yield _block(data, chunk, is_exif=chunk.kind == b"EXIF")
    elif canon := containers.canon_boxes(data):
        kinds = {b"CMT1": b"part", b"CMT2": b"part", b"CMT4": b"gps"}
        yield from (canon[name]._replace(kind=kind) for name, kind in kinds.items() if name in canon)
    elif containers.has_boxes(head):
        for item in containers.heif_metadata(data):
            skipped = 4 + data.number(item.start, 4) if item.kind == b"Exif" else 0
            yield _block(data, item._replace(start=item.start + skipped), is_exif=item.kind == b"Exif")


def _block(data: Ranges, piece: Piece, *, is_exif: bool) -> Piece:
    skipped = len(EXIF_MARK) if data.read(piece.start, 5) == EXIF_MARK[:5] else 0
    return piece._replace(kind=b"exif" if is_exif else b"text", start=piece.start + skipped)


def xmp_time(text: bytes, *names: bytes) -> datetime | None:
    """Return the first of these properties of XMP that holds a time, as an attribute or as an element."""
    found = (re.search(rb":%b(?:\s*=\s*[\"']|>)([^<\"']{10,40})" % name, text) for name in names)
    return first_plausible(*(parse_date(each[1].decode("latin-1")) for each in found if each))


def time_in_name(file: File) -> datetime | None:
    return first_plausible(_time(_NAMED_TIME.search(file.location.name.encode(errors="replace"))))


def video_time(file: File, tags: dict[str, str]) -> datetime | None:
    """Return when a video was shot: by the clock of that place if it is known, as for a photo."""
    local, universal = (
        first_plausible(*(parse_date(tags.get(name, "")) for name in names))
        for names in (("com.apple.quicktime.creationdate", "creationdate"), ("creation_time", "date"))
    )
    named = time_in_name(file)
    if universal and not local:
        is_near = named and abs(named - universal.replace(tzinfo=None)) < _MAX_ZONE_OFFSET
        return named if is_near and named and named.time() != datetime.min.time() else universal
    return local.replace(tzinfo=None) if local else named


def _png_time(text: bytes) -> datetime | None:
    found = re.search(rb"Creation Time\0+([ -~]{10,40}?(?:\d\d:\d\d:\d\d))", text)
    return found and (_time(_EXIF_TIME.match(found[1])) or parse_date(found[1].decode()))


def _time(match: re.Match[bytes] | None) -> datetime | None:
    with suppress(ValueError):
        if match:
            year, month, day, hour, minute, second = map(int, match.groups(b"0"))
            return datetime(year, month, day, hour, minute, second)
    return None
