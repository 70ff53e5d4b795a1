"""Photos and drawings are shown as smaller copies that every browser can draw."""

import io
from dataclasses import replace
from typing import TYPE_CHECKING
from xml.etree import ElementTree

from pocketleaf.content import hyphens
from pocketleaf.content.decoding import Decoder
from pocketleaf.content.file import File
from pocketleaf.content.metadata import Metadata, tiff
from pocketleaf.content.metadata.photos import read_metadata
from pocketleaf.errors import Unreadable
from pocketleaf.filetypes import colour, scans
from pocketleaf.filetypes.filetype import PHOTO, FileType, Label, Scans
from pocketleaf.rendering.matches import Marker
from pocketleaf.rendering.pictures import SMALL_SIDE, STRIP_CELLS, PictureOptions, highlight, marked_picture
from pocketleaf.rendering.view import View, ViewRequest

if TYPE_CHECKING:
    from PIL import Image

MAX_PIXELS = 250_000_000
# Of an SVG drawing or a GIF, which are sent as they are.
MAX_UNCONVERTED_BYTES = 16 << 20
# Browsers and WebP give up on a longer side.
MAX_SIDE = 16_000
# Of Exif's orientations.
ON_ITS_SIDE = (5, 6, 7, 8)

# Not all that Pillow knows: some of the others start programs.
_FORMATS = ("JPEG", "PNG", "HEIF", "WEBP", "AVIF", "GIF", "TIFF", "BMP", "ICO")
# Two strips fit into what the rest of the feed leaves of its 50 KB.
_STRIP_BYTES = 7_500
_STRIP_GAP = 8
_END_MARKERS = {"JPEG": b"\xff\xd9", "PNG": b"IEND\xaeB`\x82"}

_decoder = Decoder("a picture")


def show(request: ViewRequest) -> View:
    size, animated, is_transparent, facts = _read_info(request.file)
    words = request.file.recognised(1)
    scaled = {} if animated else marked_picture(request, words)
    text = hyphens.rejoin(words.text)
    found = [
        Marker(request.find).text(line) for line in text.splitlines() if request.find and request.find(line)
    ]
    return view_of(
        request, size=size, facts=facts, is_transparent=is_transparent, text=text, found=found[:1], **scaled
    )


def search_text(file: File) -> str:
    return hyphens.with_both_spellings(file.recognised(1).text)


def show_svg(request: ViewRequest) -> View:
    # In an `img`, a drawing runs no script and loads nothing.
    if "<svg" not in (request.file.text or "").replace(":svg", "<svg"):
        raise Unreadable("It is damaged, or it is not an SVG drawing.")
    return view_of(request, size=None, facts={}, is_transparent=True)


def view_of(request: ViewRequest, **data: object) -> View:
    location = request.file.location
    original = {"name": location.name, "source": request.urls.raw(location), "srcset": "", "text": ""}
    return View("previews/image.html", original | data)


def draw(file: File, options: PictureOptions) -> bytes:
    """Return a JPEG or a WebP. A drawing, or a GIF that may move, stays as it is."""
    if file.location.suffix == ".svg" or (file.head.startswith(b"GIF8") and not options.square):
        return file.read_all(MAX_UNCONVERTED_BYTES)
    return _scale(file, options)


def _svg_search_text(file: File) -> str:
    try:
        return _svg_labels(file)
    except Unreadable:  # Its words are still there to be found.
        return file.text or ""


@Decoder("an SVG drawing")
def _svg_labels(file: File) -> str:
    drawing = ElementTree.fromstring(file.read_all(MAX_UNCONVERTED_BYTES))
    labels = (label for name in ("title", "desc", "text") for label in drawing.iterfind(f".//{{*}}{name}"))
    return "\n".join(" ".join(label.itertext()) for label in labels)


@_decoder
def _read_info(file: File) -> tuple[tuple[int, int], bool, bool, dict[str, str]]:
    """Return the upright size, whether the picture moves or has transparency, and the facts to show."""
    image, metadata = open_picture(file), read_metadata(file)
    animated = image.format in ("GIF", "WEBP", "PNG", "AVIF") and getattr(image, "is_animated", False)
    # An AVIF says outside Exif how it is turned, and Pillow puts that in.
    orientation = image.getexif().get(tiff.ORIENTATION) if image.format == "AVIF" else metadata.orientation
    # The readers of these two have turned the picture already.
    on_its_side = orientation in ON_ITS_SIDE and image.format not in ("TIFF", "HEIF")
    size = (image.height, image.width) if on_its_side else image.size
    if not file.read(max(file.size - 8, 0), file.size).endswith(_END_MARKERS.get(image.format or "", b"")):
        # Cut off, or followed by a phone's extras. Only decoding tells which.
        image.draft(None, (1, 1))
        image.load()
    return size, animated, image.has_transparency_data, facts_of(metadata) | {"Pixels": pixels(size)}


