"""A camera's RAW file is shown as the picture that the camera has put into it."""

import io
from contextlib import suppress
from typing import TYPE_CHECKING

from pocketleaf.content.decoding import Decoder
from pocketleaf.content.file import File
from pocketleaf.content.metadata import tiff
from pocketleaf.content.metadata.photos import read_metadata
from pocketleaf.content.metadata.ranges import Ranges
from pocketleaf.content.metadata.raw_previews import previews
from pocketleaf.errors import Unreadable
from pocketleaf.filetypes import image
from pocketleaf.filetypes.filetype import RAW_PHOTO, FileType
from pocketleaf.rendering.pictures import WIDTHS, PictureOptions, picture_url, srcset
from pocketleaf.rendering.view import View, ViewRequest

if TYPE_CHECKING:
    from PIL import Image

_decoder = Decoder("a RAW photo")


def show(request: ViewRequest) -> View:
    metadata, size = read_metadata(request.file), _largest_size(request.file)
    size = (size[1], size[0]) if metadata.orientation in image.ON_ITS_SIDE else size
    facts = image.facts_of(metadata) | {"Preview": image.pixels(size)}
    scaled = {"source": picture_url(request, WIDTHS[1]), "srcset": srcset(request)}
    return image.view_of(request, size=size, facts=facts, is_transparent=False, **scaled)


@_decoder
def draw(file: File, options: PictureOptions) -> bytes:
    preview = _open_preview(file, options.width)
    preview.getexif()[tiff.ORIENTATION] = read_metadata(file).orientation
    return image.scale(preview, options)


@_decoder
def _largest_size(file: File) -> tuple[int, int]:
    found = previews(Ranges(file, blocks=64))
    return found[-1][:2] if found else _open_preview(file, 0).size


def _open_preview(file: File, side: int) -> "Image.Image":
    """Open the smallest embedded picture whose shorter side is so long, or else the largest."""
    from PIL import Image

    data = Ranges(file, blocks=64)
    if found := previews(data):
        chosen = next((each for each in found if min(each[:2]) >= side), found[-1])
        return Image.open(io.BytesIO(file.read(chosen.start, chosen.start + chosen.length)), formats=["JPEG"])
    with suppress(OSError):  # Some phones embed only plain pixels.
        if (plain := Image.open(file.open(), formats=["TIFF"])).mode == "RGB":
            return plain
    raise Unreadable("It holds no preview, or it is damaged. Download it and open it in a RAW editor.")


TYPES = (
    FileType(
        ".dng .cr2 .cr3 .nef .nrw .arw .sr2 .raf .orf .rw2 .rwl .pef .srw",
        RAW_PHOTO,
        show,
        read_metadata=read_metadata,
        draw=draw,
        never_text=True,
        is_picture=True,
    ),
)
