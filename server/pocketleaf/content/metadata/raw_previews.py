"""Finds the JPEG pictures that a camera embeds in a RAW file, so that the sensor's data is never read."""

from collections.abc import Iterator
from typing import NamedTuple

from pocketleaf.content.metadata import containers, tiff
from pocketleaf.content.metadata.photos import FUJIFILM
from pocketleaf.content.metadata.ranges import Ranges
from pocketleaf.content.metadata.tiff import Tiff

_COLOURS, _STRIP, _STRIP_LENGTH, _JPEG, _JPEG_LENGTH = 0x106, 0x111, 0x117, 0x201, 0x202
# Unnamed, RGB and YCbCr. The others are the sensor's data, or masks.
_PICTURE_COLOURS = (0, 2, 6)
_PANASONIC_JPEG, _OLYMPUS_SETTINGS, _OLYMPUS_JPEG = 0x2E, 0x2020, 0x101
# Where the directory starts in the maker notes that begin so.
_OLYMPUS_NOTES = {b"OLYMPUS\0": 12, b"OM SYSTE": 16}
_CANON_PREVIEW = bytes.fromhex("eaf42b5e1c984b88b9fbb7dc406e4d16")
# Baseline, extended and progressive. The sensor's data is often a JPEG too, but a lossless one.
_FRAMES = (b"\xc0", b"\xc1", b"\xc2")


class Preview(NamedTuple):
    width: int
    height: int
    start: int
    length: int


def previews(data: Ranges) -> list[Preview]:
    """Return the embedded pictures, the smallest first."""
    found = []
    for start, length in _candidates(data):
        if start and start + length <= data.size and data.read(start, 3) == containers.JPEG:
            segments = containers.jpeg_segments(data, start)
            if frame := next((each for each in segments if each.kind in _FRAMES), None):
                height, width = data.number(frame.start + 1, 2), data.number(frame.start + 3, 2)
                found.append(Preview(width, height, start, length))
    return sorted(found)


def _candidates(data: Ranges) -> Iterator[tuple[int, int]]:
    if data.file.head.startswith(FUJIFILM):
        yield data.number(84, 4), data.number(88, 4)
    elif containers.has_boxes(data.file.head):
        for box in containers.boxes(data, 0, data.size):
            if box.kind == b"uuid" and data.read(box.start, 16) == _CANON_PREVIEW:
                start = box.start + data.read(box.start, 100).find(containers.JPEG)
                yield start, box.end - start
        if track := containers.find_box(data, b"moov", b"trak"):
            yield next(containers.chunks_of_track(data, track), (0, 0))
    else:
        yield from _in_directories(Tiff(data, 0))


def _in_directories(raw: Tiff) -> Iterator[tuple[int, int]]:
    for image in raw.images():
        yield raw.number(image, _JPEG), raw.number(image, _JPEG_LENGTH)
        if raw.number(image, _COLOURS) in _PICTURE_COLOURS and len(raw.numbers(image, _STRIP)) == 1:
            yield raw.number(image, _STRIP), raw.number(image, _STRIP_LENGTH)
        if whole := image.tags.get(_PANASONIC_JPEG):
            yield whole.start, whole.length
    note = raw.child(raw.first, tiff.EXIF).tags.get(tiff.MAKER_NOTE)
    if note and (skipped := _OLYMPUS_NOTES.get(raw.data.read(note.start, 8))):
        maker = raw.counting_from(note.start)
        first = maker.directory(skipped)
        # The tag holds either the directory or its offset.
        if (tag := first.tags.get(_OLYMPUS_SETTINGS)) and tag.length > 4:
            settings = maker.directory(tag.start - note.start)
        else:
            settings = maker.child(first, _OLYMPUS_SETTINGS)
        yield note.start + maker.number(settings, _OLYMPUS_JPEG), maker.number(settings, _OLYMPUS_JPEG + 1)
