"""The addresses of pictures that are drawn from a file."""

from hashlib import blake2b

from pocketleaf.model import Node
from pocketleaf.previews.preview import Viewing

# In a grid, and in a list.
THUMBNAIL_SIDE, SMALL_SIDE = 320, 160
# A strip is one picture of several thumbnails in a row.
STRIP_CELLS = 4
# Only these are drawn, so that the cache is shared between screens.
WIDTHS = (800, 1280, 2048, 3200)


def stamp(node: Node) -> str:
    """Changes with the file. A browser keeps a picture whose address has it, and never asks again."""
    return blake2b(f"{node.version} {node.size} {node.modified}".encode(), digest_size=4).hexdigest()


def picture_url(viewing: Viewing, width: int, **options: object) -> str:
    return viewing.links.rendition(viewing.file.location, width=width, **options, v=stamp(viewing.file.node))


def srcset(viewing: Viewing, **options: object) -> str:
    return ", ".join(f"{picture_url(viewing, width, **options)} {width}w" for width in WIDTHS)
