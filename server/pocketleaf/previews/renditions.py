"""Makes what a page loads beside its HTML: pictures of a file, subtitles, and the content of a frame."""

import re

from pocketleaf.content.file import File
from pocketleaf.errors import NotFound, Unreadable
from pocketleaf.filetypes import image
from pocketleaf.filetypes.registry import type_of
from pocketleaf.previews import members
from pocketleaf.rendering.pictures import PictureOptions
from pocketleaf.rendering.view import ViewRequest

_SRT_TIME = re.compile(r"(\d+):(\d\d):(\d\d),(\d{3})")
# In HTML's way or SubStation's. At a line's edge it would make an empty line, which ends a cue.
_BREAKS = r"(?:(?:</?br\s*/?>|(?-i:\\N)|\[br\])[ \t]*+)++"
_SUBTITLE_BREAK = re.compile(_BREAKS, re.IGNORECASE)
_SUBTITLE_BREAK_AT_EDGE = re.compile(
    rf"^[ \t]*+{_BREAKS}(?:\r?\n)?|{_BREAKS}(?=\r?$)", re.IGNORECASE | re.MULTILINE
)


def draw(file: File, options: PictureOptions) -> bytes:
    file = members.open_member(file, options.member)
    if draw_picture := type_of(file).draw:
        return draw_picture(file, options)
    raise NotFound(f"{file.location.name} has no picture.")


def strip(first: File, thumbnails: list[bytes]) -> bytes:
    """Return one picture with the thumbnails side by side."""
    return image.draw_strip(first.with_content(b"".join(thumbnails)), list(map(len, thumbnails)))


def media_type(picture: bytes) -> str:
    kinds = {b"\xff\xd8": "jpeg", b"RI": "webp", b"GI": "gif"}
    return f"image/{kinds.get(picture[:2], 'svg+xml')}"


def subtitles(request: ViewRequest) -> str:
    """Return subtitles as WebVTT, the only form that browsers take."""
    text = members.enter(request).file.text
    if text is None:
        raise Unreadable("It is not text.")
    text = _SUBTITLE_BREAK.sub("\n", _SUBTITLE_BREAK_AT_EDGE.sub("", text))
    if text.lstrip().startswith("WEBVTT"):
        return text.lstrip()
    return "WEBVTT\n\n" + _SRT_TIME.sub(r"\1:\2:\3.\4", re.sub(r"\{\\[^{}\n]*\}", "", text))


def framed_page(request: ViewRequest) -> str:
    request = members.enter(request)
    if render_frame := type_of(request.file).render_frame:
        return render_frame(request)
    raise NotFound(f"{request.file.location.name} is not a web page.")
