"""Video and audio play in the browser's own player, with a poster frame or cover and their tags."""

from functools import partial
from typing import TYPE_CHECKING, Any, TypedDict

from pocketleaf.content.decoding import Decoder
from pocketleaf.content.file import File
from pocketleaf.content.metadata.photos import video_time
from pocketleaf.errors import Unreadable
from pocketleaf.filetypes.filetype import FileType, Label, SearchText
from pocketleaf.filetypes.image import encode
from pocketleaf.rendering.pictures import WIDTHS, PictureOptions, picture_url
from pocketleaf.rendering.view import View, ViewRequest

if TYPE_CHECKING:
    from av.container import InputContainer

MAX_SUBTITLES = 12
TRACKS_BEFORE, TRACKS_AFTER = 30, 200

_CODEC_NAMES = {"h264": "H.264", "mpeg4": "MPEG-4", "mpeg2video": "MPEG-2", "prores": "ProRes"}
# A playlist in disguise would make FFmpeg open other files and addresses.
_OPTIONS = {"format_whitelist": "mov,matroska,avi,mpeg,mpegts,asf,flv,ogg,mp3,aac,flac,wav,aiff"}

_decoder = Decoder("video or audio")


class _MediaInfo(TypedDict):
    seconds: float
    codecs: list[str]
    is_video: bool
    has_picture: bool
    tags: dict[str, str]


def show(request: ViewRequest) -> View:
    location = request.file.location
    info = _read_info(request.file)
    tags = info["tags"]
    codecs = " and ".join(_CODEC_NAMES.get(name, name.partition("_")[0].upper()) for name in info["codecs"])
    data = {
        "is_video": info["is_video"],
        "source": request.urls.raw(location),
        "download": request.urls.raw(location, download=1),
        "poster": picture_url(request, WIDTHS[info["is_video"]]) if info["has_picture"] else None,
        "title": tags.get("title") or location.stem,
        "codecs": f"{codecs} in {location.suffix}",
        "sound": info["codecs"][-1] if info["codecs"] else "",
        "facts": {
            "Artist": tags.get("artist"),
            "Album": tags.get("album"),
            "Length": _duration(info["seconds"]),
        },
        "subtitles": _subtitles(request) if info["is_video"] else [],
        "tracks": [] if info["is_video"] else _tracks(request),
    }
    return View("previews/media.html", data)


def _subtitles(request: ViewRequest) -> list[tuple[str, str]]:
    """Return a label and a URL for `film.srt`, `film.en.vtt` and the like."""
    stem = f"{request.file.location.stem}."
    found = [
        other
        for other in request.files_in_folder()
        if other.suffix in (".srt", ".vtt") and other.name.casefold().startswith(stem.casefold())
    ]
    return [
        (other.stem[len(stem) :] or "Subtitles", request.urls.rendition(other, form="subtitles"))
        for other in found[:MAX_SUBTITLES]
    ]


def _tracks(request: ViewRequest) -> list[dict[str, object]]:
    here = request.file.location
    tracks = [other for other in request.files_in_folder() if other.suffix in _AUDIO.suffixes]
    if len(tracks) < 2 or here not in tracks:
        return []
    at, urls = tracks.index(here), request.urls
    return [
        {"name": track.stem, "page": urls.page(track), "source": urls.raw(track), "current": track == here}
        for track in tracks[max(at - TRACKS_BEFORE, 0) : at + TRACKS_AFTER]
    ]


def search_text(file: File) -> SearchText:
    info = _read_info(file)
    tags = info["tags"]
    return SearchText(
        " · ".join(filter(None, map(tags.get, ("title", "artist", "album", "genre", "comment")))),
        time=video_time(file, tags) if info["is_video"] else None,
        extent=_duration(info["seconds"]),
        has_place=any("location" in name for name in tags),
    )


def _duration(seconds: float) -> str:
    """Return a length of time as a player shows it, such as 2:41 or 1:02:41, or nothing for 0."""
    if not seconds:
        return ""
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{rest:02}" if minutes >= 60 else f"{minutes}:{rest:02}"


@_decoder
def _read_info(file: File) -> _MediaInfo:
    import av

    with _open(file) as container:
        pictures, sounds = container.streams.video, container.streams.audio
        films = [stream for stream in pictures if not stream.disposition & stream.disposition.attached_pic]
        tags = {**(sounds[0].metadata if sounds else {}), **container.metadata}
        codecs = [stream.codec_context for stream in (*films[:1], *sounds[:1])]
        return {
            "seconds": (container.duration or 0) / av.time_base,
            "codecs": [context.codec.canonical_name for context in codecs if context],
            "is_video": bool(films),
            "has_picture": bool(pictures),
            "tags": {name.lower(): value[:200] for name, value in tags.items()},
        }


@_decoder
def draw(file: File, options: PictureOptions) -> bytes:
    with _open(file) as container:
        if not container.streams.video:
            raise Unreadable("It has no picture.")
        stream = container.streams.video[0]
        if container.duration and not stream.disposition & stream.disposition.attached_pic:
            container.seek(container.duration // 10)  # Films often begin in black.
        frame = next(container.decode(stream), None)
    if frame is None:  # Without an index, a seek can land past the last key frame.
        with _open(file) as container:
            frame = next(container.decode(video=0))
    image = frame.to_image()  # type: ignore[no-untyped-call, unused-ignore]
    return encode(image.rotate(frame.rotation, expand=True), options)


def _open(file: File) -> "InputContainer":
    import av

    # Up to version 18, a tag that is not UTF-8 is an error. Later ones let it pass, and refuse this.
    lenient: dict[str, Any] = {"metadata_errors": "replace"} if int(av.__version__.split(".")[0]) < 19 else {}
    container: InputContainer = av.open(file.open(), "r", container_options=_OPTIONS, **lenient)
    return container


_media = partial(FileType, show=show, search_text=search_text, version=2, draw=draw, never_text=True)
_AUDIO = _media(".mp3 .m4a .m4b .aac .flac .ogg .oga .opus .wav .aiff .wma", Label("Audio", "Audio", "sound"))
_VIDEO = _media(
    ".mp4 .m4v .mov .webm .mkv .ogv .avi .mpg .3gp .wmv", Label("Video", "Videos", "play"), is_picture=True
)
TYPES = (_AUDIO, _VIDEO)
