"""This module sends thumbnails, screen-sized pictures, subtitles and framed pages."""

import textwrap
from base64 import b64decode
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from hashlib import blake2b
from html import escape

from starlette.concurrency import run_in_threadpool
from starlette.responses import Response

from pocketleaf.content.file import File
from pocketleaf.errors import BadInput, NotFound, Offline, Refused, Unreadable
from pocketleaf.filetypes.web_page import SANDBOX
from pocketleaf.library import files
from pocketleaf.model import Location, Node
from pocketleaf.previews import renditions
from pocketleaf.rendering.pictures import STRIP_CELLS, PictureOptions
from pocketleaf.rendering.view import ViewRequest
from pocketleaf.web import raw
from pocketleaf.web.entries.conversation.pictures import pasted_picture, picture_location
from pocketleaf.web.visit import PublicVisit, Visit

_CACHE_FOR_A_MONTH = "private, max-age=2592000, immutable"
_FRAME_POLICY = (
    f"sandbox {SANDBOX}; default-src 'none'; style-src 'unsafe-inline'; font-src data:; "
    "form-action 'none'; base-uri 'none'; frame-ancestors 'self'; img-src 'self' data:"
)
# One transparent pixel, through which the icon of the file's type shows.
_NO_THUMBNAIL = b64decode("R0lGODlhAQABAIAAAAAAAAAAACH5BAEAAAAALAAAAAABAAEAAAICRAEAOw==")


@dataclass(frozen=True)
class ImageFile:
    """An ImageFile is a file that the asker may read, of which a picture is wanted."""

    location: Location
    look_up: Callable[[], Node]
    open: Callable[[], File]


async def send_rendition(visit: Visit) -> Response:
    if "form" in visit.query:
        return await run_in_threadpool(lambda: send_converted(_view_request(visit)))
    if "beside" in visit.query:
        return await _send_strip(visit)
    if (offset := visit.whole_number("message")) is not None:
        return await send_picture(visit, _pasted_picture(visit, offset, visit.whole_number("picture") or 0))
    square = PictureOptions.parse(visit.query).square
    return await send_picture(visit, _image_file(visit, visit.location, square=square))


async def send_picture(visit: PublicVisit, image: ImageFile) -> Response:
    wanted = PictureOptions.parse(visit.query)
    try:
        picture = await _load_picture(visit, image, wanted)
    except Unreadable as error:
        if wanted.square:
            return Response(_NO_THUMBNAIL, media_type="image/gif")
        return Response(_error_picture(str(error)), 422, media_type="image/svg+xml")
    if picture is None:
        return Response(status_code=204)
    return _picture_response(picture, lasting="v" in visit.query)


def send_converted(request: ViewRequest) -> Response:
    if request.options["form"] == "subtitles":
        return Response(renditions.subtitles(request), media_type="text/vtt")
    if request.options["form"] != "page":
        raise BadInput("form has to be one of: page, subtitles.")
    policy = f"{_FRAME_POLICY} https: http:" if request.options.get("images") == "1" else _FRAME_POLICY
    return Response(renditions.framed_page(request), 200, {"Content-Security-Policy": policy}, "text/html")


def _view_request(visit: Visit) -> ViewRequest:
    return ViewRequest(files.open_file(visit.access, visit.location), visit.urls, dict(visit.query))


async def _send_strip(visit: Visit) -> Response:
    """Send several thumbnails as one picture, without those that can't be drawn."""
    beside = visit.values("beside")[: STRIP_CELLS - 1]
    locations = [visit.location, *map(visit.access.readable.locate, beside)]
    wanted, drawn = PictureOptions.parse({"small": "1"}), {}
    for location in locations:
        with suppress(Unreadable, NotFound, Offline, Refused):
            picture = await _load_picture(visit, _image_file(visit, location, square=True), wanted)
            if picture and renditions.media_type(picture) == "image/webp":
                drawn[location] = picture
    if not drawn:
        return Response(_NO_THUMBNAIL, media_type="image/gif")
    strip = await run_in_threadpool(
        visit.site.pictures.make,
        blake2b(b"".join(drawn.values())).hexdigest(),
        lambda: renditions.strip(files.open_file(visit.access, next(iter(drawn))), list(drawn.values())),
    )
    return _picture_response(strip, lasting="v" in visit.query and len(drawn) == len(locations))


async def _load_picture(visit: PublicVisit, image: ImageFile, wanted: PictureOptions) -> bytes | None:
    """Return the picture from the cache, or draw it. One that was scrolled past while it waited is None."""
    cache = visit.site.pictures

    def draw() -> bytes:
        file = image.open()
        return cache.make(wanted.cache_key(file.location, file.node), partial(renditions.draw, file, wanted))

    if cached := await run_in_threadpool(
        lambda: cache.get(wanted.cache_key(image.location, image.look_up()))
    ):
        return cached
    async with visit.site.drawing_slots[image.location.source, wanted.square]:
        return None if await visit.request.is_disconnected() else await run_in_threadpool(draw)


def _picture_response(picture: bytes, *, lasting: bool) -> Response:
    headers = {"Content-Security-Policy": raw.POLICY} | (
        {"Cache-Control": _CACHE_FOR_A_MONTH} if lasting else {}
    )
    return Response(picture, headers=headers, media_type=renditions.media_type(picture))


def _image_file(visit: Visit, location: Location, *, square: bool) -> ImageFile:
    def look_up() -> Node:
        # A list's thumbnails are looked up in the catalog, so a slow or offline source does not matter.
        node = visit.access.catalog.tree.node(location) if square and "v" in visit.query else None
        return node or files.look_up(visit.access, location)

    return ImageFile(location, look_up, partial(files.open_file, visit.access, location))


def _pasted_picture(visit: Visit, offset: int, number: int) -> ImageFile:
    """Return a picture of the line that starts at an offset in a transcript."""
    location = visit.location

    def open_picture() -> File:
        return pasted_picture(files.open_file(visit.access, location), offset, number)

    return ImageFile(
        picture_location(location, offset, number),
        partial(files.look_up, visit.access, location),
        open_picture,
    )


def _error_picture(cause: str) -> str:
    """Return an SVG that names the cause. Browsers show it where the picture would stand."""
    lines = ["This can't be drawn.", *textwrap.wrap(cause, 36)]
    text = "".join(f'<tspan x="180" dy="24">{escape(line)}</tspan>' for line in lines)
    return (
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 360 200">'
        '<path d="M0 0h360v200H0z" fill="#fff"/>'
        f'<text y="40" font-family="sans-serif" font-size="16" text-anchor="middle">{text}</text></svg>'
    )
