"""Finds where a photo or its sidecar records its place: in Exif, XMP, IPTC and makers' notes.

A photo often holds further pictures and a clip, each with its own record, so the whole file is searched.
"""

import re
import zlib
from collections.abc import Iterator

from pocketleaf.content.metadata import containers, tiff
from pocketleaf.content.metadata.containers import Piece
from pocketleaf.content.metadata.photos import EXIF_MARK, FUJIFILM, metadata_blocks
from pocketleaf.content.metadata.places import in_videos
from pocketleaf.content.metadata.places.patch import PLACE_WORDS, Patch, emptied, spaces
from pocketleaf.content.metadata.ranges import MAX_PIECE_BYTES, Ranges
from pocketleaf.content.metadata.tiff import Directory, Tiff

_JPEG_XL = b"\0\0\0\x0cJXL "
_SIGNATURES = (
    *(containers.JPEG, containers.PNG, FUJIFILM, _JPEG_XL, *tiff.SIGNATURES),
    # GIF, Photoshop, JPEG 2000, and the RAW files of Minolta, Sigma and early Canons.
    *(b"GIF8", b"8BPS", b"\0\0\0\x0cjP  ", b"\0MRM", b"FOVb", b"II\x1a\0\0\0HEAPCCDR"),
)
_XMP_START, _XMP_END, _CLIP = b"<rdf:RDF", b"</rdf:RDF>", b"ftyp"
_TIFF_STARTS = (b"II*\0\x08\0\0\0", b"MM\0*\0\0\0\x08")
_STEP = 1 << 20
_XMP_PLACE = re.compile(
    rb"""(?<=[\s<]) [\w.-]{1,40} : (?: \w{0,40} (?:GPS|Gps|Latitude|Longt?itude|[Ll]ocation) \w{0,40}
                                   | City | State | ProvinceState | Country(?:Code|Name)? ) \b""",
    re.VERBOSE,
)
_XMP_REST = re.compile(rb"""\s*=\s*(?:"[^"]*"|'[^']*')|[^<>]*/>""")
# The datasets of IPTC that name a place, a city, a state or a country.
_IPTC_PLACES = [bytes((2, number)) for number in (26, 27, 90, 92, 95, 100, 101)]
# How far after each of these marks IPTC starts: its first dataset, Photoshop's wrapping and JPEG 2000's.
_IPTC_STARTS = {b"\x1c\x02\0\0\x02": 0, b"8BIM\x04\x04": 12, b"uuid\x33\xc7\xa4\xd2\xb8\x1d": 20}
_IPTC_TAG = 0x83BB
_NIKON_PLACE, _PANASONIC_PLACES = (0x39,), (0x67, 0x69, 0x6B, 0x6D, 0x6F, 0x80)
# As Google Takeout and drones write coordinates beside a photo or a film.
_WRITTEN_PLACE = re.compile(
    rb"""(?:latitude|longt?itude)"?\s*:\s*(-?\d+\.\d+) | (?:GPS|HOME)\ ?\(([^()]{1,80})\)""", re.VERBOSE
)


def is_photo(data: Ranges) -> bool:
    """Tell by its first bytes, whatever it is called. A sidecar counts as one."""
    head = data.file.head
    if containers.has_boxes(head):
        return head[8:12] == b"crx " or containers.find_box(data, b"meta", b"pitm") is not None
    is_xmp = data.file.location.suffix == ".xmp"
    return head.startswith(_SIGNATURES) or head[8:12] == b"WEBP" or is_xmp or _is_written_sidecar(data)


def patches(data: Ranges) -> Iterator[Patch]:
    head = data.file.head
    if head.startswith(containers.PNG):
        yield from _in_png(data)
    elif _is_written_sidecar(data):
        for found in _WRITTEN_PLACE.finditer(data.read(0, data.size)):
            start, end = found.span(found.lastindex or 0)
            yield Patch(start, end - start, b"0".ljust(end - start))
    else:
        yield from _in_any_picture(data)
    if head.startswith(_JPEG_XL):
        # Metadata that is compressed.
        packed = (box for box in containers.boxes(data, 0, data.size) if box.kind == b"brob")
        yield from (patch for box in packed for patch in emptied(box))


def _is_written_sidecar(data: Ranges) -> bool:
    suffix = data.file.location.suffix
    return suffix == ".srt" or (suffix == ".json" and b'"geoData"' in data.file.head)


def _in_any_picture(data: Ranges) -> Iterator[Patch]:
    blocks = list(metadata_blocks(data))
    exifs = {block.start for block in blocks if block.kind != b"text"}
    for canon in (Tiff(data, block.start) for block in blocks if block.kind == b"gps"):
        yield from _cleared(canon.first)
    if data.file.head.startswith(containers.JPEG):
        yield from _in_segments(data)
    for mark, at in _occurrences(data, (EXIF_MARK, *_TIFF_STARTS, *_IPTC_STARTS, _XMP_START, _CLIP)):
        if mark == _XMP_START:
            yield from _in_xmp(_packet_at(data, at), at)
        elif mark in _IPTC_STARTS:
            yield from _in_iptc(data, at + _IPTC_STARTS[mark])
        elif mark != _CLIP:
            exifs.add(at + len(EXIF_MARK) if mark == EXIF_MARK else at)
        elif at > 4 and data.number(at - 4, 4) < 256:
            yield from in_videos.in_embedded_clip(data, at - 4)
    for start in sorted(exifs):
        yield from _in_exif(Tiff(data, start))


