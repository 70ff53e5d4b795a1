"""A TIFF of several pages, as scanners and faxes make them, is shown like a PDF. Any other is a picture."""

from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING

from pocketleaf.content.decoding import Decoder
from pocketleaf.content.file import File
from pocketleaf.errors import Unreadable
from pocketleaf.filetypes import image, scans
from pocketleaf.filetypes.filetype import Scans, SearchText
from pocketleaf.filetypes.pages import Layout, PageReader
from pocketleaf.rendering.pictures import PictureOptions
from pocketleaf.rendering.view import View, ViewRequest

if TYPE_CHECKING:
    from PIL import Image

# The tag that marks a frame as a smaller copy of another, or as its mask, and those two bits.
_SUBFILE_TYPE, _NOT_A_PAGE = 254, 0b101

_decoder = Decoder("a picture")


def show(request: ViewRequest) -> View:
    return _reader.show(request) if len(_list_pages(request.file)) > 1 else image.show(request)


def search_text(file: File) -> SearchText | str:
    return _reader.search_text(file) if len(_list_pages(file)) > 1 else image.search_text(file)


@_decoder
def _list_pages(file: File) -> list[int]:
    return list(range(1, len(_frames(file)) + 1))


@_decoder
def _read_layout(file: File, first: int, count: int) -> Layout:
    sizes = [size for _, size in _frames(file)]
    near = range(1, len(sizes) + 1)[min(first, len(sizes)) - 1 :][:count]
    return len(sizes), {page: sizes[page - 1] for page in near}, []


def _read_texts(file: File, first: int, count: int) -> tuple[int, list[str]]:
    pages = _list_pages(file)
    return len(pages), ["" for _ in pages[first - 1 :][:count]]


@_decoder
def draw(file: File, options: PictureOptions) -> bytes:
    page = _page(file, options.page)
    return image.encode(page, options, crisp=page.mode == "1")


@_decoder
def _prepare(file: File, page: int) -> list[scans.Prepared]:
    return scans.prepare(_page(file, page))


def _page(file: File, number: int) -> "Image.Image":
    from PIL import ImageOps

    frames = _frames(file)
    if not 1 <= number <= len(frames):
        raise Unreadable(f"It has no page {number}.")
    frame, size = frames[number - 1]
    page = image.open_picture(file, frame)
    ImageOps.exif_transpose(page, in_place=True)
    return page.resize(size) if _stretch(page) != 1 else page


@lru_cache(maxsize=1)
def _frames(file: File) -> list[tuple[int, tuple[int, int]]]:
    """Return the number and the size of each frame that is a page."""
    from PIL import ImageSequence

    picture = image.open_picture(file)
    frames = [
        (number, (frame.width, round(frame.height * _stretch(frame))))
        for number, frame in enumerate(ImageSequence.Iterator(picture))
        if picture.format == "TIFF" and not frame.getexif().get(_SUBFILE_TYPE, 0) & _NOT_A_PAGE
    ]
    return frames or [(0, picture.size)]


def _stretch(frame: "Image.Image") -> float:
    """Return how much higher than wide its pixels are. A fax has half as many lines as dots to the inch."""
    across, down = map(float, frame.info.get("dpi", (1, 1)))
    return across / down if down and 1.5 < across / down < 4.5 else 1


_reader = PageReader(_read_layout, _read_texts)
TYPES = (
    replace(
        image.BITMAP,
        endings=".tif .tiff",
        show=show,
        search_text=search_text,
        draw=draw,
        scans=Scans(_list_pages, _prepare),
    ),
)