def facts_of(metadata: Metadata) -> dict[str, str]:
    taken = f"{metadata.time:%-d %b %Y, %H:%M}".removesuffix(", 00:00") if metadata.time else ""
    return {"Taken": taken, "Camera": metadata.camera}


def pixels(size: tuple[int, int]) -> str:
    return f"{size[0]:,} × {size[1]:,}"


@_decoder
def _scale(file: File, options: PictureOptions) -> bytes:
    return scale(open_picture(file), options)


def scale(image: "Image.Image", options: PictureOptions) -> bytes:
    """Decode a picture that was just opened, and return it upright and at the wanted size."""
    from PIL import ImageOps

    lossless = image.format in ("PNG", "GIF", "BMP")
    # A JPEG decodes several times faster at a fraction of its size.
    image.draft(None, (options.width, options.width))
    ImageOps.exif_transpose(image, in_place=True)
    return encode(image, options, crisp=lossless)


@_decoder
def _prepare_for_ocr(file: File, page: int) -> list[scans.Prepared]:
    from PIL import ImageOps

    image = open_picture(file)
    image.draft("L", (2500, 2500))
    ImageOps.exif_transpose(image, in_place=True)
    return scans.prepare(image)


@_decoder
def draw_strip(file: File, lengths: list[int]) -> bytes:
    """Draw the thumbnails that the file holds end to end in one row, as sharp as `_STRIP_BYTES` allows."""
    from PIL import Image

    step = SMALL_SIDE + _STRIP_GAP
    row, thumbnails = Image.new("RGBA", (STRIP_CELLS * step - _STRIP_GAP, SMALL_SIDE)), file.open()
    for cell, length in enumerate(lengths):
        thumbnail = Image.open(io.BytesIO(thumbnails.read(length)), formats=["WEBP"])
        row.paste(thumbnail.resize((SMALL_SIDE, SMALL_SIDE)), (cell * step, 0))
    for quality in (70, 50, 30, 15):
        row.save(output := io.BytesIO(), "WEBP", quality=quality)
        if output.tell() <= _STRIP_BYTES:
            break
    return output.getvalue()


def encode(image: "Image.Image", options: PictureOptions, *, crisp: bool = False) -> bytes:
    """Return a large photo as JPEG, which is much faster to make, and the rest and `crisp` text as WebP."""
    from PIL import Image

    width, square = options.width, options.square
    profile = colour.profile_of(image)
    if image.mode.startswith("I"):
        image = image.convert("I").point(lambda value: value / 256).convert("L")
    # A browser applies an RGB profile itself, which keeps the colours that only a better screen has.
    if not colour.is_rgb(profile):
        image, profile = colour.in_srgb(image, profile), None
    mode = "RGBA" if image.has_transparency_data else "RGB"
    if image.mode != mode:
        image = image.convert(mode)
    if square:
        side = min(image.size)
        left, top = (image.width - side) // 2, (image.height - side) // 2
        box = (left, top, left + side, top + side)
        image = image.resize((min(width, side),) * 2, box=box, reducing_gap=2)
        # A profile can be larger than a thumbnail, and a strip of several has room for only one.
        image, profile = colour.in_srgb(image, profile), None
        if mode == "RGBA":  # In a list, the icon of the file's type lies behind it.
            image = Image.alpha_composite(Image.new(mode, image.size, "white"), image)
    else:
        image.thumbnail((width, MAX_SIDE))
        highlight(image, options.marks)
    image.info.clear()  # Or a comment would be saved along, which a guest is not meant to get.
    output = io.BytesIO()
    kind = "WEBP" if crisp or square or mode == "RGBA" else "JPEG"
    image.save(output, kind, quality=76 if square else 84, method=1, icc_profile=profile)
    return output.getvalue()


def open_picture(file: File, frame: int = 0) -> "Image.Image":
    import pillow_heif
    from PIL import Image

    Image.MAX_IMAGE_PIXELS = None
    pillow_heif.register_heif_opener()
    image = Image.open(file.open(), formats=_FORMATS)
    if frame:
        image.seek(frame)
    if image.width * image.height > MAX_PIXELS:
        raise Unreadable(f"It has more than {MAX_PIXELS // 10**6} megapixels, the limit for a picture.")
    return image


_IMAGE = Label("Image", "Images", "picture")
BITMAP = FileType(
    ".png .gif .webp .avif .bmp .ico",
    _IMAGE,
    show,
    search_text,
    read_metadata=read_metadata,
    draw=draw,
    scans=Scans(lambda file: [1], _prepare_for_ocr),
    never_text=True,
    is_picture=True,
)
TYPES = (
    replace(BITMAP, endings=".jpg .jpeg .jfif .heic .heif .hif", label=PHOTO),
    BITMAP,
    FileType(".svg", _IMAGE, show_svg, _svg_search_text, draw=draw, is_picture=True),
)
