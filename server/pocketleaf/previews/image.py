"""Photos and drawings."""

from contextlib import suppress
from datetime import datetime

from pocketleaf.content import decoding
from pocketleaf.errors import Unreadable
from pocketleaf.previews.pictures import WIDTHS, picture_url, srcset
from pocketleaf.previews.preview import Preview, View, Viewing

_PHOTOS = {".jpg", ".jpeg", ".jfif", ".heic", ".heif", ".hif", ".avif", ".webp", ".tif", ".tiff"}


def show(viewing: Viewing) -> View:
    file = viewing.file
    data = {
        "name": file.location.name,
        "source": viewing.links.raw(file.location),
        "srcset": "",
        "size": None,
    }
    if file.location.suffix == ".svg":
        # In an `img`, a drawing runs no script and loads nothing.
        if "<svg" not in (file.text or "").replace(":svg", "<svg"):
            raise Unreadable("It is damaged, or it is not an SVG drawing.")
        return View("previews/image.html", data | {"facts": {}})
    found = decoding.run("picture.facts", file)
    if not found["animated"]:
        data |= {"source": picture_url(viewing, WIDTHS[1]), "srcset": srcset(viewing)}
    width, height = found["size"]
    facts = {"Taken": _when(found["taken"]), "Camera": found["camera"], "Pixels": f"{width:,} × {height:,}"}
    return View("previews/image.html", data | {"size": (width, height), "facts": facts})


def _when(stamp: str) -> str:
    """The camera's own clock, which names no zone."""
    with suppress(ValueError):
        return f"{datetime.strptime(stamp[:19], '%Y:%m:%d %H:%M:%S'):%-d %b %Y, %H:%M}"
    return ""


PREVIEW = Preview({*_PHOTOS, ".png", ".gif", ".bmp", ".ico", ".svg"}, show, drawn_by="picture")
