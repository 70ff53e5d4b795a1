"""Writes and parses the URLs of pictures that are drawn from a file."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from hashlib import blake2b
from typing import TYPE_CHECKING, Any, Self

from pocketleaf.content import hyphens
from pocketleaf.content.erased import joined
from pocketleaf.content.page_words import Box, PageWords
from pocketleaf.content.text import one_line
from pocketleaf.model import Location, Node
from pocketleaf.rendering.view import ViewRequest, whole_number

if TYPE_CHECKING:
    from PIL import Image

# In a grid, and in a list.
THUMBNAIL_SIDE, SMALL_SIDE = 320, 160
# A strip is one picture of several thumbnails in a row.
STRIP_CELLS = 4
# Only these are drawn, so that the cache is shared between screens.
WIDTHS = (800, 1280, 2048, 3200)

MAX_MARKS = 40
MAX_BOXES = 200

_BOX = re.compile(r"(\d{1,4})-(\d{1,4})-(\d{1,4})-(\d{1,4})")
_MARK_COLOUR = (253, 226, 110)


@dataclass(frozen=True)
class PictureOptions:
    """PictureOptions name one picture of a file. A URL without a width names its thumbnail."""

    member: str
    width: int
    square: bool
    page: int
    # Where to draw a highlighter.
    marks: tuple[Box, ...]

    @classmethod
    def parse(cls, options: Mapping[str, str]) -> Self:
        asked = whole_number(options.get("width", ""))
        side = SMALL_SIDE if "small" in options else THUMBNAIL_SIDE
        width = next((width for width in WIDTHS if width >= asked), WIDTHS[-1]) if asked else side
        boxes = _BOX.findall(options.get("marks", ""))[:MAX_MARKS]
        marks = tuple((int(left), int(top), int(right), int(bottom)) for left, top, right, bottom in boxes)
        return cls(
            options.get("member", ""), width, not asked, whole_number(options.get("page", "")) or 1, marks
        )

    def cache_key(self, location: Location, node: Node) -> str:
        return repr((location.source.id, location.path, node.version, node.size, node.is_racy(), self))


def picture_url(request: ViewRequest, width: int, **options: object) -> str:
    """Return a URL that changes with the file, so that a browser can keep the picture for good."""
    node = request.file.node
    version = blake2b(
        f"{node.version} {node.size} {node.modified} {node.is_racy()}".encode(), digest_size=4
    ).hexdigest()
    return request.urls.rendition(request.file.location, width=width, **options, v=version)


def srcset(request: ViewRequest, **options: object) -> str:
    return ", ".join(f"{picture_url(request, width, **options)} {width}w" for width in WIDTHS)


def marked_picture(request: ViewRequest, words: PageWords, **options: object) -> dict[str, Any]:
    """Return the addresses of a picture with the matches marked, and each match's box and next words."""
    find, text = request.find, words.text
    spans = joined(span for each in hyphens.readings(text) for span in find(each))[:MAX_BOXES] if find else []
    # Words that stand side by side are one match.
    for at in reversed(range(1, len(spans))):
        if not text[spans[at - 1][1] : spans[at][0]].strip(f" {hyphens.BREAK}"):
            spans[at - 1 : at + 1] = [(spans[at - 1][0], spans[at][1])]
    matches = [(boxes, start) for start, end in spans if (boxes := words.boxes_of((start, end)))]
    if marks := ["-".join(map(str, box)) for boxes, _ in matches for box in boxes]:
        options["marks"] = ".".join(marks[:MAX_MARKS])
    return {
        "source": picture_url(request, WIDTHS[1], **options),
        "srcset": srcset(request, **options),
        "boxes": [(boxes[0], one_line(hyphens.rejoin(text[start : start + 80]))) for boxes, start in matches],
    }


def highlight(image: "Image.Image", marks: Sequence[Box]) -> None:
    """Draw a highlighter over parts of an RGB or RGBA picture, with an edge that shows on a dark ground."""
    from PIL import Image, ImageChops, ImageDraw

    for mark in marks:
        left, top, right, bottom = (
            min(at, 1000) * side // 1000 for at, side in zip(mark, image.size * 2, strict=True)
        )
        if left < right and top < bottom:
            under = image.crop((left, top, right, bottom))
            image.paste(
                ImageChops.multiply(under, Image.new(image.mode, under.size, _MARK_COLOUR)), (left, top)
            )
            edge = max(image.width // 500, 1)
            around = (left - edge, top - edge, right + edge - 1, bottom + edge - 1)
            ImageDraw.Draw(image).rectangle(around, outline=_MARK_COLOUR, width=edge)
