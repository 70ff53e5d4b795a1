"""Prepares a picture for OCR, which wants level lines of dark letters on even white. It runs in a decoder."""

import io
import math
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from PIL import Image

# A sheet of A4 at 300 dots an inch has about as many.
MAX_PIXELS = 9_000_000
# The letters of a smaller picture, such as a screenshot, are too small as they are.
MIN_PIXELS, MAX_ENLARGEMENT = 4_000_000, 3
# Tesseract refuses a longer side.
MAX_SIDE = 30_000
SMALL_COPY_SIDE = 600
# In degrees. Tesseract copes with less than the first.
MIN_TILT, MAX_TILT = 2, 15

# A picture in the PGM format, and the angle by which it was turned to level its lines.
Prepared = tuple[bytes, float]


def prepare(picture: "Image.Image") -> list[Prepared]:
    """Return the picture cleaned for small print, and a small copy in which large letters are read."""
    from PIL import Image

    if picture.mode.startswith("I"):
        picture = picture.convert("I").point(lambda value: value / 256)
    if picture.has_transparency_data:
        picture = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture.convert("RGBA"))
    pixels = picture.width * picture.height
    scale = math.sqrt(min(max(pixels, MIN_PIXELS), MAX_PIXELS) / pixels)
    scale = min(scale, MAX_ENLARGEMENT, MAX_SIDE / max(picture.size))
    size = max(round(picture.width * scale), 1), max(round(picture.height * scale), 1)
    grey = picture.convert("L").resize(size)
    page = _ink_on_white(grey)
    if angle := _tilt(page):
        page = page.rotate(angle, Image.Resampling.BILINEAR, fillcolor=255)
    grey.thumbnail((SMALL_COPY_SIDE, SMALL_COPY_SIDE))
    return [(_as_pgm(page), angle), (_as_pgm(grey), 0)]


def _as_pgm(page: "Image.Image") -> bytes:
    page.save(output := io.BytesIO(), "PPM")
    return output.getvalue()


def _ink_on_white(page: "Image.Image") -> "Image.Image":
    """Keep what differs from its surroundings. That removes shadows, and turns light letters dark."""
    from PIL import Image, ImageChops, ImageFilter, ImageOps

    step = max(min(page.size) // 150, 4)
    coarse = page.resize((page.width // step + 1, page.height // step + 1), Image.Resampling.NEAREST)
    paper = coarse.filter(ImageFilter.MedianFilter(9))
    # At the edge of a shadow or a chat's bubble, the shades of both sides count as paper.
    darkest, lightest = (
        paper.filter(extreme).resize(page.size, Image.Resampling.BILINEAR)
        for extreme in (ImageFilter.MinFilter(3), ImageFilter.MaxFilter(3))
    )
    ink = ImageChops.add(ImageChops.subtract(darkest, page), ImageChops.subtract(page, lightest))
    return ImageOps.invert(ImageOps.autocontrast(ink))


def _tilt(page: "Image.Image") -> float:
    """Return the angle at which the rows of pixels differ the most, as they do along lines of text."""
    import numpy as np
    from PIL import Image

    small = page.reduce(max(max(page.size) // 800, 1))

    def contrast(angle: float) -> float:
        rows = np.asarray(small.rotate(angle, Image.Resampling.BILINEAR, fillcolor=255)).mean(axis=1)
        return float(np.square(np.diff(rows)).sum())

    best = max(range(-MAX_TILT, MAX_TILT + 1), key=contrast)
    return best if abs(best) >= MIN_TILT and contrast(best) > 1.5 * contrast(0) else 0
