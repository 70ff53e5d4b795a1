"""Writes and parses the URLs of pictures that are drawn from a file."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from hashlib import blake2b
from typing import Self

from pocketleaf.model import Location, Node
from pocketleaf.rendering.view import ViewRequest, whole_number

# In a grid, and in a list.
THUMBNAIL_SIDE, SMALL_SIDE = 320, 160
# A strip is one picture of several thumbnails in a row.
STRIP_CELLS = 4
# Only these are drawn, so that the cache is shared between screens.
WIDTHS = (800, 1280, 2048, 3200)

_SPAN = re.compile(r"(\d{1,7})-(\d{1,7})")


@dataclass(frozen=True)
class PictureOptions:
    """PictureOptions name one picture of a file. A URL without a width names its thumbnail."""

    member: str
    width: int
    square: bool
    page: int
    # The ranges of the page's text to draw a highlighter over.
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
