"""Reads the directories of tags that TIFF files, most RAW files and all Exif blocks are made of."""

from collections.abc import Iterator
from copy import copy
from typing import Literal, NamedTuple

from pocketleaf.content.metadata.ranges import Ranges

SUB_DIRECTORIES, EXIF, GPS, MAKER_NOTE, XMP, ORIENTATION = 0x14A, 0x8769, 0x8825, 0x927C, 0x2BC, 0x112
# TIFF's and BigTIFF's, and the variants of Olympus and Panasonic.
SIGNATURES = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+", b"IIRO", b"IIRS", b"MMOR", b"IIU\0")

_TYPE_BYTES = {3: 2, 8: 2, 4: 4, 9: 4, 11: 4, 13: 4, 5: 8, 10: 8, 12: 8, 16: 8, 17: 8, 18: 8}
_MAX_TAGS = 1000
_MAX_NUMBERS = 64


class Tag(NamedTuple):
    # Where its value lies in the file.
    start: int
    length: int
    # The bytes of each number in it.
    unit: int


class Directory(NamedTuple):
    tags: dict[int, Tag]
    # Where its table lies in the file.
    start: int
    length: int
    # The offset of the next directory, or 0.
    following: int


class Tiff:
    """A Tiff is such a structure anywhere in a file. Its offsets count from `base`, where its header is."""

    def __init__(self, data: Ranges, base: int) -> None:
        self.data, self.base = data, base
        header = data.read(base, 16)
        self._order: Literal["little", "big"] = "little" if header.startswith(b"II") else "big"
        self._word = 8 if b"+" in header[2:4] else 4
        self._first = self._number(header[self._word : 2 * self._word]) if header[:4] in SIGNATURES else 0

    @property
    def first(self) -> Directory:
        return self.directory(self._first)

    def counting_from(self, base: int) -> "Tiff":
        """Return a reader for a maker's note that has this byte order, but offsets of its own."""
        moved = copy(self)
        moved.base = base
        return moved

    def directory(self, offset: int) -> Directory:
        """Return the directory at an offset. It is empty if there is none."""
        word, start = self._word, self.base + offset
        count_bytes, row_bytes = 2 if word == 4 else 8, 4 + 2 * word
        count = self._number(self.data.read(start, count_bytes)) if offset else 0
        if not 0 < count <= _MAX_TAGS:
            return Directory({}, start, 0, 0)
        table, tags = self.data.read(start + count_bytes, count * row_bytes + word), {}
        for at in range(0, min(count * row_bytes, len(table) - row_bytes + 1), row_bytes):
            row = table[at : at + row_bytes]
            unit = _TYPE_BYTES.get(self._number(row[2:4]), 1)
            length = unit * self._number(row[4 : 4 + word])
            inline = start + count_bytes + at + 4 + word
            place = inline if length <= word else self.base + self._number(row[-word:])
            tags[self._number(row[:2])] = Tag(place, length, unit)
        return Directory(tags, start, count_bytes + len(table), self._number(table[count * row_bytes :]))

    def child(self, directory: Directory, tag: int) -> Directory:
        return self.directory(self.number(directory, tag))

    def images(self) -> Iterator[Directory]:
        """Yield the directory of each page, preview and thumbnail."""
        waiting, seen = [self._first], {0}
        while waiting:
            if (offset := waiting.pop()) not in seen:
                seen.add(offset)
                yield (directory := self.directory(offset))
                waiting += [directory.following, *self.numbers(directory, SUB_DIRECTORIES)]

    def numbers(self, directory: Directory, tag: int) -> list[int]:
        start, length, unit = directory.tags.get(tag, Tag(0, 0, 1))
        value = self.data.read(start, min(length, unit * _MAX_NUMBERS))
        return [self._number(value[at : at + unit]) for at in range(0, len(value), unit)]

    def number(self, directory: Directory, tag: int) -> int:
        return next(iter(self.numbers(directory, tag)), 0)

    def value(self, directory: Directory, tag: int, limit: int = 200) -> bytes:
        start, length, _ = directory.tags.get(tag, Tag(0, 0, 1))
        return self.data.read(start, min(length, limit))

    def _number(self, data: bytes) -> int:
        return int.from_bytes(data, self._order)
