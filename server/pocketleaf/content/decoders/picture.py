"""Photos: what they say about themselves, and smaller copies that every browser can show."""

import io
from typing import Any

import pillow_heif
from PIL import ExifTags, Image, ImageOps

from pocketleaf.content.file import File
from pocketleaf.errors import Unreadable

READS = "a picture"
MAX_PIXELS = 250_000_000
# Browsers and WebP give up on a longer side.
MAX_SIDE = 16_000

# Not all that Pillow knows: some of the others start programs.
_FORMATS = ("JPEG", "PNG", "HEIF", "WEBP", "AVIF", "GIF", "TIFF", "BMP", "ICO")
# Two strips fit into what the rest of the feed leaves of its 50 KB.
_STRIP_BYTES = 7_500
_STRIP_GAP = 8
_ENDINGS = {"JPEG": b"\xff\xd9", "PNG": b"IEND\xaeB`\x82"}

Image.MAX_IMAGE_PIXELS = None
pillow_heif.register_heif_opener()


def facts(file: File) -> dict[str, Any]:
    image = _open(file)
    # Pillow would decode a whole PNG in search of them.
    exif = image.getexif() if image.format != "PNG" or "exif" in image.info else Image.Exif()
    details = exif.get_ifd(ExifTags.IFD.Exif)
    make, model = (str(exif.get(tag, "")).strip("\0 ") for tag in (ExifTags.Base.Make, ExifTags.Base.Model))
    animated = image.format in ("GIF", "WEBP", "PNG", "AVIF") and getattr(image, "is_animated", False)
    on_its_side = exif.get(ExifTags.Base.Orientation) in (5, 6, 7, 8) and image.format != "TIFF"
    size = image.size[::-1] if on_its_side else image.size
    if not file.read(max(file.size - 8, 0), file.size).endswith(_ENDINGS.get(image.format or "", b"")):
        # Cut off, or followed by a phone's extras. Only decoding tells which.
        image.draft(None, (1, 1))
        image.load()
    return {
        "size": size,
        "taken": str(details.get(ExifTags.Base.DateTimeOriginal, "")).strip("\0 "),
        "camera": model
        if model.lower().startswith(make.lower().split(" ")[0])
        else f"{make} {model}".strip(),
        "animated": animated,
    }


def draw(file: File, width: int, square: bool) -> bytes:
    image = _open(file)
    lossless = image.format in ("PNG", "GIF", "BMP")
    image.draft(None, (width, width))  # A JPEG decodes several times faster at a fraction of its size.
    ImageOps.exif_transpose(image, in_place=True)
    return encode(image, width, square, crisp=lossless)


def strip(file: File, lengths: list[int], side: int, cells: int) -> bytes:
    """The file holds thumbnails end to end. They go side by side, as sharp as `_STRIP_BYTES` allows."""
    row, thumbnails = Image.new("RGBA", (cells * (side + _STRIP_GAP) - _STRIP_GAP, side)), file.open()
    for cell, length in enumerate(lengths):
        thumbnail = Image.open(io.BytesIO(thumbnails.read(length)), formats=["WEBP"])
        row.paste(thumbnail.resize((side, side)), (cell * (side + _STRIP_GAP), 0))
    for quality in (70, 50, 30, 15):
        row.save(output := io.BytesIO(), "WEBP", quality=quality)
        if output.tell() <= _STRIP_BYTES:
            break
    return output.getvalue()


def encode(image: Image.Image, width: int, square: bool, *, crisp: bool = False) -> bytes:
    """JPEG for a large photo, as it is much faster to make. WebP for the rest, and for `crisp` text."""
    profile = image.info.get("icc_profile") if image.mode in ("RGB", "RGBA") else None
    if image.mode.startswith("I"):
        image = image.convert("I").point(lambda value: value / 256)
    mode = "RGBA" if image.has_transparency_data else "RGB"
    if image.mode != mode:
        image = image.convert(mode)
    if square:
        side = min(image.size)
        left, top = (image.width - side) // 2, (image.height - side) // 2
        box = (left, top, left + side, top + side)
        image = image.resize((min(width, side),) * 2, box=box, reducing_gap=2)
        if mode == "RGBA":  # In a list, the icon of the file's type lies behind it.
            image = Image.alpha_composite(Image.new(mode, image.size, "white"), image)
    else:
        image.thumbnail((width, MAX_SIDE))
    output = io.BytesIO()
    kind = "WEBP" if crisp or square or mode == "RGBA" else "JPEG"
    image.save(output, kind, quality=76 if square else 84, method=1, icc_profile=profile)
    return output.getvalue()


def _open(file: File) -> Image.Image:
    image = Image.open(file.open(), formats=_FORMATS)
    if image.width * image.height > MAX_PIXELS:
        raise Unreadable(f"It has more than {MAX_PIXELS // 10**6} megapixels, the limit for a picture.")
    return image
