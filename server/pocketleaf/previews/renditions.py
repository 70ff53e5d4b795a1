"""What a page loads beside its HTML: pictures drawn from a file, subtitles, and the content of a frame."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from pocketleaf.content import decoding
from pocketleaf.content.decoders import whole
from pocketleaf.content.file import File
from pocketleaf.errors import NotFound, Unreadable
from pocketleaf.model import Location, Node
from pocketleaf.previews import members
from pocketleaf.previews.pictures import SMALL_SIDE, STRIP_CELLS, THUMBNAIL_SIDE, WIDTHS
from pocketleaf.previews.preview import Viewing, whole_number
from pocketleaf.previews.registry import preview_of

MAX_AS_IT_IS_BYTES = 16 << 20

_SPAN = re.compile(r"(\d{1,7})-(\d{1,7})")
_SRT_TIME = re.compile(r"(\d+):(\d\d):(\d\d),(\d{3})")


@dataclass(frozen=True)
class Wanted:
    """One picture of a file. Without a width, its thumbnail."""

    member: str
    width: int
    square: bool
    page: int
    marks: tuple[tuple[int, int], ...]

    @classmethod
    def parse(cls, options: Mapping[str, str]) -> Self:
        asked = whole_number(options.get("width", ""))
        side = SMALL_SIDE if "small" in options else THUMBNAIL_SIDE
        width = next((width for width in WIDTHS if width >= asked), WIDTHS[-1]) if asked else side
        marks = tuple((int(start), int(end)) for start, end in _SPAN.findall(options.get("marks", "")[:1000]))
        return cls(
            options.get("member", ""), width, not asked, whole_number(options.get("page", "")) or 1, marks
        )

    def key(self, location: Location, node: Node) -> str:
        return repr((str(location), node.version, node.size, self))


def draw(file: File, wanted: Wanted) -> bytes:
    """A JPEG or WebP. A drawing, or a GIF that may move, stays as it is."""
    file = members.open_member(file, wanted.member)
    decoder = preview_of(file).drawn_by
    if not decoder:
        raise NotFound(f"{file.location.name} has no picture.")
    if file.location.suffix == ".svg" or (file.head.startswith(b"GIF8") and not wanted.square):
        return whole(file, MAX_AS_IT_IS_BYTES)
    paged = {"page": wanted.page, "marks": wanted.marks} if decoder == "pdf" else {}
    return bytes(decoding.run(f"{decoder}.draw", file, width=wanted.width, square=wanted.square, **paged))


def strip(first: File, thumbnails: list[bytes]) -> bytes:
    joined, lengths = first.holding(b"".join(thumbnails)), list(map(len, thumbnails))
    return bytes(decoding.run("picture.strip", joined, lengths=lengths, side=SMALL_SIDE, cells=STRIP_CELLS))


def media_type(picture: bytes) -> str:
    kinds = {b"\xff\xd8": "jpeg", b"RI": "webp", b"GI": "gif"}
    return f"image/{kinds.get(picture[:2], 'svg+xml')}"


def subtitles(viewing: Viewing) -> str:
    """WebVTT, the only form that browsers take."""
    text = members.enter(viewing).file.text
    if text is None:
        raise Unreadable("It is not text.")
    if text.lstrip().startswith("WEBVTT"):
        return text.lstrip()
    return "WEBVTT\n\n" + _SRT_TIME.sub(r"\1:\2:\3.\4", re.sub(r"\{\\an\d\}", "", text))


def framed_page(viewing: Viewing) -> str:
    viewing = members.enter(viewing)
    framed = preview_of(viewing.file).framed
    if framed is None:
        raise NotFound(f"{viewing.file.location.name} is not a web page.")
    return framed(viewing)