def _occurrences(data: Ranges, marks: tuple[bytes, ...]) -> Iterator[tuple[bytes, int]]:
    for start in range(0, data.size, _STEP):
        chunk = data.read(start, _STEP + max(map(len, marks)))
        for mark in marks:
            at = -1
            while 0 <= (at := chunk.find(mark, at + 1)) < _STEP:
                yield mark, start + at


def _in_exif(exif: Tiff) -> Iterator[Patch]:
    for image in exif.images():
        details = exif.child(image, tiff.EXIF)
        for directory in (image, details):
            yield from _cleared(exif.child(directory, tiff.GPS))
        if iptc := image.tags.get(_IPTC_TAG):
            yield from _in_iptc(exif.data, iptc.start)
        if note := details.tags.get(tiff.MAKER_NOTE):
            yield from _in_maker_note(exif, note.start)


def _cleared(directory: Directory) -> Iterator[Patch]:
    """Yield the patches that leave a directory without tags. A value as long as a picture is damage."""
    yield Patch(directory.start, directory.length)
    yield from (Patch(tag.start, tag.length) for tag in directory.tags.values() if tag.length < 1 << 16)


def _in_maker_note(exif: Tiff, start: int) -> Iterator[Patch]:
    """Cameras that know the names of places write them here."""
    maker = exif.data.read(start, 9)
    if maker.startswith(b"Nikon\0\x02"):
        yield from _values(Tiff(exif.data, start + 10).first, _NIKON_PLACE)
    elif maker == b"Panasonic":
        yield from _values(exif.directory(start + 12 - exif.base), _PANASONIC_PLACES)


def _values(directory: Directory, tags: tuple[int, ...]) -> Iterator[Patch]:
    return (Patch(tag.start, tag.length) for tag in map(directory.tags.get, tags) if tag)


def _in_segments(data: Ranges) -> Iterator[Patch]:
    """Look in what can span a JPEG's segments: further XMP, and content credentials."""
    spanning: dict[bytes, list[Piece]] = {}
    for segment in containers.jpeg_segments(data):
        if segment.kind == b"\xeb":
            spanning.setdefault(segment.kind, []).append(segment._replace(start=segment.start + 16))
        elif segment.kind == b"\xe1" and b"/xmp/extension/" in data.read(segment.start, 35):
            spanning.setdefault(segment.kind, []).append(segment._replace(start=segment.start + 75))
    for pieces in spanning.values():
        if (
            _XMP_PLACE.search(joined := b"".join(data.read(each.start, each.length) for each in pieces))
            or b"GPSL" in joined
        ):
            yield from (spaces(each.start, each.length) for each in pieces)


def _in_iptc(data: Ranges, at: int) -> Iterator[Patch]:
    while (dataset := data.read(at, 5)).startswith(b"\x1c"):
        length = int.from_bytes(dataset[3:])
        if dataset[1:3] in _IPTC_PLACES:
            yield spaces(at + 5, length)
        at += 5 + length


def _packet_at(data: Ranges, start: int) -> bytes:
    """Return the XMP that starts here. A JPEG's next segment ends it early, by a byte that UTF-8 lacks."""
    length = 1 << 16
    while True:
        packet = (read := data.read(start, length)).partition(b"\xff")[0].partition(_XMP_END)[0]
        if len(packet) < length - len(_XMP_END) or len(read) < length:
            return packet
        length *= 4


def _in_xmp(packet: bytes, offset: int) -> Iterator[Patch]:
    end = 0
    while name := _XMP_PLACE.search(packet, end):
        is_element, closing = packet[name.start() - 1] == ord("<"), b"</" + name[0]
        if rest := _XMP_REST.match(packet, name.end()):
            end = rest.end()
        elif is_element:
            closed = packet.find(closing, name.end())
            end = (packet.find(b">", closed) + 1 if closed > 0 else 0) or len(packet)
        else:
            end = name.end()
            continue
        yield spaces(offset + name.start() - is_element, end - name.start() + is_element)


def _in_png(data: Ranges) -> Iterator[Patch]:
    """Each chunk has a checksum, so a changed one is written whole."""
    for chunk in containers.png_chunks(data):
        if chunk.kind not in (b"eXIf", b"exIf", b"zxIf", b"tEXt", b"zTXt", b"iTXt", b"caBX"):
            continue
        whole = bytearray(data.read(chunk.header + 4, 4 + chunk.length))
        if chunk.kind.lower() == b"exif":
            skipped = len(EXIF_MARK) if whole[4:].startswith(EXIF_MARK) else 0
            for start, length, filling in _in_exif(Tiff(data, chunk.start + skipped)):
                if chunk.start <= start <= chunk.end - length:
                    at = start - chunk.header - 4
                    whole[at : at + length] = filling.ljust(length, b"\0")
        elif _may_name_place(chunk.kind, bytes(whole[4:])):
            whole = bytearray(b"frEe".ljust(len(whole), b"\0"))  # A private chunk, which readers skip.
        else:
            continue
        yield Patch(chunk.header + 4, len(whole) + 4, bytes(whole) + zlib.crc32(whole).to_bytes(4))


def _may_name_place(kind: bytes, content: bytes) -> bool:
    keyword, _, text = content.partition(b"\0")
    # ImageMagick keeps Exif, XMP and IPTC as hexadecimal digits.
    if kind == b"zxIf" or keyword.startswith(b"Raw profile type") or PLACE_WORDS.search(keyword):
        return True
    if kind == b"zTXt" or (kind == b"iTXt" and text.startswith(b"\x01")):
        packed = text[1:] if kind == b"zTXt" else text[2:].split(b"\0", 2)[-1]
        try:
            text = zlib.decompressobj().decompress(packed, MAX_PIECE_BYTES)
        except zlib.error:
            return True
    return b"GPSL" in text or bool(_XMP_PLACE.search(text))
